// What the benchmark runs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace aktis::perf {

struct Workload {
  std::string name;
  std::function<Config(Warnings&)> read;  ///< counts as set-up
};

/// The scenes of perf/scenes.
std::vector<Workload> standard_scenes();

/// The standard scene of this name, or else the config at this path.
Workload named_workload(const std::string& name);

/// Blocks of touching crystals from 10^3 solids up, and glass rings from 10^4 triangles up, each
/// in `sizes` steps of a factor of ten.
std::vector<Workload> growing_scenes(int sizes);

}  // namespace aktis::perf
