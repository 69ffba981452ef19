#include "backends/maps/make/cell_kernels.hpp"
#include "backends/maps/make/voxel_source_kernels.hpp"
#include "backends/maps/pdf/pdf_kernels.hpp"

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

std::unique_ptr<SignalHistograms> make_histograms(const std::string& backend,
                                                  const PdfSettings& settings,
                                                  std::uint32_t channels) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<SignalHistograms> {
    return std::make_unique<KokkosHistograms<decltype(space)>>(settings, channels);
  });
}

}  // namespace aktis
