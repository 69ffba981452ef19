// What the tests of media and surfaces share.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/audited_scene.hpp"
#include "tests/support/warnings.hpp"

namespace aktis::test {

using Numbers = std::vector<std::uint32_t>;

inline constexpr Keep keep_tracks{false, true, true};
inline const Transform turned = at({30, -20, 10}, rotation_about({1, 2, 3}, 40));
inline const Transform far_away = at({6e4, -7e4, 4e4}, rotation_about({3, -1, 2}, 70));

/// The media of one photon's steps along a line, where all indices are equal.
inline Numbers media_along(Experiment experiment, const Vec3d& from, const Vec3d& direction) {
  experiment.sources = {beam(1, from, direction)};
  const Result result = experiment.run(keep_tracks);
  EXPECT_EQ(result.count(Process::escaped), 1);
  Numbers media;
  for (std::size_t i = 0; i + 1 < result.points.size(); ++i) {
    media.push_back(result.points[i].material);
  }
  return media;
}

/// A world of material 0, and `count` more, all of index 1.
inline Experiment with_media(int count) {
  Experiment experiment;
  for (int i = 0; i < count; ++i) experiment.add(clear(1));
  return experiment;
}

}  // namespace aktis::test
