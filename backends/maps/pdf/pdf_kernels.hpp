// The implementation of SignalHistograms, for any Kokkos execution space.
#pragma once

#include "backends/device/buffers.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/maps/pdf/pdfs.hpp"

namespace aktis {

/// The atomics seldom contend, since a channel has at most one signal in an event.
struct CountSignals {
  Signals signals;
  PdfSettings settings;
  std::uint64_t *hits, *time, *charge;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::size_t channel = signals.channel.data[i];
    const auto count = [&](std::uint64_t* table, const Binning& binning, double value) {
      const std::uint32_t bin = binning.bin(value);
      if (bin == binning.bins) return;
      Kokkos::atomic_fetch_add(&table[channel * binning.bins + bin], std::uint64_t{1});
    };
    Kokkos::atomic_fetch_add(&hits[channel], std::uint64_t{1});
    count(time, settings.time, signals.time.data[i]);
    count(charge, settings.charge, signals.charge.data[i]);
  }
};

template <class Space>
class KokkosHistograms final : public SignalHistograms {
 public:
  KokkosHistograms(const PdfSettings& settings, std::size_t channels)
      : settings_(settings),
        first_time_(channels),
        first_charge_(first_time_ + channels * settings.time.bins),
        size_(first_charge_ + channels * settings.charge.bins) {
    counts_.reserve(size_);
    counts_.zero(space_, size_);
  }

  void add(const Signals& signals) override {
    std::uint64_t* counts = counts_.data();
    Kokkos::parallel_for(
        "aktis::count signals", range_policy(space_, signals.channel.size),
        CountSignals{signals, settings_, counts, counts + first_time_, counts + first_charge_});
    space_.fence();
  }

  ChannelPdfs counts() override {
    const std::uint64_t* all = counts_.download(space_, size_).data;
    return {settings_,
            0,
            {all, all + first_time_},
            {all + first_time_, all + first_charge_},
            {all + first_charge_, all + size_}};
  }

 private:
  Space space_;
  PdfSettings settings_;
  std::size_t first_time_, first_charge_, size_;
  Buffer<std::uint64_t, Space> counts_{"pdf counts"};
};

}  // namespace aktis
