#include "backends/sources/source_records.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "core/base/format.hpp"

namespace aktis {
namespace {

/// Whether the side on which a point on a face is taken to lie matters to its light.
bool sides_differ(const SceneData& scene, const Vec3d& point, const PointLocation& location) {
  constexpr int directions = 12;
  bool differ = scene.solid(location.on_solid).surface.has_value();
  for (int i = 0; i < directions && !differ; ++i) {
    const PointLocation side =
        locate(scene, point, cast<double>(fibonacci_direction(i, directions)));
    differ = side.medium != location.medium ||
             (side.on_solid != none && scene.solid(side.on_solid).surface);
  }
  return differ;
}

PointLocation locate_source(const SceneData& scene, const Source& source, Warnings& warnings) {
  if (scene.world.distance(source.position) > 0) {
    if (scene.detector.tree) return {source.position, none};
    throw std::invalid_argument("a source lies outside the world that its scene was built for");
  }
  PointLocation location = locate(scene, source.position, source.direction);
  if (scene.detector.tree && location.volume == world_volume) return {source.position, none};
  const std::string medium = quote(scene.detector.materials[location.medium].name);
  if (location.on_solid != none && !source.direction) {
    const auto* shape = std::get_if<DiscOrCone>(&source.kind);
    const bool is_point = shape == nullptr || shape->radius == 0;
    const std::string solid = scene.expansion.label(location.on_solid);
    if (is_point && sides_differ(scene, source.position, location)) {
      throw InputError(source.where,
                       fmt::format("the source lies on a face of {}, and its light depends on the "
                                   "side; move it a little to the side that is meant",
                                   solid));
    }
    warnings.push_back({"source-on-face", source.where,
                        fmt::format("the source lies on a face of {}, and is taken to be in {}. "
                                    "Move it a little to the side that is meant.",
                                    solid, medium)});
  }
  if (!scene.detector.materials[location.medium].has_index) {
    warnings.push_back({"source-without-index", source.where,
                        fmt::format("the source lies in {}, which has no refractive index, so its "
                                    "light ends at the first boundary",
                                    medium)});
  }
  if (!location.unambiguous) {
    warnings.push_back(
        {"source-medium-ambiguous", source.where,
         fmt::format("the faces around the source disagree about its medium, which is taken to be "
                     "{}. Check `inside` and `outside` of the open meshes near it.",
                     medium)});
  }
  return location;
}

}  // namespace

PulseRecord add_pulse(const Pulse& pulse, OpticsTables& spectra) {
  if (pulse.shape != Pulse::Shape::table) return {pulse.shape, {}, 0, pulse.width};
  const double start = pulse.times.front(), width = pulse.times.back() - start;
  Curve density{pulse.times, pulse.values};
  for (double& x : density.x) x = 1 + (x - start) / width;
  return {pulse.shape, spectra.add_spectrum(density), start, width};
}

SourceRecord source_record(const SceneData& scene, const Source& source, OpticsTables& spectra,
                           Warnings& warnings) {
  const PointLocation location = locate_source(scene, source, warnings);
  if (location.volume == none) {
    warnings.push_back({"source-outside-world", source.where,
                        "the source lies outside the world volume, so its photons escape at once"});
  }
  return {location.position,
          source.time,
          0,
          spectra.add_spectrum(source.wavelength),
          cast<float>(source.direction.value_or(Vec3d{})),
          cast<float>(source.polarization.value_or(Vec3d{})),
          location.medium,
          location.volume};
}

}  // namespace aktis
