// The interface between the emitter and the generators of the different kinds of source. This
// header does not include Kokkos.
#pragma once

#include "backends/device/memory/device_scene.hpp"
#include "backends/sources/event_counts.hpp"
#include "backends/sources/locator_layout.hpp"
#include "core/base/assert.hpp"
#include "core/math/random.hpp"
#include "core/model/columns.hpp"
#include "core/physics/emission/primary.hpp"

namespace aktis {

/// Stores one generator's photons in a batch, interleaved by event with those of the others.
struct PrimaryWriter {
  CountsView earlier;       ///< photons by event of the generators before this one
  CountsView all;           ///< photons by event of all generators
  std::uint64_t first = 0;  ///< the index in the run of primaries[0]
  Primary* primaries = nullptr;
  std::int32_t* tracks = nullptr;

  /// The id of the photon that is this generator's number `own` within an event.
  AKTIS_FUNCTION PhotonId id(std::uint32_t event, std::uint64_t own) const {
    return {earlier.in(event) + own, event};
  }

  AKTIS_FUNCTION void put(const Primary& primary, std::int32_t track = no_track_id) const {
    AKTIS_EXPECT(all.before(primary.event) + primary.photon >= first);
    const std::uint64_t slot = all.before(primary.event) + primary.photon - first;
    primaries[slot] = primary;
    if (tracks != nullptr) tracks[slot] = track;
  }
};

/// Consecutive photons of a generator that makes `each` photons in every event.
struct UniformRange {
  PhotonId first;
  std::uint64_t each;

  UniformRange(std::uint64_t first_photon, std::uint64_t in_each)
      : first{first_photon % in_each, static_cast<std::uint32_t>(first_photon / in_each)},
        each(in_each) {}

  /// The event of the range's photon `i`, and the generator's own number for it within that event.
  AKTIS_FUNCTION PhotonId at(std::uint32_t i) const {
    const std::uint64_t photon = first.photon + i;
    if (photon < each) return {photon, first.event};
    return {photon % each, first.event + static_cast<std::uint32_t>(photon / each)};
  }
};

/// Makes the primary photons of one source, or of several consecutive ones. It numbers its photons
/// from 0, in the order of their events.
class PrimaryGenerator {
 public:
  explicit PrimaryGenerator(const DeviceScene& device) : device_(device), tables_(device.backend) {}
  virtual ~PrimaryGenerator() = default;

  const EventCounts& counts() const { return counts_; }
  bool has_tracks() const { return has_tracks_; }
  /// Launches the kernels that make its photons [first, first + count); `count` is positive.
  virtual void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) = 0;

 protected:
  /// Builds a grid on the device for locating about `queries` points in `box`.
  LocatorGrid build_locator(const Bounds& box, double queries);

  DeviceScene device_;
  DeviceTables tables_;
  EventCounts counts_;
  bool has_tracks_ = false;

 private:
  std::vector<DeviceArray<LocatorCell>> locator_cells_;
};

}  // namespace aktis
