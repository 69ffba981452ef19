// A primary photon, as its source hands it to transport.
#pragma once

#include "core/math/sampling.hpp"

namespace aktis {

/// A source may use all random numbers of the photon's step 0 except `open` of block 0, which
/// gives the first free path.
struct alignas(16) Primary {
  Vec3d position;  ///< not on any face
  double time = 0;
  Light light;
  float wavelength = 0;
  std::uint32_t volume = 0;  ///< none outside the world, from where the photon escapes at once
  std::uint32_t medium = 0;
  std::uint32_t event = 0;
  std::uint64_t photon = 0;  ///< within its event
};

}  // namespace aktis
