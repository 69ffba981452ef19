// What a simulation returns: batches of rows, and totals over the whole run.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/math/random.hpp"
#include "core/model/columns.hpp"

namespace aktis {

/// Which rows a run keeps, besides its totals.
struct Keep {
  bool hits = false;
  bool states = false;  ///< each primary photon's initial and final state
  bool tracks = false;  ///< the state after each step; implies `states`
};

/// The results of the consecutive photons [first, first + count) of a run. What was not kept is
/// empty. Secondaries have hits, but no states or tracks.
struct Batch {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Hits hits;
  Column<PhotonId> ids;  ///< the photon of each row of `initial` and `final`
  Column<PhotonState> initial, final;
  /// The tracks, one after another. Each has final.steps + 1 points, from the photon's initial
  /// state to its final one.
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
  /// Derived from `sums`, and 0 without hits: the sums of the hits' weights and of their squares,
  /// and the weighted moments of time and wavelength.
  double weight = 0, weight_squared = 0;
  double time_mean = 0, time_stddev = 0, wavelength_mean = 0;
  std::uint64_t digest = 0;
  /// The index of the first photon with each of these fates, so that the user can trace it.
  std::optional<std::uint64_t> first_lost, first_step_limit;
  double transport_seconds = 0;
};

}  // namespace aktis
