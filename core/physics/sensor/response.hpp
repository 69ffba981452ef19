// What a sensor makes of a hit, and of darkness.
#pragma once

#include <cstdint>

#include "core/math/poisson.hpp"
#include "core/physics/sensor/signal_sum.hpp"

namespace aktis {

/// A stretch of a tabulated density.
struct SpreadBin {
  double start = 0, width = 0;
  float below_end = 0;  ///< the probability up to its end; 1 for the last
  float slope = 0;      ///< as linear_density takes it
};

struct SpreadRecord {
  double mean = 0, stddev = 0;
  std::uint32_t first_bin = 0, bins = 0;  ///< none for a Gaussian
};

struct SensorRecord {
  float efficiency = 1;
  SpreadRecord transit_time, charge;
  Discriminator discriminator;
};

/// An event's dark counts on one kind of sensor are cut into slices of a small mean, each of which
/// is drawn by one thread and falls anywhere in the window, on any of those channels.
struct DarkRecord {
  static constexpr double largest_mean = 4;

  std::uint32_t sensor = 0;
  std::uint32_t end_slice = 0;                    ///< with those of the earlier records
  std::uint32_t first_channel = 0, channels = 0;  ///< in SensorView::dark_channels
  double mean = 0;                                ///< of a slice
};

/// The first index in [0, size) for which `reached` holds, as it does for all later ones; or size.
template <class Predicate>
AKTIS_FUNCTION std::uint32_t first_where(std::uint32_t size, const Predicate& reached) {
  std::uint32_t low = 0;
  while (low < size) {
    const std::uint32_t middle = low + (size - low) / 2;
    if (reached(middle)) {
      size = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

struct Avalanche {
  std::uint32_t channel = 0;
  double time = 0;
  float charge = 0;  ///< a whole number of quanta
};

struct SensorView {
  /// They change Philox's key, so that no draw here is one of a photon's history.
  static constexpr std::uint64_t hit_stream = 0x6869747320696e21, dark_stream = 0x6461726b20696e21;

  const SensorRecord* sensors = nullptr;
  const std::uint32_t* sensor_of_channel = nullptr;
  const SpreadBin* bins = nullptr;
  const DarkRecord* darks = nullptr;
  const std::uint32_t* dark_channels = nullptr;
  std::uint32_t dark_records = 0, dark_slices = 0;
  double dark_start = 0, dark_duration = 0;
  std::uint64_t seed = 0;

  AKTIS_FUNCTION const SensorRecord& sensor(std::uint32_t channel) const {
    return sensors[sensor_of_channel[channel]];
  }

  AKTIS_FUNCTION bool collects(const PhotonId& id, std::uint32_t secondary,
                               std::uint32_t channel) const {
    const float efficiency = sensor(channel).efficiency;
    return efficiency == 1 || draw_uniforms(seed ^ hit_stream, id, secondary, 0).d < efficiency;
  }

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
  /// In [0, 1), from 53 bits.
  AKTIS_FUNCTION static double fraction(std::uint32_t high, std::uint32_t low) {
    return static_cast<double>((std::uint64_t{high} << 32U | low) >> 11U) * 0x1p-53;
  }

  AKTIS_FUNCTION const DarkRecord& dark_record(std::uint32_t slice) const {
    return darks[first_where(dark_records,
                             [&](std::uint32_t i) { return slice < darks[i].end_slice; })];
  }

  AKTIS_FUNCTION double draw(const SpreadRecord& spread, const Uniforms& u) const {
    if (spread.bins == 0) {
      return std::fma(static_cast<double>(gaussian(u.open, u.a)), spread.stddev, spread.mean);
    }
    const SpreadBin* table = bins + spread.first_bin;
    const SpreadBin& bin =
        table[first_where(spread.bins, [&](std::uint32_t i) { return u.a < table[i].below_end; })];
    return std::fma(static_cast<double>(linear_density(bin.slope, u.b)), bin.width, bin.start);
  }

  AKTIS_FUNCTION float charge(const SensorRecord& record, const Uniforms& u) const {
    const double quantum = record.discriminator.quantum;
    return static_cast<float>(std::rint(draw(record.charge, u) / quantum) * quantum);
  }
};

}  // namespace aktis
