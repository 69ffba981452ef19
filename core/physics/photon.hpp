// A photon during transport.
#pragma once

#include <type_traits>

#include "core/math/random.hpp"
#include "core/model/process.hpp"
#include "core/physics/optics_view.hpp"

namespace aktis {

struct Photon {
  Vec3d position;
  double time = 0;
  Light light;
  WavelengthBin wavelength;
  std::uint32_t medium = 0;
  std::uint32_t volume = 0;
  std::uint32_t flags = 0;
  std::uint32_t steps = 0;
};

/// Turns -0 into 0. Compilers do not all keep the sign of a zero through a fused operation, and no
/// physics depends on it.
template <class T>
AKTIS_FUNCTION Vec3<T> unsigned_zeros(const Vec3<T>& a) {
  return a + Vec3<T>{};
}

AKTIS_FUNCTION PhotonState state_of(const Photon& p, Process process, std::uint32_t solid) {
  return {unsigned_zeros(p.position),
          p.time,
          unsigned_zeros(p.light.direction),
          unsigned_zeros(p.light.polarization),
          p.wavelength.nm,
          process,
          p.flags,
          p.steps,
          p.medium,
          solid};
}

/// A hash of a photon's identity and final state. A run's digest is the sum of these modulo 2^64,
/// which does not depend on their order.
AKTIS_FUNCTION std::uint64_t photon_hash(const PhotonId& id, const PhotonState& state,
                                         float weight = 1) {
  // Each word has a multiplier of its own; the rest is the finaliser of SplitMix64.
  std::uint32_t multiplier = 0x9E3779B1U;
  std::uint64_t sum = id.photon * 0x9E3779B97F4A7C15ULL + (std::uint64_t{id.event} << 32U);
  sum += id.secondary * 0xD1B54A32D192ED03ULL;
  sum += (bit_cast<std::uint32_t>(weight) ^ bit_cast<std::uint32_t>(1.F)) * 0xAEF17502108EF2D9ULL;
  const auto add = [&](auto value) {
    const auto bits =
        bit_cast<std::conditional_t<sizeof(value) == 8, std::uint64_t, std::uint32_t>>(value);
    for (unsigned shift = 0; shift < 8 * sizeof(bits); shift += 32) {
      multiplier = multiplier * 0x2C9277B5U + 0xAC564B06U;
      sum += std::uint64_t{multiplier} * static_cast<std::uint32_t>(bits >> shift);
    }
  };
  const auto add_all = [&](auto... values) { (add(values), ...); };
  static_assert(sizeof(PhotonState) == 80, "every member of the state is listed here");
  add_all(state.position.x, state.position.y, state.position.z, state.time, state.direction.x,
          state.direction.y, state.direction.z, state.polarization.x, state.polarization.y,
          state.polarization.z, state.wavelength, state.process, state.flags, state.steps,
          state.material, state.solid);
  sum = (sum ^ sum >> 30U) * 0xBF58476D1CE4E5B9ULL;
  sum = (sum ^ sum >> 27U) * 0x94D049BB133111EBULL;
  return sum ^ sum >> 31U;
}

}  // namespace aktis
