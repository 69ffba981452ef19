// Light maps and channel PDFs: their settings, as checked input, and their results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/math/voxel_grid.hpp"
#include "core/model/source.hpp"

namespace aktis {

namespace limits {
inline constexpr std::uint64_t voxels = 0x7fffffffULL;
inline constexpr std::uint64_t photons_per_voxel = 10'000'000'000ULL;
inline constexpr std::uint32_t bins = 4000;
}  // namespace limits

struct MapSettings {
  std::string where;
  VoxelGrid grid;
  std::uint64_t photons = 1;  ///< in each voxel; an upper limit if `precision` is set
  EmissionSpectrum wavelength;
  std::optional<std::uint32_t> medium;  ///< photons start only in this material
  /// A voxel stops once the relative error of its visibility, over all channels, is this or less.
  std::optional<double> precision;
  Binning time;
};

/// A matrix in compressed sparse row (CSR) form, with ascending indices in each row.
template <class T>
struct SparseRows {
  std::vector<std::uint64_t> indptr{0};
  std::vector<std::uint32_t> indices;
  std::vector<T> data;

  std::size_t rows() const { return indptr.size() - 1; }

  void add(std::uint32_t index, T value) {
    indices.push_back(index);
    data.push_back(value);
  }
  void end_row() { indptr.push_back(indices.size()); }
};

/// Consecutive voxels of a map.
struct MapRows {
  std::vector<std::uint64_t> photons;  ///< emitted in each voxel
  SparseRows<float> visibility;        ///< by voxel and channel
  std::vector<float> error;            ///< for each entry of `visibility`
  /// For each entry of `visibility`, the fraction of its light in each time bin, if there are bins.
  SparseRows<float> times;
};

struct MapLayout {
  VoxelGrid grid;
  Binning time;
  double speed = 0;  ///< mm/ns, of the emitted light; it lets times be interpolated
  std::vector<Vec3d> channel_positions;

  std::uint32_t channels() const { return static_cast<std::uint32_t>(channel_positions.size()); }
};

struct LightMap {
  MapLayout layout;
  MapRows rows;
};

/// The histograms that `aktis pdf` fills.
struct PdfSettings {
  Binning time, charge;
};

struct MapSections {
  std::optional<MapSettings> map;
  std::optional<PdfSettings> pdf;
};

/// Histograms for each channel, which count the events in which it fired.
struct ChannelPdfs {
  PdfSettings settings;
  std::uint64_t events = 0;
  std::vector<std::uint64_t> hits;          ///< by channel
  std::vector<std::uint64_t> time, charge;  ///< by channel and bin
};

/// One channel's measured signal, as input to a fit.
struct Observation {
  std::uint32_t channel = 0;
  double time = 0, charge = 0;
};

struct ObservedEvent {
  std::uint32_t event = 0;
  std::vector<Observation> signals;  ///< at least one, by strictly ascending channel
};

}  // namespace aktis
