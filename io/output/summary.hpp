// The summary of a run, for people and as JSON.
#pragma once

#include <cstdint>
#include <string>

#include "core/error.hpp"
#include "core/results.hpp"
#include "io/output/legend.hpp"

namespace aktis {

struct Summary {
  std::string backend;
  std::string device;
  std::uint64_t events = 0;
  Totals totals;
  SceneFigures geometry;
  double startup_seconds = 0;  ///< starting the device
  double setup_seconds = 0;    ///< reading the config, building the scene, copying it to the device
  double total_seconds = 0;
  Warnings warnings;
};

std::string summary_json(const Summary& summary, const Legend& legend);

/// It leaves out the warnings, which belong on standard error.
std::string summary_text(const Summary& summary, const Legend& legend);

}  // namespace aktis
