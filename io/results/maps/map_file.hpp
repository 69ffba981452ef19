// The HDF5 file of a light map, and the dense array that liquid-argon software reads.
// docs/reference/maps.md describes both.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/model/light_map.hpp"
#include "io/hdf5/reader.hpp"
#include "io/results/maps/sparse_writer.hpp"

namespace aktis {

/// The format number that the files of maps, predictions, PDFs and fits share.
inline constexpr std::uint64_t map_files_format = 1;

/// The attributes and texts that each of those files has.
struct MapFileHeader {
  std::string kind;  ///< the command that made it
  std::uint64_t seed = 0;
  std::string config, summary;  ///< JSON
  std::string provenance{};     ///< JSON; only maps have one, and those of Aktis 0.1 do not
  std::string failure{};        ///< why its results must not be used, if so
};

void write_map_header(hdf5::Writer& file, const MapFileHeader& header);
/// Empty if the file has none.
std::string read_provenance(const hdf5::Reader& file);
/// Writes the edges of the bins.
void write_binning(hdf5::Writer& file, const std::string& path, const Binning& binning,
                   const char* units);

/// Streams blocks of voxels to disk, in memory that does not grow with the map.
class MapWriter {
 public:
  /// `file` must outlive it.
  MapWriter(hdf5::Writer& file, const MapLayout& layout);

  void append(const MapRows& rows);
  void close();

 private:
  hdf5::ColumnWriter photons_, error_;
  SparseWriter<float> visibility_;
  std::optional<SparseWriter<float>> times_;
};

/// Each fault of the file is an InputError.
class MapReader {
 public:
  explicit MapReader(const std::filesystem::path& path);
  /// For a chunk of a map other than the first, which need not hold the channels.
  MapReader(const std::filesystem::path& path, MapLayout layout)
      : file_(path), layout_(std::move(layout)) {}

  const hdf5::Reader& file() const { return file_; }
  const MapLayout& layout() const { return layout_; }
  MapFileHeader header() const;
  /// The number of voxels in this file, which may be a shard.
  std::uint64_t voxels() const { return file_.rows("voxels/photons"); }
  /// Refuses a shard.
  void require_whole() const;

  enum class Times { skip, read };
  /// `first` counts from the first voxel in this file.
  MapRows rows(std::uint64_t first, std::size_t count, Times times) const;
  LightMap whole(Times times) const;

  /// Calls `visit(rows)` for all voxels in order, a few megabytes at a time.
  template <class Visit>
  void for_each_block(Times times, const Visit& visit) const {
    const std::uint64_t all = voxels(), step = block_size();
    for (std::uint64_t first = 0; first < all; first += step) {
      visit(rows(first, std::min(step, all - first), times));
    }
  }

 private:
  std::uint64_t block_size() const;
  SparseRows<float> sparse(const std::string& group, std::uint64_t first, std::size_t count,
                           std::uint32_t columns, std::uint64_t& first_entry) const;

  hdf5::Reader file_;
  MapLayout layout_;
};

/// Writes `vis`, by voxel and channel with x fastest, and the grid as `numvox`, `min` and `max` in
/// cm. The dense array is never in memory.
void write_dense_map(hdf5::Writer& file, const LightMap& map);

}  // namespace aktis
