// The sensors of a readout, matched to channels by name and flattened into tables for kernels.
#pragma once

#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/readout.hpp"
#include "core/physics/sensor/response.hpp"

namespace aktis {

class SensorTables {
 public:
  /// `channel_names` has the name of each channel's solid.
  /// Throws InputError for a sensor that names no channel, or for too many dark counts. Channels
  /// that no sensor names are ideal, with a warning if others are named.
  SensorTables(const Readout& readout, const std::vector<std::string_view>& channel_names,
               Warnings& warnings);

  std::size_t channels() const { return sensor_of_channel_.size(); }
  const Sensor& sensor(std::uint32_t channel) const {
    return sensors_[sensor_of_channel_[channel]];
  }
  const Discriminator& discriminator(std::uint32_t channel) const {
    return records_[sensor_of_channel_[channel]].discriminator;
  }

  /// `place(label, values)` returns a pointer to a copy of the values.
  template <class Place>
  SensorView view(Place& place, std::uint64_t seed) const {
    return {place("sensors", records_),
            place("sensor of channel", sensor_of_channel_),
            place("sensor bins", bins_),
            place("dark counts", darks_),
            place("dark channels", dark_channels_),
            static_cast<std::uint32_t>(darks_.size()),
            darks_.empty() ? 0 : darks_.back().end_slice,
            dark_start_,
            dark_duration_,
            seed};
  }

 private:
  DistributionRecord add(const Distribution& distribution);
  void add_dark_counts(const Readout& readout);

  std::vector<Sensor> sensors_;  ///< the last one is the ideal sensor
  std::vector<SensorRecord> records_;
  std::vector<std::uint32_t> sensor_of_channel_;
  std::vector<DistributionBin> bins_;
  std::vector<DarkRecord> darks_;
  std::vector<std::uint32_t> dark_channels_;
  double dark_start_, dark_duration_;
};

}  // namespace aktis
