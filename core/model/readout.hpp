// Sensors and their electronics: the checked description, and the results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/results.hpp"

namespace aktis {

namespace limits {
inline constexpr double charge = 1e30;      ///< in magnitude
inline constexpr double dark_counts = 1e7;  ///< expected in one event
}  // namespace limits

/// A distribution of transit times or charges: a Gaussian, which may have no width, or a table.
struct Distribution {
  double mean = 0, stddev = 0;  ///< the table's own moments, if there is one
  /// A density, linear between strictly ascending points: not negative, with a positive integral.
  std::vector<double> points{}, density{};
};

/// The default is an ideal sensor.
struct Sensor {
  std::string solid;  ///< the name of the solids that it applies to
  std::string where;
  double efficiency = 1;  ///< the probability that a hit makes a photoelectron
  Distribution transit_time;
  Distribution charge{1};
  std::optional<double> threshold;  ///< on a channel's charge in an event
  double dark_rate = 0;             ///< of each channel, in Hz
};

struct Readout {
  std::string where;
  std::vector<Sensor> sensors;
  double dark_start = 0, dark_end = 0;  ///< the window of dark counts in each event, in ns

  /// The expected number of dark counts in one channel and one event.
  double dark_counts(const Sensor& sensor) const {
    return sensor.dark_rate * 1e-9 * (dark_end - dark_start);
  }
};

inline constexpr std::uint32_t dark_flag = 1U << 31U;
inline constexpr std::uint64_t no_photon = ~std::uint64_t{0};

/// Which rows of the readout are kept, beyond the totals.
struct ReadoutKeep {
  bool photoelectrons = false;
  bool signals = false;
};

struct ReadoutTotals {
  std::uint64_t photoelectrons = 0;  ///< dark counts included
  std::uint64_t dark_counts = 0;
  std::uint64_t signals = 0;
  std::uint64_t digest = 0;

  void add(const ReadoutTotals& other) {
    photoelectrons += other.photoelectrons;
    dark_counts += other.dark_counts;
    signals += other.signals;
    digest += other.digest;
  }
};

}  // namespace aktis
