#include "drivers/app/render/picture_renderer.hpp"

#include <fmt/format.h>

#include "backends/render/view_ray.hpp"
#include "backends/sources/make_emitter.hpp"
#include "core/base/format.hpp"
#include "drivers/app/check.hpp"
#include "drivers/app/stopwatch.hpp"

namespace aktis::app {
namespace {

constexpr std::uint64_t default_tracks = 150, default_photons = 1'000'000;
constexpr std::size_t max_lost = 2000, max_picked = 12;

ColourScale scale_of(const ChannelLight& light, Colouring colouring, const Style& style) {
  ColourScale scale = colouring == Colouring::time
                          ? time_scale("First hit, ns", light.time)
                          : charge_scale(light.digitized ? "Charge" : "Hits", light.charge);
  if (style.range) {
    scale.lower = (*style.range)[0];
    scale.upper = (*style.range)[1];
    scale.logarithmic = scale.lower > 0 && scale.upper > 30 * scale.lower;
  }
  return scale;
}

[[noreturn]] void refuse_without_run(const char* argument) {
  throw ArgumentError(argument, "it needs a run to draw, and none was given");
}

const Scene& enclosing_its_sources(LoadedDetector& detector) {
  detector.enclose(detector.config().sources);
  return detector.scene();
}

}  // namespace

PictureRenderer::PictureRenderer(LoadedDetector& detector, const RunColumns* run,
                                 Warnings& warnings, std::function<Findings()> check)
    : detector_(detector),
      run_(run),
      warnings_(warnings),
      check_(std::move(check)),
      scene_(enclosing_its_sources(detector)),
      analysis_(scene_, detector.config().sources),
      parents_(analysis_.parents()),
      tables_(detector.runtime().backend()) {
  if (run_) match_run();
  const std::string& backend = detector.runtime().backend();
  device_scene_ = {
      backend, &scene_, detector.config().run.seed, scene_.data().tables.view(tables_), {}};
  renderer_ =
      make_renderer(backend, render_scene(device_scene_.geometry, tables_("parents", parents_)));
}

RenderScene PictureRenderer::render_scene(const GeometryView& geometry,
                                          const VolumeParent* parents) const {
  RenderScene scene;
  scene.geometry = geometry;
  scene.parents = parents;
  scene.lower = scene_.data().world.lower;
  scene.upper = scene_.data().world.upper;
  scene.centre = analysis_.focus.centre();
  scene.radius = static_cast<float>(analysis_.radius());
  return scene;
}

void PictureRenderer::match_run() {
  const std::string config = config_name(detector_.config());
  const std::vector<Vec3d>& positions = run_->channel_positions;
  const std::vector<Channel>& channels = scene_.channels();
  if (positions.size() != channels.size()) {
    run_->fail(fmt::format("it has {}, but {} has {}; use the config of that run, with its changes",
                           counted(positions.size(), "channel"), config, grouped(channels.size())));
  }
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (norm(positions[i] - channels[i].placement.position) <= 1e-6 * analysis_.radius()) continue;
    warnings_.push_back(
        {"run-of-other-detector", run_->name,
         fmt::format("channel {} is elsewhere in {}, so the run was of another detector", i,
                     config)});
    return;
  }
}

void PictureRenderer::add_light(const Style& style, Display& display) const {
  const bool by_time = display.colouring == Colouring::time;
  const bool coloured = by_time || display.colouring == Colouring::charge;
  if (style.range && !coloured) {
    throw ArgumentError("range", "it needs colours by charge or by time");
  }
  if (run_) {
    display.light = read_channel_light(*run_, run_->events == 1 ? EventChoice{} : display.events);
  }
  if (!coloured) return;
  if (!run_) refuse_without_run("colour");
  if (!display.light || (by_time && !display.light->timed)) {
    run_->fail(R"(it holds no hits; add "hits" to output.save, or draw all events by charge)");
  }
  const ChannelLight& light = *display.light;
  const ColourScale& scale = display.scales.emplace_back(scale_of(light, display.colouring, style));
  std::uint64_t lit = 0;
  double sum = 0;
  for (std::size_t i = 0; i < light.charge.size(); ++i) {
    const bool is_hit = light.charge[i] > 0 || std::isfinite(light.time[i]);
    display.styling.style_tables.channels.push_back(
        is_hit ? scale.paint(by_time ? light.time[i] : light.charge[i]) : 0);
    lit += is_hit ? 1 : 0;
    sum += light.charge[i];
  }
  const bool whole = !light.digitized && sum == std::floor(sum) && sum >= 0 && sum < 1e18;
  const std::string amount =
      whole ? counted(static_cast<std::uint64_t>(sum), "hit")
            : (light.digitized ? "charge " : "weight ") + format_number(sum, 5);
  display.caption =
      fmt::format("{} in {} of {}", amount, grouped(lit), counted(light.charge.size(), "channel"));
}

void PictureRenderer::add_tracks(const Style& style, Display& display) const {
  if (!run_ || !run_->has("tracks/indptr")) {
    if (style.tracks.value_or(0) == 0) return;
    if (!run_) refuse_without_run("tracks");
    run_->fail(R"(it holds no tracks; add "tracks" to output.save)");
  }
  display.tracks = read_tracks(*run_, display.events, style.tracks.value_or(default_tracks));
  if (display.tracks.empty()) return;
  ColourScale scale{"Tracks, nm", ColourScale::Colours::spectrum, 1e30, 0};
  for (const TrackSegment& segment : display.tracks) {
    scale.lower = std::min(scale.lower, 50 * std::floor((segment.wavelength - 0.5) / 50));
    scale.upper = std::max(scale.upper, 50 * std::ceil(segment.wavelength / 50.0));
  }
  // All of the infrared has one colour.
  scale.upper = std::min(scale.upper, std::max(scale.lower + 100, 700.0));
  if (scale.lower < scale.upper) display.scales.push_back(scale);
}

void PictureRenderer::add_marks(const Style& style, Display& display) {
  if (style.mark_faults && !faults_) {
    std::vector<Mark> marks;
    for (const Finding& finding : check_ ? check_() : check(detector_)) {
      if (!finding.position) continue;
      const bool is_fault = finding.severity == Finding::Severity::fault;
      marks.push_back({*finding.position, is_fault ? Mark::fault : Mark::note, finding.message});
    }
    faults_ = marks;
  }
  if (style.mark_faults) display.marks = *faults_;
  if (style.mark_lost) {
    if (!run_) refuse_without_run("mark");
    if (!run_->has("photons/event")) {
      run_->fail(R"(it does not tell where photons were lost; add "photons" to output.save)");
    }
    for (const Vec3d& place : read_lost(*run_, display.events, max_lost)) {
      display.marks.push_back({place, Mark::lost, "a photon was lost here"});
    }
  }
  const auto explain = [&](PackedColour paint, const std::string& noun) {
    const auto count = std::count_if(display.marks.begin(), display.marks.end(),
                                     [&](const Mark& mark) { return mark.paint == paint; });
    std::vector<Swatch>& swatches = display.styling.swatches;
    swatches.insert(swatches.begin(), {counted(static_cast<std::uint64_t>(count), noun), paint});
  };
  if (style.mark_lost) explain(Mark::lost, "lost photon");
  if (style.mark_faults) explain(Mark::note, "note");
  if (style.mark_faults) explain(Mark::fault, "fault");
}

Display PictureRenderer::display_of(const Style& style) {
  if (!run_ && (style.event || style.all_events)) refuse_without_run("event");
  Display display;
  display.colouring = style.colouring.value_or(
      run_ && !scene_.channels().empty() ? Colouring::charge : Colouring::solid);
  if (run_ && !style.all_events) {
    display.events = style.event.value_or(0);
    if (*display.events >= run_->events) {
      throw ArgumentError(
          "event", fmt::format("the run has {}, counted from 0", counted(run_->events, "event")));
    }
    display.title = fmt::format("Event {}", *display.events);
  } else if (run_) {
    display.title = counted(run_->events, "event");
  }
  display.styling = styling_of(analysis_, style, display.colouring);
  add_light(style, display);
  add_tracks(style, display);
  add_marks(style, display);
  return display;
}

void PictureRenderer::illuminate(std::uint64_t photons) {
  constexpr std::uint64_t largest_batch = 1 << 20, least_batches = 64;
  // Guided and trapped light that takes more steps would hold up the picture.
  constexpr std::uint32_t max_steps = 1000;
  const Config& config = detector_.config();
  const Detector& detector = scene_.detector();
  photons_ = 0;
  if (device_scene_.optics.media == nullptr) {
    device_scene_.optics =
        OpticsTables(detector.materials, detector.surfaces, config.run.velocity).view(tables_);
  }
  std::unique_ptr<Emitter> emitter =
      make_emitter(device_scene_, config.sources, config.run.events, warnings_);
  const auto has_own_events = [](const Source& source) {
    return own_event_count(source).has_value();
  };
  if (emitter->photons() > 0 && emitter->photons() < photons &&
      std::none_of(config.sources.begin(), config.sources.end(), has_own_events)) {
    Warnings again;
    const std::uint64_t repeats = (photons - 1) / emitter->photons() + 1;
    emitter = make_emitter(device_scene_, config.sources,
                           std::min(repeats * config.run.events, limits::events), again);
  }
  const std::uint64_t count = std::min(photons, emitter->photons());
  // The irradiance grid has about 50 photons for each cell, within the limits of its memory.
  const double cells = std::clamp(static_cast<double>(count) / 50, 100.0, 1.5e5);
  renderer_->clear_irradiance(device_scene_.optics, std::sqrt(2 * analysis_.focus.area() / cells) +
                                                        1e-4 * analysis_.radius());
  // Batches are spread over the run, so that each source has its share.
  const std::uint64_t batches = std::max(least_batches, count / largest_batch);
  const std::uint64_t gap = (emitter->photons() - count) / batches;
  for (std::uint64_t i = 0; i < batches; ++i) {
    const std::uint64_t first = i * count / batches;
    const auto size = static_cast<std::uint32_t>((i + 1) * count / batches - first);
    if (size == 0) continue;
    detector_.callbacks.poll();
    renderer_->add_photons(emitter->emit(first + i * gap, size).photons, size, device_scene_.seed,
                           std::min(config.run.max_steps, max_steps));
  }
  if (!renderer_->set_exposure()) {
    warnings_.push_back({"nothing-lit", config_name(config) + ": /sources",
                         "no light falls on a matte or absorbing face"});
  }
  photons_ = photons;
}

const Display& PictureRenderer::prepare(const RenderRequest& request) {
  if (!(style_ == request.style)) {
    display_ = display_of(request.style);
    renderer_->set_style(display_.styling.style_tables);
    style_ = request.style;
  }
  const std::uint64_t photons = request.photons.value_or(default_photons);
  if (request.lit && photons_ != photons) illuminate(photons);
  return display_;
}

RenderedRows PictureRenderer::draw_rows(const RenderRequest& request, const RenderParams& params) {
  return renderer_->draw(params, request.lit, !display_.tracks.empty());
}

Image PictureRenderer::draw(const RenderRequest& request) {
  constexpr double wanted_seconds = 0.05;  // for a strip
  const Framing framing = frame(analysis_, request);
  prepare(request);
  std::vector<PackedColour> pixels;
  std::vector<float> depths;
  RenderParams strip = framing.params;
  for (std::uint32_t rows = 1; strip.first_row < request.height; strip.first_row += strip.rows) {
    detector_.callbacks.poll();
    const Stopwatch watch;
    strip.rows = std::min(rows, request.height - strip.first_row);
    const RenderedRows rendered = draw_rows(request, strip);
    pixels.insert(pixels.end(), rendered.pixels.begin(), rendered.pixels.end());
    depths.insert(depths.end(), rendered.depths.begin(), rendered.depths.end());
    rows = watch.seconds() < wanted_seconds ? 2 * strip.rows : (strip.rows + 1) / 2;
  }
  return finish(request, framing, {view_of(pixels), view_of(depths)});
}

Image PictureRenderer::finish(const RenderRequest& request, const Framing& framing,
                              const RenderedRows& rendered) const {
  const PinholeCamera& camera = framing.params.camera;
  Image image{camera.width,
              camera.height,
              framing.params.first_row,
              {rendered.pixels.begin(), rendered.pixels.end()},
              {rendered.depths.begin(), rendered.depths.end()}};
  Canvas canvas(image);
  draw_tracks(canvas, camera, display_.tracks);
  draw_marks(canvas, camera, display_.marks);
  if (!request.legend) return image;
  const bool named = !request.lit || !display_.marks.empty();
  draw_legend(
      canvas,
      {request.title.value_or(display_.title), display_.caption,
       named ? display_.styling.swatches : std::vector<Swatch>{}, display_.scales, camera.right,
       camera.up, camera.pitch * norm(framing.target - framing.position),
       request.style.white_background ? 0x1e232dU : 0xe8ecf2U, framing.params.background_top});
  return image;
}

JsonOutput PictureRenderer::pick(const RenderParams& params, float x, float y) const {
  const Detector& detector = scene_.detector();
  RenderScene host = render_scene(scene_.data().host_view(), parents_.data());
  host.solid_styles = display_.styling.style_tables.solid_styles.data();
  host.two_sided = true;
  const Vec3f direction = params.camera.direction(x, y);
  JsonOutput faces = JsonOutput::array();
  std::size_t count = 0;
  trace_view_ray(
      host, params, direction,
      [&](const VisibleFace& seen, const ViewRay& line, const BoundaryCrossing& crossing) {
        const bool is_section = seen.distance < line.travelled + crossing.before;
        JsonOutput face = JsonOutput::object(
            {{"solid", scene_.solid(seen.solid).name},
             {"placed", seen.solid},
             {"side", is_section   ? "cut"
                      : seen.front ? "outside"
                                   : "inside"},
             {"opaque", seen.opacity >= 128},
             {"position", Ray{params.camera.eye, direction}.at(seen.distance)},
             {"before", detector.materials[line.medium].name},
             {"beyond", detector.materials[is_section ? line.medium : crossing.medium].name}});
        if (seen.surface != none) face.add("surface", detector.surfaces[seen.surface].name);
        if (seen.channel != none) face.add("channel", seen.channel);
        if (seen.channel != none && display_.light &&
            std::isfinite(display_.light->time[seen.channel])) {
          face.add("charge", display_.light->charge[seen.channel]);
          face.add("time", display_.light->time[seen.channel]);
        }
        faces.push(face);
        return seen.opacity < 255 && ++count < max_picked;
      });
  return faces;
}

}  // namespace aktis::app
