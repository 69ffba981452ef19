// Secondary photons, as the transport kernel keeps them. When a wavelength shifter emits several
// photons for one, they wait on a stack that belongs to their primary. The primary's slot in the
// photon pool then follows them one by one, depth first. So their numbers depend neither on the
// order of threads nor on the batch, and no launch has to wait for another.
#pragma once

#include "backends/transport/scoring/transport_output.hpp"
#include "core/physics/bulk.hpp"

namespace aktis {

/// A photon that a shifter has absorbed, and the secondaries that take its place.
struct alignas(16) SecondarySource {
  Photon photon;
  float weight;
  std::uint32_t shifter;
  std::uint32_t count, started;
  std::uint32_t second_number;  ///< the first secondary keeps its parent's, and the others follow
  std::uint32_t below;          ///< on its stack, as Descendants::top
};

/// Those of one primary photon.
struct Descendants {
  static constexpr std::uint32_t max_count = 1 << 20;

  std::uint32_t count = 0;
  std::uint32_t top = 0;  ///< one more than the place of the source on top of its stack; 0 if none
};

/// The photons that a launch has beyond its primaries get the indices after theirs, in the order in
/// which threads ask. A source is stored at the place of its second secondary.
struct Secondaries {
  Descendants* of_primary = nullptr;  ///< null in a scene without secondaries
  SecondarySource* sources = nullptr;
  Ancestry* ancestry = nullptr;
  std::uint32_t primaries = 0, capacity = 0;

  AKTIS_FUNCTION Ancestry ancestry_of(std::uint32_t index) const {
    return index < primaries ? Ancestry{index, 0} : ancestry[index - primaries];
  }

  /// Puts a source on its primary's stack. If there is no room, it abandons the launch.
  AKTIS_FUNCTION void push(std::uint32_t primary, const Photon& photon, const StepEffects& effects,
                           LaunchCounters& counters) const {
    Descendants own = of_primary[primary];
    const std::uint32_t more = effects.secondaries - 1;
    const std::uint64_t place =
        Kokkos::atomic_fetch_add(&counters.secondaries, std::uint64_t{more});
    const bool endless = more > Descendants::max_count - own.count;
    if (endless || place + more > capacity) {
      Kokkos::atomic_fetch_max(&counters.endless_secondaries, endless ? 1U : 0U);
      Kokkos::atomic_fetch_max(&counters.next_photon, primaries);
      own.top = 0;
    } else {
      sources[place] = {photon, effects.weight, effects.shifter, effects.secondaries,
                        0,      own.count + 1,  own.top};
      own = {own.count + more, static_cast<std::uint32_t>(place) + 1};
    }
    of_primary[primary] = own;
  }

  /// Takes the next secondary after the photon `index` has left the launch, and sets `index` to its
  /// own. Returns its source, or null if the primary has no more descendants.
  AKTIS_FUNCTION const SecondarySource* pop(std::uint32_t& index) const {
    const std::uint32_t primary = ancestry_of(index).primary, top = of_primary[primary].top;
    if (top == 0) return nullptr;
    SecondarySource& source = sources[top - 1];
    const std::uint32_t k = source.started++;
    if (k + 1 == source.count) of_primary[primary].top = source.below;
    if (k > 0) {
      const std::uint32_t place = top - 1 + k - 1;
      ancestry[place] = {primary, source.second_number + k - 1};
      index = primaries + place;
    }
    return &source;
  }
};

}  // namespace aktis
