// Follows ways that light can take from the sources. Unlike in a run, whatever can happen does so
// often, and scattered light is steered towards sensors that none has reached.
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"

namespace aktis::check {
namespace {

constexpr std::size_t least_paths = 10'000;
constexpr int most_steps = 40;

struct Walker {
  Place place;
  Vec3f direction;
  double wavelength;
};

/// By Snell's law; nothing beyond the critical angle.
std::optional<Vec3f> refracted(const Vec3f& direction, const Vec3f& normal, double ratio) {
  const double cosine = -dot(direction, normal);
  const double square = 1 - ratio * ratio * (1 - cosine * cosine);
  if (square <= 0) return {};
  if (ratio == 1) return direction;
  return cast<float>(normalized(fma(ratio * cosine - std::sqrt(square), cast<double>(normal),
                                    ratio * cast<double>(direction))));
}

class Explorer {
 public:
  explicit Explorer(const Subject& subject)
      : subject_(subject), scene_(subject.scene), tracer_(scene_) {
    for (const Copies& copies : subject.items) {
      if (subject.is_sensor(copies[0])) sensors_.push_back(&copies);
    }
  }

  Paths run() && {
    const std::size_t sources = subject_.emitters.size();
    const std::size_t paths = std::max(least_paths, 10 * sensors_.size());
    for (std::size_t i = 0; i < sources; ++i) {
      const Emitter& emitter = subject_.emitters[i];
      const Source& source = *emitter.source;
      const std::vector<double> wavelengths =
          subject_.palette.wavelengths([&](double w) { return emits(source, w); });
      const PointLocation& at = emitter.location;
      for (std::size_t path = 0; path <= paths / sources && !wavelengths.empty(); ++path) {
        Walker walker{{at.position, at.volume, at.medium},
                      source.direction ? cast<float>(*source.direction) : steer(at.position),
                      tracer_.any_of(wavelengths)};
        for (int steps = 0; steps < most_steps && step(walker);) ++steps;
      }
    }
    return std::move(paths_);
  }

 private:
  Vec3f steer(const Vec3d& from) {
    while (!sensors_.empty() && tracer_.uniform() < 0.5) {
      const Copies*& copies = sensors_[++turn_ % sensors_.size()];
      if (paths_.detecting.count(subject_.item(copies->front())) > 0) {
        copies = sensors_.back();
        sensors_.pop_back();
        continue;
      }
      const Vec3d way = tracer_.point_on(tracer_.any_of(*copies), turn_ / sensors_.size()) - from;
      if (norm(way) > 0) return cast<float>(normalized(way));
    }
    return tracer_.any_direction();
  }

  /// False when the path ends.
  bool step(Walker& walker) {
    const Material& medium = subject_.material(walker.place.medium);
    const Flight flight = tracer_.fly(walker.place, walker.direction);
    const double range = opaque_depth / loss(medium, walker.wavelength);
    if (scatters(medium, walker)) {
      walker.place.position = flight.at(tracer_.uniform() * std::min(flight.length, range / 4));
      walker.direction = steer(walker.place.position);
      return true;
    }
    if (!flight.meets_face() || flight.length > range) return false;
    if (flight.clashes()) {
      paths_.clashes.push_back({walker.place.solid, flight.crossing.solid, walker.place.medium,
                                flight.expected, flight.at(flight.length), Clash::Evidence::lit});
      return false;
    }
    const BoundaryCrossing::Kind kind = flight.crossing.kind;
    return kind != BoundaryCrossing::Kind::inconsistent && kind != BoundaryCrossing::Kind::escape &&
           medium.has_index && meet_face(flight, walker);
  }

  bool shifts(const Reemission& component, Walker& walker) {
    const auto [entry, added] = spectra_.try_emplace(&component);
    if (added) {
      entry->second =
          subject_.palette.wavelengths([&](double w) { return emits(component.spectrum, w); });
    }
    if (component.probability.at(walker.wavelength) == 0) return false;
    walker.wavelength = tracer_.any_of(entry->second);
    return true;
  }

  /// Re-emission counts as scattering, with a new wavelength.
  bool scatters(const Material& medium, Walker& walker) {
    if (!medium.reemission.empty() && tracer_.uniform() < 0.4) {
      if (shifts(tracer_.any_of(medium.reemission), walker)) return true;
    }
    return (medium.rayleigh_length || medium.mie) && tracer_.uniform() < 0.15;
  }

  bool meet_face(const Flight& flight, Walker& walker) {
    static const Surface bare;
    const BoundaryCrossing& crossing = flight.crossing;
    const Surface& surface =
        crossing.surface == none ? bare : scene_.detector.surfaces[crossing.surface];
    const double w = walker.wavelength;
    if (detects(surface, w)) paths_.detecting.insert(subject_.item(crossing.solid));
    const Reemission* shifter = reemission_of(surface);
    if (shifter != nullptr && tracer_.uniform() < 0.5 && shifts(*shifter, walker)) {
      walker.direction = steer(flight.before().position);
      walker.place = dot(walker.direction, crossing.normal) < 0 ? flight.beyond() : flight.before();
      return true;
    }

    const double ratio = subject_.material(walker.place.medium).refractive_index.at(w) /
                         subject_.material(crossing.medium).refractive_index.at(w);
    const bool open = transmits(surface, w) && subject_.material(crossing.medium).has_index;
    const SurfaceProbabilities shares = approximate_probabilities(surface, w);
    const bool mirrors = shares.specular > 0 || (open && ratio != 1);
    const bool diffuses = shares.diffuse > 0;
    const std::optional<Vec3f> onward = refracted(walker.direction, crossing.normal, ratio);
    if (open && onward && ((!mirrors && !diffuses) || tracer_.uniform() < 0.75)) {
      walker = {flight.beyond(), *onward, w};
      return true;
    }
    walker.place = flight.before();
    if (diffuses && (!mirrors || tracer_.uniform() < 0.5)) {
      walker.direction = steer(walker.place.position);
    }
    const float slope = std::min(dot(walker.direction, crossing.normal), 0.F);
    walker.direction = normalized(fma(-2 * slope, crossing.normal, walker.direction));
    return mirrors || diffuses;
  }

  const Subject& subject_;
  const SceneData& scene_;
  Tracer tracer_;
  Paths paths_;
  std::vector<const Copies*> sensors_;  ///< that may not have been reached yet
  std::uint64_t turn_ = 0;
  std::map<const Reemission*, std::vector<double>> spectra_;
};

}  // namespace

Paths follow_paths(const Subject& subject) { return Explorer(subject).run(); }

}  // namespace aktis::check
