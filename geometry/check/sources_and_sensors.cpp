// Whether light gets away from the sources, and to the sensors.
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"

namespace aktis::check {
namespace {

/// Beyond this many absorption lengths, less than a thousandth is left.
constexpr double murky_depth = 7;

/// Keeps one finding for the sources that share a kind of trouble and a medium.
class SourceFindings {
 public:
  explicit SourceFindings(Findings& findings) : findings_(findings) {}

  void add(const Emitter& emitter, Finding finding) {
    const auto [entry, added] = indices_.try_emplace(
        std::tuple(finding.severity, finding.kind, emitter.location.medium), findings_.size());
    if (!added) {
      ++findings_[entry->second].count;
      return;
    }
    finding.where = emitter.source->where;
    finding.position = emitter.source->position;
    findings_.push_back(std::move(finding));
  }

 private:
  Findings& findings_;
  std::map<std::tuple<Severity, Kind, std::uint32_t>, std::size_t> indices_;
};

/// To the nearest face that light can fly to; if there is none, to the far edge of the world.
double way_out(const Subject& subject, const Emitter& emitter) {
  constexpr int rays = 256;
  const PointLocation& at = emitter.location;
  const Material& medium = subject.material(at.medium);
  const std::optional<Vec3d>& beam = emitter.source->direction;
  const bool turns = !beam || medium.rayleigh_length || medium.mie || !medium.reemission.empty();
  Tracer tracer(subject.scene);
  double nearest = HUGE_VAL;
  double farthest = 0;
  for (int i = beam ? -1 : 0; i < (turns ? rays : 0); ++i) {
    const Flight flight = tracer.fly({at.position, at.volume, at.medium},
                                     i < 0 ? cast<float>(*beam) : fibonacci_direction(i, rays));
    if (flight.meets_face()) nearest = std::min(nearest, flight.length);
    farthest = std::max(farthest, flight.length);
  }
  return std::min(nearest, farthest);
}

std::optional<Finding> opaque_source(const Subject& subject, const Emitter& emitter) {
  const PointLocation& at = emitter.location;
  const Palette& palette = subject.palette;
  const double loss =
      palette.least_loss(at.medium, palette.shifted(at.medium, palette.of(*emitter.source)));
  if (loss * norm(subject.scene.world.size()) < murky_depth) return {};
  const double distance = way_out(subject, emitter);
  if (loss * distance < murky_depth) return {};
  const std::uint32_t around = subject.scene.nesting.volumes[at.volume].solid;
  Finding finding{
      fault_if(loss * distance > opaque_depth), Kind::opaque_source, "",
      "the source lies in " + subject.medium_name(at.medium) +
          (around == none ? "" : " within " + subject.scene.expansion.label(around)) +
          ", where its light has an absorption length of " +
          (loss > 1e20 ? "0" : "at most " + rounded(1 / loss)) + " mm, but " + rounded(distance) +
          " mm to go",
      R"(Move the source, or correct the medium. If the material's "absorption_length" is in )"
      R"(metres or is a coefficient, give its "unit".)"};
  if (around != none) finding.solids.push_back(subject.scene.solid(around).name);
  return finding;
}

/// Returns whether the light of any source gets away.
bool check_sources(const Subject& subject, Findings& findings) {
  SourceFindings grouped(findings);
  bool shines = false;
  for (const Emitter& emitter : subject.emitters) {
    const std::optional<Finding> opaque = opaque_source(subject, emitter);
    if (opaque) grouped.add(emitter, *opaque);
    shines = shines || !opaque || opaque->severity == Severity::note;
    const PointLocation& at = emitter.location;
    const std::string taken = ", and is taken to be in " + subject.medium_name(at.medium);
    if (at.on_solid != none && !emitter.source->direction) {
      grouped.add(emitter, {Severity::note,
                            Kind::ambiguous_source,
                            "",
                            "the source lies on a face of " +
                                subject.scene.expansion.label(at.on_solid) + taken,
                            "Move it a little to the side that is meant.",
                            {subject.scene.solid(at.on_solid).name}});
    } else if (!at.unambiguous) {
      grouped.add(emitter,
                  {Severity::note, Kind::ambiguous_source, "",
                   "the source sees faces that name different media" + taken,
                   R"(If that is wrong, check "inside" and "outside" of the sheets near it.)"});
    }
  }
  return shines;
}

std::string range_text(const std::vector<double>& wavelengths) {
  const std::string first = rounded(wavelengths.front());
  const std::string last = rounded(wavelengths.back());
  return (first == last ? first : first + " to " + last) + " nm";
}

/// The range beyond which a surface does not detect.
std::string sensitive_range(const Curve& detect) {
  if (detect.maximum() == 0) return "";  // the surface has another model
  const std::vector<double> points = detect.wavelengths();
  const auto detects = [&](double wavelength) { return detect.at(wavelength) > 1e-12; };
  const auto first = std::find_if(points.begin(), points.end(), detects);
  const auto last = std::find_if(points.rbegin(), points.rend(), detects);
  return (first == points.begin() ? "" : " above " + rounded(first[-1]) + " nm") +
         (first == points.begin() || last == points.rbegin() ? "" : " and") +
         (last == points.rbegin() ? "" : " below " + rounded(last[-1]) + " nm");
}

void check_sensor(const Subject& subject, const Copies& copies, const Reach& reach,
                  const Paths& paths, Findings& findings) {
  const SceneData& scene = subject.scene;
  const std::uint32_t surface = *scene.solid(copies[0]).surface;
  Copies sealed;
  Copies blind;
  Copies rest;
  for (const std::uint32_t placed : copies) {
    const Colours& light = reach.on_solid[placed];
    (light.none()                                         ? sealed
     : (light & subject.palette.detected(surface)).none() ? blind
                                                          : rest)
        .push_back(placed);
  }
  const auto add = [&](const Copies& which, Severity severity, const std::string& message,
                       const std::string& remedy) {
    findings.push_back(
        about(scene.expansion, which[0], scene.world_bounds(which[0]).centre(),
              {severity, Kind::unreachable_sensor, "", message, remedy, {}, {}, which.size()}));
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
    add(blind, Severity::fault,
        "detects none of the light that can reach it, which is at " +
            range_text(subject.palette.wavelengths(reach.on_solid[blind[0]])) +
            (range.empty() ? "" : "; " + in_quotes(detector.name) + " detects only" + range),
        R"(Check the wavelengths of the sources and of "detect", or add a wavelength shifter.)");
  }
  if (!rest.empty() && paths.detecting.count(subject.item(copies[0])) == 0) {
    add(rest, Severity::note,
        "was reached by no ray from the sources, though many were aimed at it",
        "Check that it does not face away or lie in a shadow. If light is meant to be rare there, "
        "do nothing.");
  }
}

}  // namespace

void check_light(const Subject& subject, const Reach& reach, const Paths& paths,
                 Findings& findings) {
  if (subject.has_other_light) {
    findings.push_back(
        {Severity::note, Kind::incomplete, "",
         "only lamps that start at one point are followed, so the sensors were not checked",
         R"(To check them, set "sources" to points where the light starts.)"});
  } else if (subject.emitters.empty()) {
    findings.push_back({Severity::note, Kind::incomplete, "",
                        "no source has photons, so the sensors were not checked",
                        R"(Add one to "sources".)"});
  }
  if (subject.scene.channels.empty()) {
    findings.push_back({Severity::note, Kind::incomplete, "", "no solid can detect light",
                        R"(For hits, give a solid a surface with "detect".)"});
  }
  if (!check_sources(subject, findings) || subject.has_other_light) return;
  for (const Copies& copies : subject.items) {
    if (subject.is_sensor(copies[0])) check_sensor(subject, copies, reach, paths, findings);
  }
}

}  // namespace aktis::check
