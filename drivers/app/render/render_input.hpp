// What a Studio draws, and how the commands come by it.
#pragma once

#include <functional>
#include <optional>

#include "drivers/cli/arguments.hpp"
#include "geometry/check/finding.hpp"
#include "io/config/config.hpp"
#include "io/results/run_reader.hpp"

namespace aktis::cli {

/// It owns nothing.
struct RenderInput {
  std::string name;  ///< of the config, for messages
  const Scene& scene;
  const std::vector<Source>& sources;
  const RunSettings& settings;
  const RunReader* run = nullptr;
  /// What `aktis check` finds.
  std::function<std::vector<Finding>()> check;
};

/// CONFIG and RUN, read. The detector may have open solids.
class RenderFiles {
 public:
  RenderFiles(const Arguments& arguments, Warnings& warnings);

  /// Good as long as this is.
  RenderInput input() const;
  const std::vector<std::filesystem::path>& inputs() const { return config_.inputs; }

 private:
  Arguments arguments_;
  Config config_;
  Scene scene_;
  std::optional<RunReader> run_;
};

}  // namespace aktis::cli
