// One source, or several in a row, as the emitter sees it. No Kokkos is seen from here.
#pragma once

#include "backends/sources/event_counts.hpp"
#include "core/math/random.hpp"
#include "core/physics/emission/primary.hpp"

namespace aktis {

/// The track of a photon that has no parent, in a run where others have one.
inline constexpr std::int32_t no_track = -1;

/// Where a part's photons go, among those of the other parts.
struct Outlet {
  CountsView earlier;  ///< of the parts before it
  CountsView all;
  std::uint64_t first = 0;  ///< the number in the run of births[0]
  Primary* births = nullptr;
  std::int32_t* tracks = nullptr;

  /// Of the part's photon number `own` in an event.
  AKTIS_FUNCTION PhotonId id(std::uint32_t event, std::uint64_t own) const {
    return {earlier.in(event) + own, event};
  }

  AKTIS_FUNCTION void put(const Primary& birth, std::int32_t track = no_track) const {
    const std::uint64_t slot = all.before(birth.event) + birth.photon - first;
    births[slot] = birth;
    if (tracks != nullptr) tracks[slot] = track;
  }
};

/// Consecutive photons of a part that has `each` in every event.
struct EvenRange {
  PhotonId first;
  std::uint64_t each;

  EvenRange(std::uint64_t first_photon, std::uint64_t in_each)
      : first{first_photon % in_each, static_cast<std::uint32_t>(first_photon / in_each)},
        each(in_each) {}

  /// The event, and the part's own number within it.
  AKTIS_FUNCTION PhotonId at(std::uint32_t i) const {
    const std::uint64_t photon = first.photon + i;
    if (photon < each) return {photon, first.event};
    return {photon % each, first.event + static_cast<std::uint32_t>(photon / each)};
  }
};

/// A part numbers its photons from 0, in the order of their events.
class LightPart {
 public:
  virtual ~LightPart() = default;

  virtual const EventCounts& counts() const = 0;
  virtual bool has_tracks() const { return false; }
  /// Starts the kernels for its photons [first, first + count), which are not none.
  virtual void emit(std::uint64_t first, std::uint32_t count, const Outlet& outlet) = 0;
};

}  // namespace aktis
