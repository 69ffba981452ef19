// Whether light gets away from the sources, and to the sensors.
#include <fmt/format.h>

#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis::check {
namespace {

/// Beyond this many absorption lengths, less than a thousandth is left.
constexpr double dim_depth = 7;

/// The distance to the nearest face that the source's light can get to; if there is none, to the
/// far edge of the world.
double distance_to_nearest_face(const CheckContext& context, const LocatedSource& located) {
  constexpr int rays = 256;
  const PointLocation& at = located.location;
  const Material& medium = context.material(at.medium);
  const std::optional<Vec3d>& beam = located.source->direction;
  const bool turns = !beam || medium.rayleigh_length || medium.mie || !medium.reemission.empty();
  RayTracer tracer(context.scene);
  double nearest = HUGE_VAL;
  double farthest = 0;
  for (int i = beam ? -1 : 0; i < (turns ? rays : 0); ++i) {
    const TracedSegment segment =
        tracer.trace({at.position, at.volume, at.medium},
                     i < 0 ? cast<float>(*beam) : fibonacci_direction(i, rays));
    if (segment.meets_face()) nearest = std::min(nearest, segment.length);
    farthest = std::max(farthest, segment.length);
  }
  return std::min(nearest, farthest);
}

std::optional<Finding> opaque_source(const CheckContext& context, const LocatedSource& located) {
  const PointLocation& at = located.location;
  const WavelengthGrid& grid = context.grid;
  const double loss = grid.least_loss(at.medium, grid.shifted(at.medium, grid.of(*located.source)));
  if (loss * norm(context.scene.world.size()) < dim_depth) return {};
  const double distance = distance_to_nearest_face(context, located);
  if (loss * distance < dim_depth) return {};
  const std::uint32_t around = context.scene.nesting.volumes[at.volume].solid;
  Finding finding{
      fault_if(loss * distance > opaque_depth), Kind::opaque_source,
      fmt::format("the source lies in {}{}, where its light has an absorption length of {} mm, but "
                  "{:.5g} mm to go",
                  context.medium_name(at.medium),
                  around == none ? "" : " within " + context.scene.expansion.label(around),
                  loss > 1e20 ? "0" : fmt::format("at most {:.4g}", 1 / loss), distance),
      R"(Move the source, or correct the medium. If the material's "absorption_length" is in )"
      R"(metres or is a coefficient, give its "unit".)"};
  if (around != none) finding.solids.push_back(context.scene.solid(around).name);
  return finding;
}

/// Returns whether the light of any source gets away.
bool check_sources(const CheckContext& context, Findings& findings) {
  // The sources that share a kind of trouble and a medium get one finding.
  std::map<std::tuple<Severity, Kind, std::uint32_t>, std::size_t> indices;
  bool escapes = false;
  for (const LocatedSource& located : context.point_sources) {
    const PointLocation& at = located.location;
    const auto add = [&](Finding finding) {
      if (count_repeat(indices, {finding.severity, finding.kind, at.medium}, findings)) return;
      finding.where = located.source->where;
      finding.position = located.source->position;
      findings.push_back(std::move(finding));
    };
    const std::optional<Finding> opaque = opaque_source(context, located);
    if (opaque) add(*opaque);
    escapes = escapes || !opaque || opaque->severity == Severity::note;
    const std::string medium = context.medium_name(at.medium);
    if (at.on_solid != none && !located.source->direction) {
      add({Severity::note,
           Kind::ambiguous_source,
           fmt::format("the source lies on a face of {}, and is taken to be in {}",
                       context.scene.expansion.label(at.on_solid), medium),
           "Move it a little to the side that is meant.",
           {context.scene.solid(at.on_solid).name}});
    } else if (!at.unambiguous) {
      add({Severity::note, Kind::ambiguous_source,
           "the source sees faces that name different media, and is taken to be in " + medium,
           R"(If that is wrong, check "inside" and "outside" of the sheets near it.)"});
    }
  }
  return escapes;
}

/// For messages: the range in which a surface detects, as in " above 300 nm and below 600 nm".
std::string sensitive_range(const Curve& detect) {
  if (detect.maximum() == 0) return "";  // the surface has another model
  const std::vector<double> points = detect.wavelengths();
  const auto detects = [&](double wavelength) { return detect.at(wavelength) > 1e-12; };
  const auto first = std::find_if(points.begin(), points.end(), detects);
  const auto last = std::find_if(points.rbegin(), points.rend(), detects);
  std::string text = first == points.begin() ? "" : fmt::format(" above {:.4g} nm", first[-1]);
  if (last == points.rbegin()) return text;
  return fmt::format("{}{} below {:.4g} nm", text, text.empty() ? "" : " and", last[-1]);
}

void check_sensor(const CheckContext& context, const Copies& copies, const Reachability& reach,
                  const LightPaths& paths, Findings& findings) {
  const SceneData& scene = context.scene;
  const std::uint32_t surface = *scene.solid(copies[0]).surface;
  Copies sealed, blind, rest;
  for (const std::uint32_t placed : copies) {
    const WavelengthSet& light = reach.on_solid[placed];
    (light.none()                                      ? sealed
     : (light & context.grid.detected(surface)).none() ? blind
                                                       : rest)
        .push_back(placed);
  }
  const auto add = [&](const Copies& which, Severity severity, const std::string& message,
                       const std::string& remedy) {
    findings.push_back(
        finding_about(scene.expansion, which[0], scene.world_bounds(which[0]).centre(),
                      {severity, Kind::unreachable_sensor, message, remedy, {}, which.size()}));
  };
  if (!sealed.empty()) {
    add(sealed, Severity::fault, "is sealed off from every source by opaque surfaces or media",
        "Check where it lies, and the surfaces and absorption lengths around it. An empty surface "
        "on a later solid that touches a wrapping opens a window.");
  }
  if (!blind.empty()) {
    const Surface& detector = scene.detector.surfaces[surface];
    const auto* model = std::get_if<DefaultSurface>(&detector.model);
    const std::string range = sensitive_range(model != nullptr ? model->detect : Curve{});
    const std::vector<double> light = context.grid.wavelengths(reach.on_solid[blind[0]]);
    add(blind, Severity::fault,
        fmt::format(
            "detects none of the light that can reach it, which is at {}{}",
            wavelength_text(light.front(), light.back()),
            range.empty() ? "" : fmt::format("; {} detects only{}", quote(detector.name), range)),
        R"(Check the wavelengths of the sources and of "detect", or add a wavelength shifter.)");
  }
  if (!rest.empty() && paths.detecting.count(context.item(copies[0])) == 0) {
    add(rest, Severity::note,
        "was reached by no ray from the sources, though many were aimed at it",
        "Check that it does not face away or lie in a shadow. If light is meant to be rare there, "
        "do nothing.");
  }
}

}  // namespace

void check_sources_and_sensors(const CheckContext& context, const Reachability& reach,
                               const LightPaths& paths, Findings& findings) {
  if (context.has_other_sources) {
    findings.push_back({Severity::note, Kind::incomplete,
                        "only analytic sources that start at one point are followed, so the "
                        "sensors were not checked",
                        R"(To check them, set "sources" to points where the light starts.)"});
  } else if (context.point_sources.empty()) {
    findings.push_back({Severity::note, Kind::incomplete,
                        "no source has photons, so the sensors were not checked",
                        R"(Add one to "sources".)"});
  }
  if (context.scene.channels.empty()) {
    findings.push_back({Severity::note, Kind::incomplete, "no solid can detect light",
                        R"(For hits, give a solid a surface with "detect".)"});
  }
  if (!check_sources(context, findings) || context.has_other_sources) return;
  for (const Copies& copies : context.items) {
    if (context.is_sensor(copies[0])) check_sensor(context, copies, reach, paths, findings);
  }
}

}  // namespace aktis::check
