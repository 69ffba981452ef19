// The result of a comparison, as JSON and as text.
#pragma once

#include <algorithm>
#include <string>

#include "core/base/error.hpp"
#include "drivers/geant4/compare/comparison.hpp"

namespace aktis::compare {

struct Speed {
  std::uint64_t photons = 0;
  double seconds = 0;

  double rate() const { return static_cast<double>(photons) / std::max(seconds, 1e-9); }
};

struct Report {
  std::string geant4_version, backend;
  Speed geant4, aktis;
  Comparison comparison;
  Warnings warnings;
};

std::string report_json(const Report& report);

/// The text leaves out the warnings, which belong on standard error.
std::string report_text(const Report& report);

}  // namespace aktis::compare
