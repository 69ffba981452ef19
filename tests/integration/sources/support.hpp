// Runs the sources of an Experiment, and returns the photons that they make.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {

struct Emitted : Result {
  std::vector<PhotonId> ids;
  std::vector<std::int32_t> hit_tracks;
  Samples by_event;  ///< the photon count of each event
};

/// Runs all photons through make_emitter on each of backends(), fails the running test if their
/// states differ in any bit, and returns Serial's. With `follow` false, it only counts the photons.
Emitted emitted(const Experiment& experiment, bool follow = true);

Source steps(std::vector<ParticleStep> rows, std::optional<std::uint64_t> events = {});

/// Passes if the numbers have this mean and variance.
testing::AssertionResult has_moments(const Samples& numbers, double mean, double variance);

/// The angle of a vector about z, in turns from 0 to 1.
double turn_of(const Vec3d& a);

}  // namespace aktis::test
