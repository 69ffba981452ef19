// Points and beams, whose photons the transport kernel generates itself.
#pragma once

#include "core/physics/photon.hpp"

namespace aktis {

struct alignas(16) SourceRecord {
  Vec3d position;
  double time = 0;
  std::uint64_t end = 0;  ///< one past its last photon, within an event
  SpectrumRef spectrum;
  Vec3f direction;     ///< zero for an isotropic source
  Vec3f polarization;  ///< zero for a random one
  std::uint32_t medium = 0;
  std::uint32_t volume = 0;
};

struct SourceView {
  const SourceRecord* records = nullptr;
  std::uint32_t count = 0;

  /// The source of a photon, by the photon's number within its event.
  AKTIS_FUNCTION const SourceRecord& of(std::uint64_t photon) const {
    AKTIS_EXPECT(count > 0);
    return records[partition_index(0U, count - 1,
                                   [&](std::uint32_t i) { return photon >= records[i].end; })];
  }
};

/// Polarises `light` along the part of `field` that is across its direction, unless that part is 0.
AKTIS_FUNCTION Light with_polarization(Light light, const Vec3f& field) {
  if (dot(field, field) > 0) {
    const Vec3f side = cross(field, light.direction);
    if (dot(side, side) > 0) light.polarization = normalized(cross(light.direction, side));
  }
  return light;
}

AKTIS_FUNCTION Light emitted_light(const SourceRecord& source, const Uniforms& u) {
  const bool beam = dot(source.direction, source.direction) > 0;
  return with_polarization(
      beam ? Light{source.direction, random_perpendicular(source.direction, u.c)}
           : isotropic(u.a, u.b, u.c),
      source.polarization);
}

AKTIS_FUNCTION Photon emit(const OpticsView& optics, const SourceRecord& source,
                           const Uniforms& u) {
  return {source.position,
          source.time,
          emitted_light(source, u),
          optics.find_bin(optics.sample(source.spectrum, u.d)),
          source.medium,
          source.volume};
}

}  // namespace aktis
