// The results of the two programs side by side, with the significance of each difference.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "drivers/geant4/compare/fate_counts.hpp"

namespace aktis::compare {

struct Figure {
  std::string name;
  double geant4 = 0, aktis = 0;
  double sigmas = 0;  ///< positive where Aktis has more
};

struct Section {
  std::string key, title;
  std::vector<Figure> figures{};
};

struct Comparison {
  std::vector<Section> sections;
  /// Sigmas beyond which a difference is significant. It grows with the number of figures.
  double limit = 0;

  bool significant(const Figure& figure) const { return !(std::abs(figure.sigmas) <= limit); }
  std::size_t differences() const;
};

/// An upper bound on the probability that two programs which agree are reported to differ.
inline constexpr double false_alarm_rate = 1e-4;
/// With fewer hits in either program, the distributions of hits are not compared.
inline constexpr std::size_t fewest_hits = 30;

/// Both programs must have run photons. `first_emission` is the time of the earliest photon.
Comparison compare_fate_counts(const FateCounts& geant4, const FateCounts& aktis,
                               double first_emission);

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
  std::string failure;  ///< if Aktis lost too much light
};

std::string report_json(const Report& report);

/// The text leaves out the warnings, which belong on standard error.
std::string report_text(const Report& report);

}  // namespace aktis::compare
