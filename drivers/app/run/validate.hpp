// Compares a backend with Serial, photon by photon and bit by bit.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/transport/simulation.hpp"
#include "drivers/app/loaded_detector.hpp"

namespace aktis::app {

struct FieldDifference {
  std::string field;
  std::string value, reference;  ///< with enough digits to tell them apart
};

struct Difference {
  std::uint64_t photon = 0;  ///< its index in the run
  /// The first step after which the tracks differ (0: at emission). Without it, the tracks agree
  /// and `fields` says what does not.
  std::optional<std::uint64_t> step;
  std::vector<FieldDifference> fields;
};

/// Has the meaning of Simulation::run, so that tests can stand in for a backend.
using Runner = std::function<Totals(std::uint64_t first, std::uint64_t count, const Keep& keep,
                                    const Simulation::Receiver& receive)>;

/// The first of the photons [first, first + count) whose states or hits differ. It holds the
/// results of all of them in memory.
std::optional<Difference> first_difference(const Runner& tested, const Runner& reference,
                                           std::uint64_t first, std::uint64_t count);

struct Validation {
  std::string backend, device;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;
  PhotonId differing_photon{};
  /// Set only if the run has a readout, and all its photons agree.
  std::optional<bool> equal_readout{};

  bool is_equal() const { return !difference && equal_readout.value_or(true); }
};

/// Serial runs with another batch size, so even a detector on Serial is tested for something.
Validation validate(LoadedDetector& detector, const Progress& progress, Warnings& warnings);

}  // namespace aktis::app
