// What a run hands back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/history.hpp"

namespace aktis {

/// Values that the simulation owns, and keeps only until the call that received them returns.
template <class T>
struct Column {
  const T* data = nullptr;
  std::size_t size = 0;

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](std::size_t i) const { return data[i]; }
};

/// Sorted by event, photon and secondary.
struct Hits {
  Column<std::uint32_t> event;
  Column<std::uint64_t> photon;  ///< counted within its event, through the sources in order
  Column<std::uint32_t> secondary;
  Column<std::uint32_t> channel;
  Column<double> time;
  Column<float> wavelength;
  Column<Vec3f> position;
  Column<Vec3f> direction;
  Column<std::uint32_t> flags;
  Column<float> weight;
};

/// What is kept of each photon, beyond the totals.
struct Keep {
  bool hits = false;
  bool states = false;  ///< initial and final
  bool tracks = false;  ///< brings the states too
};

/// The results of the consecutive photons [first, first + count) of a run. Photon i of the run is
/// photon i % photons_per_event of event i / photons_per_event. What was not kept is empty.
struct Batch {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t photons_per_event = 0;
  Hits hits;
  Column<PhotonState> initial, final;
  /// The tracks, one after another. A photon's has final.steps + 1 points, from its initial state
  /// to its final one.
  Column<PhotonState> points;
};

struct Totals {
  std::uint64_t photons = 0;
  std::uint64_t secondaries = 0;
  std::uint64_t steps = 0;
  std::array<std::uint64_t, fate_count> fates{};  ///< by Process
  std::vector<std::uint64_t> detected_by_channel;
  double time_mean = 0, time_stddev = 0, wavelength_mean = 0;  ///< of hits; 0 without any
  std::uint64_t digest = 0;
  /// The first photon of the run with each of these fates, to be replayed.
  std::optional<std::uint64_t> first_lost, first_step_limit;
  double transport_seconds = 0;
};

}  // namespace aktis
