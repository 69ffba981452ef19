#include "backends/transport/scoring/robust_scorer.hpp"

#include <gtest/gtest.h>

#include "tests/support/hierarchy_experiment.hpp"

namespace aktis::test {
namespace {

// The beam enters and leaves a cube through two edges, and then crosses the faces of another.
TEST(RobustScorer, CountsBothWaysThroughADaughterForTheDaughter) {
  HierarchyExperiment e(Box{{100, 100, 200}});
  e.add_volume(0, Box{{5, 5, 5}}, {});
  e.add_volume(0, Box{{5, 5, 5}}, at({1, 20, 21}));
  e.sources = {beam(10, {1, -20, -20}, {0, 1, 1})};
  Warnings warnings;
  const Scene scene = e.scene(warnings);
  for (const std::string& backend : backends()) {
    Simulation simulation(backend, scene, e.sources, e.settings, warnings);
    RobustScorer scorer(backend, scene);
    simulation.attach(scorer);
    EXPECT_EQ(simulation.run().steps, 50U);
    EXPECT_EQ(scorer.by_volume(), (std::vector<std::uint64_t>{0, 0, 20, 0}));
  }
}

}  // namespace
}  // namespace aktis::test
