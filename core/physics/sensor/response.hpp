// The response of a sensor: the photoelectron that a hit makes, and dark counts.
#pragma once

#include <cstdint>

#include "core/base/search.hpp"
#include "core/math/poisson.hpp"
#include "core/physics/sensor/signal_sum.hpp"

namespace aktis {

/// An interval of a tabulated density, over which it is linear.
struct DistributionBin {
  double start = 0, width = 0;
  float cumulative = 0;  ///< the cumulative probability at its end; 1 for the last bin
  float slope = 0;       ///< as linear_density takes it
};

struct DistributionRecord {
  double mean = 0, stddev = 0;
  std::uint32_t first_bin = 0, bins = 0;  ///< a Gaussian has no bins
};

struct SensorRecord {
  float efficiency = 1;
  DistributionRecord transit_time, charge;
  Discriminator discriminator;
};

/// The dark counts of one kind of sensor. An event's count is the sum of several Poisson numbers
/// with a small mean, the slices, so that threads can draw them in parallel. Each dark count is
/// uniform over the window and over the sensor's channels.
struct DarkRecord {
  static constexpr double largest_mean = 4;

  std::uint32_t sensor = 0;
  std::uint32_t end_slice = 0;  ///< cumulative, over this record and those before it
  std::uint32_t first_channel = 0, channels = 0;  ///< in SensorView::dark_channels
  double mean = 0;                                ///< of a slice
};

struct Avalanche {
  std::uint32_t channel = 0;
  double time = 0;
  float charge = 0;  ///< a whole number of quanta
};

struct SensorView {
  /// XORed into the seed, so that the readout shares no random numbers with photon histories.
  static constexpr std::uint64_t hit_stream = 0x6869747320696e21, dark_stream = 0x6461726b20696e21;

  const SensorRecord* sensors = nullptr;
  const std::uint32_t* sensor_of_channel = nullptr;
  const DistributionBin* bins = nullptr;
  const DarkRecord* darks = nullptr;
  const std::uint32_t* dark_channels = nullptr;
  std::uint32_t dark_records = 0, dark_slices = 0;
  double dark_start = 0, dark_duration = 0;
  std::uint64_t seed = 0;

  AKTIS_FUNCTION const SensorRecord& sensor(std::uint32_t channel) const {
    return sensors[sensor_of_channel[channel]];
  }

  /// Whether a hit makes a photoelectron.
  AKTIS_FUNCTION bool collects(const PhotonId& id, std::uint32_t secondary,
                               std::uint32_t channel) const {
    const float efficiency = sensor(channel).efficiency;
    return efficiency == 1 || draw_uniforms(seed ^ hit_stream, id, secondary, 0).d < efficiency;
  }

  /// Draws the time and the charge of a collected hit's photoelectron.
  AKTIS_FUNCTION Avalanche amplify(const PhotonId& id, std::uint32_t secondary,
                                   std::uint32_t channel, double time) const {
    const SensorRecord& record = sensor(channel);
    const Uniforms delay = draw_uniforms(seed ^ hit_stream, id, secondary, 0);
    const Uniforms gain = draw_uniforms(seed ^ hit_stream, id, secondary, 1);
    return {channel, time + draw(record.transit_time, delay), charge(record, gain)};
  }

  AKTIS_FUNCTION std::uint32_t dark_counts(std::uint32_t event, std::uint32_t slice) const {
    const auto draws = [&](std::uint32_t i) {
      return uniforms(philox({slice, event, i, 0}, seed ^ dark_stream));
    };
    return static_cast<std::uint32_t>(poisson_number(dark_record(slice).mean, draws));
  }

  AKTIS_FUNCTION Avalanche dark_count(std::uint32_t event, std::uint32_t slice,
                                      std::uint32_t index) const {
    const DarkRecord& record = dark_record(slice);
    const PhiloxWords place = philox({slice, event, index, 1}, seed ^ dark_stream);
    const PhiloxWords gain = philox({slice, event, index, 2}, seed ^ dark_stream);
    const auto pick = static_cast<std::uint32_t>(fraction(place.c, place.d) * record.channels);
    return {dark_channels[record.first_channel + min(pick, record.channels - 1)],
            std::fma(fraction(place.a, place.b), dark_duration, dark_start),
            charge(sensors[record.sensor], uniforms(gain))};
  }

 private:
  /// A uniform number in [0, 1) with 53 random bits.
  AKTIS_FUNCTION static double fraction(std::uint32_t high, std::uint32_t low) {
    return static_cast<double>((std::uint64_t{high} << 32U | low) >> 11U) * 0x1p-53;
  }

  AKTIS_FUNCTION const DarkRecord& dark_record(std::uint32_t slice) const {
    AKTIS_EXPECT(slice < dark_slices);
    return darks[partition_index(0U, dark_records,
                                 [&](std::uint32_t i) { return darks[i].end_slice <= slice; })];
  }

  AKTIS_FUNCTION double draw(const DistributionRecord& distribution, const Uniforms& u) const {
    if (distribution.bins == 0) {
      return std::fma(static_cast<double>(gaussian(u.open, u.a)), distribution.stddev,
                      distribution.mean);
    }
    const DistributionBin* table = bins + distribution.first_bin;
    const DistributionBin& bin = table[partition_index(
        0U, distribution.bins, [&](std::uint32_t i) { return table[i].cumulative <= u.a; })];
    return std::fma(static_cast<double>(linear_density(bin.slope, u.b)), bin.width, bin.start);
  }

  AKTIS_FUNCTION float charge(const SensorRecord& record, const Uniforms& u) const {
    const double quantum = record.discriminator.quantum;
    return static_cast<float>(std::rint(draw(record.charge, u) / quantum) * quantum);
  }
};

}  // namespace aktis
