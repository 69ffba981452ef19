#include "core/physics/sensor/sensor_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/format.hpp"

namespace aktis {
namespace {

std::string solid_list(const std::set<std::string_view>& solids) {
  std::vector<std::string> names(solids.size());
  std::transform(solids.begin(), solids.end(), names.begin(), quote);
  return join({names.begin(), names.end()}, 10);
}

/// Returns each channel's index into the readout's sensors. A channel that no sensor names gets the
/// index after the last sensor's.
std::vector<std::uint32_t> match_sensors(const Readout& readout,
                                         const std::vector<std::string_view>& names,
                                         Warnings& warnings) {
  std::set<std::string_view> ideal(names.begin(), names.end());
  std::map<std::string_view, std::uint32_t> indices;
  for (const Sensor& sensor : readout.sensors) {
    if (ideal.erase(sensor.solid) == 0) {
      const std::set<std::string_view> all(names.begin(), names.end());
      throw InputError(sensor.where, "no solid of this name can detect; " +
                                         (all.empty() ? "the detector has no channels"
                                                      : "those that can are " + solid_list(all)));
    }
    indices.emplace(sensor.solid, static_cast<std::uint32_t>(indices.size()));
  }
  if (!indices.empty() && !ideal.empty()) {
    warnings.push_back({"sensor-missing", readout.where,
                        fmt::format("no sensor is given for {}, whose channels are read as ideal "
                                    "ones. Give each an entry; {{}} is ideal.",
                                    solid_list(ideal))});
  }
  for (const std::string_view name : ideal) indices[name] = readout.sensors.size();
  std::vector<std::uint32_t> sensors;
  sensors.reserve(names.size());
  for (const std::string_view name : names) sensors.push_back(indices.at(name));
  return sensors;
}

/// Chooses the quantum so that the largest charge has 24 bits, and a float holds any charge
/// exactly.
Discriminator discriminator_of(const Sensor& sensor) {
  constexpr double widest_gaussian = 7;  // in standard deviations, from 32 random bits
  const Distribution& charge = sensor.charge;
  const double largest = charge.points.empty()
                             ? std::abs(charge.mean) + widest_gaussian * charge.stddev
                             : std::max(-charge.points.front(), charge.points.back());
  int exponent = 0;
  std::frexp(largest, &exponent);
  const double quantum = std::ldexp(1.0, std::max(exponent - 24, -126));
  const double threshold = sensor.threshold ? std::rint(*sensor.threshold / quantum) : -0x1p63;
  return {quantum, static_cast<std::int64_t>(std::clamp(threshold, -0x1p63, 0x1.fp62))};
}

}  // namespace

SensorTables::SensorTables(const Readout& readout,
                           const std::vector<std::string_view>& channel_names, Warnings& warnings)
    : sensors_(readout.sensors),
      sensor_of_channel_(match_sensors(readout, channel_names, warnings)),
      dark_start_(readout.dark_start),
      dark_duration_(readout.dark_end - readout.dark_start) {
  sensors_.emplace_back();
  for (const Sensor& sensor : sensors_) {
    records_.push_back({static_cast<float>(sensor.efficiency), add(sensor.transit_time),
                        add(sensor.charge), discriminator_of(sensor)});
  }
  add_dark_counts(readout);
}

DistributionRecord SensorTables::add(const Distribution& distribution) {
  const std::vector<double>&x = distribution.points, &density = distribution.density;
  const auto area = [&](std::size_t i) {
    return (x[i] - x[i - 1]) * (density[i] + density[i - 1]);
  };
  double total = 0, below = 0;
  for (std::size_t i = 1; i < x.size(); ++i) total += area(i);
  const auto first = static_cast<std::uint32_t>(bins_.size());
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (area(i) == 0) continue;
    below += area(i);
    bins_.push_back({x[i - 1], x[i] - x[i - 1], static_cast<float>(below / total),
                     static_cast<float>(density[i - 1] / (density[i - 1] + density[i]))});
  }
  return {distribution.mean, distribution.stddev, first,
          static_cast<std::uint32_t>(bins_.size()) - first};
}

void SensorTables::add_dark_counts(const Readout& readout) {
  std::vector<std::vector<std::uint32_t>> channels_of(sensors_.size());
  for (std::uint32_t channel = 0; channel < channels(); ++channel) {
    channels_of[sensor_of_channel_[channel]].push_back(channel);
  }
  double total = 0;
  for (std::uint32_t sensor = 0; sensor < sensors_.size(); ++sensor) {
    const std::vector<std::uint32_t>& own = channels_of[sensor];
    const double mean = readout.dark_counts(sensors_[sensor]) * static_cast<double>(own.size());
    if (mean == 0) continue;
    total += mean;
    if (total > limits::dark_counts) {
      throw InputError(sensors_[sensor].where,
                       "an event would have more than 10^7 dark counts; dark_rate is in Hz, and "
                       "dark_window in ns");
    }
    const auto slices = static_cast<std::uint32_t>(mean / DarkRecord::largest_mean) + 1;
    darks_.push_back({sensor, slices + (darks_.empty() ? 0 : darks_.back().end_slice),
                      static_cast<std::uint32_t>(dark_channels_.size()),
                      static_cast<std::uint32_t>(own.size()), mean / slices});
    dark_channels_.insert(dark_channels_.end(), own.begin(), own.end());
  }
}

}  // namespace aktis
