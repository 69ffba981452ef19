// What a run hands back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/math/random.hpp"
#include "core/model/process.hpp"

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
  Column<std::int32_t> track;  ///< of the parent particle; empty if the sources know none
};

/// What is kept of each photon, beyond the totals.
struct Keep {
  bool hits = false;
  bool states = false;  ///< initial and final
  bool tracks = false;  ///< brings the states too
};

/// The results of the consecutive photons [first, first + count) of a run. What was not kept is
/// empty. States and tracks are not kept of secondaries.
struct Batch {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Hits hits;
  Column<PhotonId> ids;  ///< of the states
  Column<PhotonState> initial, final;
  /// The tracks, one after another. A photon's has final.steps + 1 points, from its initial state
  /// to its final one.
  Column<PhotonState> points;
};

/// Sums over hits in integers, so that the parts of a run add up exactly. Each has 256 bits, least
/// significant word first, and each term is multiplied by its hit's weight in units of 2^-24.
struct HitSums {
  using Wide = std::array<std::uint64_t, 4>;
  Wide one{}, weight{};
  Wide wavelength{};            ///< in units of 2^-20 nm
  Wide time{}, time_squared{};  ///< in units of 1e-5 ns, plus 2^62
};

struct Totals {
  std::uint64_t photons = 0;
  std::uint64_t secondaries = 0;
  std::uint64_t steps = 0;
  std::array<std::uint64_t, fate_count> fates{};  ///< by Process
  std::vector<std::uint64_t> detected_by_channel;
  std::vector<std::uint64_t> weight_by_channel;  ///< in units of 2^-24; only of a weighted run
  std::vector<std::uint64_t> absorbed_by_material;
  /// The last entry is for faces without a surface, such as those of a medium without an index.
  std::vector<std::uint64_t> absorbed_by_surface;
  HitSums sums;
  /// From `sums`: of the hits' weights and their squares, and weighted means; 0 without hits.
  double weight = 0, weight_squared = 0;
  double time_mean = 0, time_stddev = 0, wavelength_mean = 0;
  std::uint64_t digest = 0;
  /// The first photon of the run with each of these fates, to be replayed.
  std::optional<std::uint64_t> first_lost, first_step_limit;
  double transport_seconds = 0;
};

}  // namespace aktis
