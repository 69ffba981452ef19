// The interface through which the transport kernel gets a run's primary photons.
#pragma once

#include <cstdint>

#include "backends/transport/voxel_emission.hpp"
#include "core/physics/emission/point_source.hpp"
#include "core/physics/emission/primary.hpp"

namespace aktis {

/// Consecutive primaries of a run, in device memory that their Emitter keeps until its next call.
/// They are either listed in `photons`, or described by sources that the transport kernel samples.
struct PrimaryBatch {
  const Primary* photons = nullptr;
  const std::int32_t* tracks = nullptr;  ///< of each photon's parent particle; null without any

  // Points and beams are sampled in the kernel, which saves a trip through memory.
  SourceView sources{};
  const SpectrumPiece* spectra = nullptr;
  PhotonId first{};
  std::uint64_t per_event = 0;
  /// For a light map. The voxels give the photons their ids and positions, and one source the rest.
  VoxelEmissions voxels{};

  AKTIS_FUNCTION bool from_voxels() const { return voxels.records != nullptr; }

  AKTIS_FUNCTION PhotonId id(std::uint32_t index) const {
    return from_voxels() ? voxels.id(index) : id_without_voxels(index);
  }

  AKTIS_FUNCTION PhotonId id_without_voxels(std::uint32_t index) const {
    if (photons != nullptr) return {photons[index].photon, photons[index].event};
    const std::uint64_t photon = first.photon + index;
    if (photon < per_event) return {photon, first.event};
    const auto beyond = static_cast<std::uint32_t>(photon - per_event);
    if (beyond < per_event) return {beyond, first.event + 1};
    const auto size = static_cast<std::uint32_t>(per_event);
    return {beyond % size, first.event + 1 + beyond / size};
  }

  /// The map's source, moved to where photon `index` starts in its voxel.
  AKTIS_FUNCTION SourceRecord source_in_voxel(std::uint32_t index, std::uint64_t seed,
                                              const PhotonId& id) const {
    SourceRecord source = load(sources.records[0]);
    const StartPoint place = voxels.start_point(index, seed, id);
    source.position = place.position;
    source.volume = place.volume;
    source.medium = place.medium;
    return source;
  }
};

/// A generator of primary photons. It numbers those of a run from 0, event by event.
class Emitter {
 public:
  virtual ~Emitter() = default;

  virtual std::uint64_t events() const = 0;
  /// The number in the run of an event's first photon; for events(), that of all photons.
  virtual std::uint64_t first_of(std::uint64_t event) const = 0;
  virtual PhotonId id(std::uint64_t index) const = 0;
  std::uint64_t photons() const { return first_of(events()); }

  /// Makes the photons [first, first + count). Each depends on the seed and its id alone.
  virtual PrimaryBatch emit(std::uint64_t first, std::uint32_t count) = 0;
};

}  // namespace aktis
