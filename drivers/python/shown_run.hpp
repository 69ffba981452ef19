// Pictures read a run from its file. This writes as much of one as they need.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/math/vec.hpp"

namespace aktis::python {

/// Columns go by their paths in a run's file.
struct ShownRun {
  std::string summary;  ///< JSON
  std::vector<Vec3d> channel_positions;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<Vec3d>> points;
};

void write_shown_run(const std::filesystem::path& file, const ShownRun& run);

}  // namespace aktis::python
