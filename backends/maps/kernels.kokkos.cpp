// The Kokkos code of maps and PDFs, in one file since each such file is slow to compile.
#include "backends/maps/make/cell_kernels.hpp"
#include "backends/maps/make/voxel_source_kernels.hpp"
#include "backends/maps/pdf/pdfs.hpp"

namespace aktis {

std::unique_ptr<VoxelSource> make_voxel_source(const DeviceScene& device, const MapSettings& map,
                                               const Subdivision& subdivision) {
  return with_space(device.backend, [&](auto space) -> std::unique_ptr<VoxelSource> {
    return std::make_unique<KokkosVoxelSource<decltype(space)>>(device, map, subdivision);
  });
}

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<CellTally> {
    return std::make_unique<KokkosCellTally<decltype(space)>>(keys, time);
  });
}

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

void count_signals(const std::string& backend, const Signals& signals, const PdfSettings& settings,
                   std::uint64_t* hits, std::uint64_t* time, std::uint64_t* charge) {
  with_space(backend, [&](auto space) {
    Kokkos::parallel_for("aktis::count signals", range_policy(space, signals.channel.size),
                         CountSignals{signals, settings, hits, time, charge});
    space.fence();
  });
}

}  // namespace aktis
