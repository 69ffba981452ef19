// Samples paths that light can take from the sources. Unlike in a run, whatever can happen does so
// often, and scattered light is steered towards sensors that none has reached.
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"

namespace aktis::check {
namespace {

constexpr std::size_t min_paths = 10'000;
constexpr int max_steps = 40;

struct PathState {
  RayState ray;
  Vec3f direction;
  double wavelength;
};

/// The direction by Snell's law; nothing beyond the critical angle.
std::optional<Vec3f> refracted(const Vec3f& direction, const Vec3f& normal, double ratio) {
  const double cosine = -dot(direction, normal);
  const double square = 1 - ratio * ratio * (1 - cosine * cosine);
  if (square <= 0) return {};
  if (ratio == 1) return direction;
  return cast<float>(normalized(fma(ratio * cosine - std::sqrt(square), cast<double>(normal),
                                    ratio * cast<double>(direction))));
}

class PathSampler {
 public:
  explicit PathSampler(const CheckContext& context)
      : context_(context), scene_(context.scene), tracer_(scene_) {
    for (const Copies& copies : context.items) {
      if (context.is_sensor(copies[0])) sensors_.push_back(&copies);
    }
  }

  LightPaths run() && {
    const std::size_t sources = context_.point_sources.size();
    const std::size_t paths = std::max(min_paths, 10 * sensors_.size());
    for (std::size_t i = 0; i < sources; ++i) {
      const LocatedSource& located = context_.point_sources[i];
      const Source& source = *located.source;
      const std::vector<double> wavelengths =
          context_.grid.wavelengths([&](double w) { return emits(source, w); });
      const PointLocation& at = located.location;
      for (std::size_t n = 0; n <= paths / sources && !wavelengths.empty(); ++n) {
        PathState path{{at.position, at.volume, at.medium},
                       source.direction ? cast<float>(*source.direction) : steer(at.position),
                       tracer_.choose(wavelengths)};
        for (int steps = 0; steps < max_steps && step(path);) ++steps;
      }
    }
    return std::move(paths_);
  }

 private:
  /// A new direction: half of the time towards a sensor that has not been reached, else at random.
  Vec3f steer(const Vec3d& from) {
    while (!sensors_.empty() && tracer_.uniform() < 0.5) {
      const Copies*& copies = sensors_[++turn_ % sensors_.size()];
      if (paths_.detecting.count(context_.item(copies->front())) > 0) {
        copies = sensors_.back();
        sensors_.pop_back();
        continue;
      }
      const Vec3d way = tracer_.point_on(tracer_.choose(*copies), turn_ / sensors_.size()) - from;
      if (norm(way) > 0) return cast<float>(normalized(way));
    }
    return tracer_.random_direction();
  }

  /// Takes the path to its next scattering or face. Returns false when it ends.
  bool step(PathState& path) {
    const Material& medium = context_.material(path.ray.medium);
    const TracedSegment segment = tracer_.trace(path.ray, path.direction);
    const double range = opaque_depth / loss(medium, path.wavelength);
    if (scatters(medium, path)) {
      path.ray.position = segment.at(tracer_.uniform() * std::min(segment.length, range / 4));
      path.direction = steer(path.ray.position);
      return true;
    }
    if (!segment.meets_face() || segment.length > range) return false;
    if (segment.is_mismatch()) {
      paths_.mismatches.push_back({path.ray.solid, segment.crossing.solid, path.ray.medium,
                                   segment.expected, segment.at(segment.length),
                                   MediumMismatch::Strength::lit});
      return false;
    }
    const BoundaryCrossing::Kind kind = segment.crossing.kind;
    return kind != BoundaryCrossing::Kind::inconsistent && kind != BoundaryCrossing::Kind::escape &&
           medium.has_index && meet_face(segment, path);
  }

  bool shifts(const Reemission& component, PathState& path) {
    const auto [entry, added] = spectra_.try_emplace(&component);
    if (added) {
      entry->second =
          context_.grid.wavelengths([&](double w) { return emits(component.spectrum, w); });
    }
    if (component.probability.at(path.wavelength) == 0) return false;
    path.wavelength = tracer_.choose(entry->second);
    return true;
  }

  /// Re-emission counts as scattering, with a new wavelength.
  bool scatters(const Material& medium, PathState& path) {
    if (!medium.reemission.empty() && tracer_.uniform() < 0.4) {
      if (shifts(tracer_.choose(medium.reemission), path)) return true;
    }
    return (medium.rayleigh_length || medium.mie) && tracer_.uniform() < 0.15;
  }

  bool meet_face(const TracedSegment& segment, PathState& path) {
    static const Surface bare;
    const BoundaryCrossing& crossing = segment.crossing;
    const Surface& surface =
        crossing.surface == none ? bare : scene_.detector.surfaces[crossing.surface];
    const double w = path.wavelength;
    const SurfaceProbabilities shares = approximate_probabilities(surface, w);
    if (shares.may_detect()) paths_.detecting.insert(context_.item(crossing.solid));
    const Reemission* shifter = reemission_of(surface);
    if (shifter != nullptr && tracer_.uniform() < 0.5 && shifts(*shifter, path)) {
      path.direction = steer(segment.before().position);
      path.ray = dot(path.direction, crossing.normal) < 0 ? segment.beyond() : segment.before();
      return true;
    }

    const double ratio = context_.material(path.ray.medium).refractive_index.at(w) /
                         context_.material(crossing.medium).refractive_index.at(w);
    const bool open = shares.may_transmit() && context_.material(crossing.medium).has_index;
    const bool mirrors = shares.specular > 0 || (open && ratio != 1);
    const bool diffuses = shares.diffuse > 0;
    const std::optional<Vec3f> onward = refracted(path.direction, crossing.normal, ratio);
    if (open && onward && ((!mirrors && !diffuses) || tracer_.uniform() < 0.75)) {
      path = {segment.beyond(), *onward, w};
      return true;
    }
    path.ray = segment.before();
    if (diffuses && (!mirrors || tracer_.uniform() < 0.5)) {
      path.direction = steer(path.ray.position);
    }
    const float slope = std::min(dot(path.direction, crossing.normal), 0.F);
    path.direction = normalized(fma(-2 * slope, crossing.normal, path.direction));
    return mirrors || diffuses;
  }

  const CheckContext& context_;
  const SceneData& scene_;
  RayTracer tracer_;
  LightPaths paths_;
  std::vector<const Copies*> sensors_;  ///< those that may not have been reached yet
  std::uint64_t turn_ = 0;
  std::map<const Reemission*, std::vector<double>> spectra_;
};

}  // namespace

LightPaths sample_light_paths(const CheckContext& context) { return PathSampler(context).run(); }

}  // namespace aktis::check
