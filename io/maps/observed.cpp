#include "io/maps/observed.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/description.hpp"
#include "core/readout.hpp"
#include "io/files/text.hpp"
#include "io/output/hdf5_reader.hpp"

namespace aktis {
namespace {

/// As doubles, so that HDF5 clips and rounds nothing unseen.
std::vector<double> read_column(const hdf5::Reader& file, const std::string& name, double lower,
                                double upper, bool whole) {
  const std::string path = "signals/" + name;
  std::vector<double> values = file.column<double>(path);
  if (values.size() != file.rows("signals/event")) {
    file.fail("/" + path + " and /signals/event differ in length");
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (value >= lower && value <= upper && (!whole || value == std::floor(value))) continue;
    file.fail("/" + path + ", row " + std::to_string(row) + ": expected a " +
              (whole ? "whole " : "") + "number from " + text::show(lower) + " to " +
              text::show(upper) + ", found " + text::show(value));
  }
  return values;
}

}  // namespace

Observed read_observed(const std::filesystem::path& path, std::uint32_t channels) {
  const hdf5::Reader file(path);
  if (!file.has("signals")) {
    file.fail(R"(it has no /signals; `aktis run` writes them for a config with a "readout")");
  }
  if (const auto units = file.text_attribute("units", "signals/time"); units && *units != "ns") {
    file.fail("/signals/time is in " + text::excerpt(*units) + "; convert it to ns");
  }
  const auto event = read_column(file, "event", 0, limits::events, true);
  const auto channel = read_column(file, "channel", 0, channels - 1.0, true);
  const auto time = read_column(file, "time", -100 * limits::time, 100 * limits::time, false);
  const auto charge = read_column(file, "charge", -limits::charge, limits::charge, false);

  std::vector<std::size_t> order(event.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(event[a], channel[a], a) < std::tie(event[b], channel[b], b);
  });
  Observed observed{{}, file.count_attribute("seed")};
  for (const std::size_t row : order) {
    const auto number = static_cast<std::uint32_t>(event[row]);
    const Observation signal{static_cast<std::uint32_t>(channel[row]), time[row], charge[row]};
    if (observed.events.empty() || observed.events.back().event != number) {
      observed.events.push_back({number, {}});
    } else if (observed.events.back().signals.back().channel == signal.channel) {
      file.fail("/signals, row " + std::to_string(row) + ": event " + std::to_string(number) +
                " has a second signal on channel " + std::to_string(signal.channel));
    }
    observed.events.back().signals.push_back(signal);
  }
  return observed;
}

}  // namespace aktis
