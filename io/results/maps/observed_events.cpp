#include "io/results/maps/observed_events.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/model/readout.hpp"
#include "core/model/run_settings.hpp"
#include "io/hdf5/reader.hpp"
#include "io/sources/column_file.hpp"
#include "io/tables/header/header.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {

std::vector<ObservedEvent> observed_events(const std::string& name, const SignalColumns& signals,
                                           std::uint32_t channels) {
  const std::vector<double>& event = signals.event;
  const std::vector<double>& channel = signals.channel;
  const std::size_t rows = event.size();
  const auto check = [&](const std::string& path, const std::vector<double>& values, double lower,
                         double upper, bool whole) {
    if (values.size() != rows)
      throw InputError(name, path + " and /signals/event differ in length");
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = values[row];
      if (value >= lower && value <= upper && (!whole || value == std::floor(value))) continue;
      fail_at(name, "{}, row {}: expected a {}number from {:g} to {:g}, found {:g}", path, row,
              whole ? "whole " : "", lower, upper, value);
    }
  };
  check("/signals/event", event, 0, limits::events, true);
  check("/signals/channel", channel, 0, channels - 1.0, true);
  check("/signals/time", signals.time, -100 * limits::time, 100 * limits::time, false);
  check("/signals/charge", signals.charge, -limits::charge, limits::charge, false);

  std::vector<std::size_t> order(rows);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(event[a], channel[a], a) < std::tie(event[b], channel[b], b);
  });
  std::vector<ObservedEvent> events;
  for (const std::size_t row : order) {
    if (signals.charge[row] == 0) continue;  // a silent channel
    const auto number = static_cast<std::uint32_t>(event[row]);
    const Observation signal{static_cast<std::uint32_t>(channel[row]), signals.time[row],
                             signals.charge[row]};
    if (events.empty() || events.back().event != number) {
      events.push_back({number, {}});
    } else if (events.back().signals.back().channel == signal.channel) {
      fail_at(name, "/signals, row {}: event {} has a second signal on channel {}", row, number,
              signal.channel);
    }
    events.back().signals.push_back(signal);
  }
  return events;
}

ObservedEvents read_observed(const std::filesystem::path& path, std::uint32_t channels) {
  const hdf5::Reader file(path);
  if (!file.has("signals")) {
    file.fail(R"(it has no /signals; `aktis run` writes them for a config with a "readout")");
  }
  const std::unique_ptr<ColumnFile> table = hdf5_columns(path, "signals");
  const Header& header = *table->header;
  const auto index = [&](const std::string& key) {
    if (const auto found = header.column_named(key)) return *found;
    file.fail("it has no dataset signals/" + key);
  };
  // As doubles, so that HDF5 clips and rounds nothing unseen.
  const auto column = [&](const std::string& key) {
    return table->read(index(key), 1, 0, table->rows);
  };
  SignalColumns signals{column("event"), column("channel"), column("time"), column("charge")};
  const ColumnRole role{"/signals/time",
                        units::ns,
                        {Dimension::time},
                        {Topic::time},
                        R"(convert it to ns, and say so in its attribute "units")"};
  if (const auto stated = header.unit(index("time"), role)) {
    for (double& time : signals.time) time = stated->unit.convert(time);
  }
  return {observed_events(file.name(), signals, channels), file.count_attribute("seed")};
}

}  // namespace aktis
