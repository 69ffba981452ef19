#include "drivers/app/render/picture_renderer.hpp"

#include "backends/render/view_ray.hpp"
#include "backends/sources/make_emitter.hpp"
#include "core/base/format.hpp"
#include "io/results/stored_summary.hpp"

namespace aktis::cli {
namespace {

constexpr std::uint64_t usual_tracks = 150;
constexpr std::size_t most_lost = 2000, most_picked = 12;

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

[[noreturn]] void refuse_without_run(const std::string& option) {
  throw InputError(option, "it needs RUN, the output of `aktis run`, after the config");
}

}  // namespace

PictureRenderer::PictureRenderer(RenderInput input, std::string backend, Warnings& warnings)
    : warnings_(warnings),
      input_(std::move(input)),
      backend_(std::move(backend)),
      scene_(input_.scene),
      analysis_(scene_, input_.sources),
      parents_(analysis_.parents()),
      tables_(backend_),
      run_(input_.run) {
  if (run_) match_run();
  stage_ = {backend_, &scene_, input_.settings.seed, scene_.data().tables.view(tables_), {}};
  renderer_ = make_renderer(backend_, render_scene(stage_.geometry, tables_("lineages", parents_)));
}

RenderScene PictureRenderer::render_scene(const GeometryView& geometry,
                                          const VolumeParent* parents) const {
  RenderScene render_scene;
  render_scene.geometry = geometry;
  render_scene.parents = parents;
  render_scene.lower = scene_.data().world.lower;
  render_scene.upper = scene_.data().world.upper;
  render_scene.centre = analysis_.focus.centre();
  render_scene.radius = static_cast<float>(analysis_.radius());
  return render_scene;
}

void PictureRenderer::match_run() {
  const std::string& path = run_->file().name();
  const std::vector<Channel>&theirs = run_->index_names().channels, &ours = scene_.channels();
  events_ = read_stored_summary(*run_).events;
  if (theirs.size() != ours.size()) {
    throw InputError(path, "it has " + counted(theirs.size(), "channel") + ", but " + input_.name +
                               " has " + grouped(ours.size()) +
                               "; give the config and the --set of that run");
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Vec3d shift = theirs[i].placement.to_outer({}) - ours[i].placement.to_outer({});
    if (norm(shift) <= 1e-6 * analysis_.radius()) continue;
    warnings_.push_back(path + ": channel " + std::to_string(i) + " is elsewhere in " +
                        input_.name + ", so the run was of another detector");
    return;
  }
}

void PictureRenderer::add_light(const Style& style, Display& display) const {
  const bool by_time = display.colouring == Colouring::time;
  const bool coloured = by_time || display.colouring == Colouring::charge;
  if (style.range && !coloured) throw InputError("--range", "it needs --colour charge or time");
  if (run_)
    display.light = read_channel_light(*run_, events_ == 1 ? EventChoice{} : display.events);
  if (!coloured) return;
  if (!run_) refuse_without_run("--colour");
  if (!display.light || (by_time && !display.light->timed)) {
    run_->file().fail(
        R"(it holds no hits; add "hits" to output.save, or draw --event all by charge)");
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
  display.caption = (whole ? counted(static_cast<std::uint64_t>(sum), "hit")
                           : (light.digitized ? "charge " : "weight ") + format_number(sum, 5)) +
                    " in " + grouped(lit) + " of " + counted(light.charge.size(), "channel");
}

void PictureRenderer::add_tracks(const Style& style, Display& display) const {
  if (!run_ || !run_->file().has("tracks/indptr")) {
    if (style.tracks.value_or(0) == 0) return;
    if (!run_) refuse_without_run("--tracks");
    run_->file().fail(R"(it holds no tracks; add "tracks" to output.save)");
  }
  display.tracks = read_tracks(*run_, display.events, style.tracks.value_or(usual_tracks));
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
  if (style.faults && !faults_) {
    std::vector<Mark> marks;
    for (const Finding& finding : input_.check()) {
      if (!finding.position) continue;
      const bool is_fault = finding.severity == Finding::Severity::fault;
      marks.push_back({*finding.position, is_fault ? Mark::fault : Mark::note, finding.message});
    }
    faults_ = marks;
  }
  if (style.faults) display.marks = *faults_;
  if (style.lost) {
    if (!run_) refuse_without_run("--mark lost");
    if (!run_->file().has("photons/event")) {
      run_->file().fail(
          R"(it does not tell where photons were lost; add "photons" to output.save)");
    }
    for (const Vec3d& place : read_lost(*run_, display.events, most_lost)) {
      display.marks.push_back({place, Mark::lost, "a photon was lost here"});
    }
  }
  const auto explain = [&](PackedColour paint, const std::string& noun) {
    const auto count = std::count_if(display.marks.begin(), display.marks.end(),
                                     [&](const Mark& mark) { return mark.paint == paint; });
    std::vector<Swatch>& swatches = display.styling.swatches;
    swatches.insert(swatches.begin(), {counted(static_cast<std::uint64_t>(count), noun), paint});
  };
  if (style.lost) explain(Mark::lost, "lost photon");
  if (style.faults) explain(Mark::note, "note");
  if (style.faults) explain(Mark::fault, "fault");
}

Display PictureRenderer::display_of(const Style& style) {
  if (!run_ && (style.event || style.all_events)) refuse_without_run("--event");
  Display display;
  display.colouring = style.colouring.value_or(
      run_ && !scene_.channels().empty() ? Colouring::charge : Colouring::solid);
  if (run_ && !style.all_events) {
    display.events = style.event.value_or(0);
    if (*display.events >= events_) {
      throw InputError("--event", "the run has " + counted(events_, "event") + ", counted from 0");
    }
  }
  if (run_) {
    display.title =
        display.events ? "Event " + std::to_string(*display.events) : counted(events_, "event");
  }
  display.styling = styling_of(analysis_, style, display.colouring);
  add_light(style, display);
  add_tracks(style, display);
  add_marks(style, display);
  return display;
}

void PictureRenderer::shine(std::uint64_t photons, const std::function<void()>& between_batches) {
  constexpr std::uint64_t largest_batch = 1 << 20, least_batches = 64;
  // Guided and trapped light that takes more steps would hold up the picture.
  constexpr std::uint32_t most_steps = 1000;
  const Detector& detector = scene_.detector();
  photons_ = 0;
  if (stage_.optics.media == nullptr) {
    stage_.optics =
        OpticsTables(detector.materials, detector.surfaces, input_.settings.velocity).view(tables_);
  }
  std::unique_ptr<Emitter> emitter =
      make_emitter(stage_, input_.sources, input_.settings.events, warnings_);
  const auto has_own_events = [](const Source& source) {
    return own_event_count(source).has_value();
  };
  if (emitter->photons() > 0 && emitter->photons() < photons &&
      std::none_of(input_.sources.begin(), input_.sources.end(), has_own_events)) {
    Warnings again;
    const std::uint64_t repeats = (photons - 1) / emitter->photons() + 1;
    emitter = make_emitter(stage_, input_.sources,
                           std::min(repeats * input_.settings.events, limits::events), again);
  }
  const std::uint64_t count = std::min(photons, emitter->photons());
  // Cells are as small as the grain of their counts, and the size of the store, allow.
  const double cells = std::clamp(static_cast<double>(count) / 50, 100.0, 1.5e5);
  renderer_->clear_irradiance(
      stage_.optics, std::sqrt(2 * analysis_.focus.area() / cells) + 1e-4 * analysis_.radius());
  // Batches are spread over the run, so that each source has its share.
  const std::uint64_t batches = std::max(least_batches, count / largest_batch);
  const std::uint64_t gap = (emitter->photons() - count) / batches;
  for (std::uint64_t i = 0; i < batches; ++i) {
    const std::uint64_t first = i * count / batches;
    const auto size = static_cast<std::uint32_t>((i + 1) * count / batches - first);
    if (size == 0) continue;
    if (between_batches) between_batches();
    renderer_->add_photons(emitter->emit(first + i * gap, size).photons, size, stage_.seed,
                           std::min(input_.settings.max_steps, most_steps));
  }
  if (!renderer_->set_exposure()) {
    warnings_.push_back(input_.name + ": /sources: no light falls on a matte or absorbing face");
  }
  photons_ = photons;
}

const Display& PictureRenderer::prepare(const Request& request,
                                        const std::function<void()>& between_batches) {
  if (style_ != request.style.words) {
    display_ = display_of(request.style);
    renderer_->set_style(display_.styling.style_tables);
    style_ = request.style.words;
  }
  if (request.lit && photons_ != request.photons) shine(request.photons, between_batches);
  return display_;
}

RenderedRows PictureRenderer::expose(const Request& request, const RenderParams& params) {
  return renderer_->draw(params, request.lit, !display_.tracks.empty());
}

Image PictureRenderer::finish(const Request& request, const Framing& framing,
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
  draw_legend(canvas,
              {request.title.value_or(display_.title), display_.caption,
               named ? display_.styling.swatches : std::vector<Swatch>{}, display_.scales,
               camera.right, camera.up, camera.pitch * norm(framing.target - framing.position),
               request.style.white ? 0x1e232dU : 0xe8ecf2U, framing.params.background_top});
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
        const bool is_section = seen.distance < line.gone + crossing.before;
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
        return seen.opacity < 255 && ++count < most_picked;
      });
  return faces;
}

}  // namespace aktis::cli
