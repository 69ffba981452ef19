// A photon as its source hands it to transport.
#pragma once

#include "core/history.hpp"
#include "core/random.hpp"
#include "core/sampling.hpp"

namespace aktis {

struct alignas(16) Birth {
  Vec3d position;  ///< clear of all faces
  double time = 0;
  Light light;
  float wavelength = 0;
  std::uint32_t volume = 0;  ///< none outside the world, from where the photon escapes at once
  std::uint32_t medium = 0;
  std::uint32_t event = 0;
  std::uint64_t photon = 0;  ///< within its event
};

/// A source takes its numbers from step 0 of the photon, and may use every block of it but this,
/// from which transport draws the first free path.
inline constexpr std::uint32_t first_path_draw = 0xffff;

}  // namespace aktis
