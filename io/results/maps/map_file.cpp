#include "io/results/maps/map_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/results/version.hpp"

namespace aktis {
namespace {

template <class T>
std::vector<T> read_exactly(const hdf5::Reader& file, const std::string& path, std::size_t size) {
  if (file.rows(path) != size) file.fail(fmt::format("/{} must hold {} values", path, size));
  return file.column<T>(path);
}

Vec3d read_vector(const hdf5::Reader& file, const std::string& path) {
  const std::vector<double> values = read_exactly<double>(file, path, 3);
  return {values[0], values[1], values[2]};
}

VoxelGrid read_grid(const hdf5::Reader& file) {
  const auto counts = read_exactly<std::uint32_t>(file, "grid/voxels", 3);
  const VoxelGrid grid{read_vector(file, "grid/lower"),
                       read_vector(file, "grid/upper"),
                       {counts[0], counts[1], counts[2]}};
  const Vec3d size = grid.voxel_size();
  const double voxels = static_cast<double>(counts[0]) * counts[1] * counts[2];
  if (voxels > static_cast<double>(limits::voxels) || !std::isnormal(size.x * size.y * size.z) ||
      std::min({size.x, size.y, size.z}) <= 0) {
    file.fail("/grid does not describe a grid");
  }
  return grid;
}

void read_time_axis(const hdf5::Reader& file, MapLayout& layout) {
  const std::vector<double> edges = file.column<double>("time/edges");
  layout.speed = read_exactly<double>(file, "time/speed", 1)[0];
  if (edges.size() >= 2 && edges.size() <= limits::bins + 1) {
    layout.time = {edges.front(), edges.back(), static_cast<std::uint32_t>(edges.size() - 1)};
  }
  if (!std::isnormal(layout.time.width()) || layout.time.width() < 0 || !(layout.speed > 0)) {
    file.fail("/time/edges and /time/speed do not describe an axis of time");
  }
}

}  // namespace

void write_map_header(hdf5::Writer& file, const MapFileHeader& header) {
  file.add_attribute("kind", header.kind);
  file.add_attribute("format", map_files_format);
  file.add_attribute("program_version", program_version());
  file.add_attribute("seed", header.seed);
  if (!header.failure.empty()) file.add_attribute("failure", header.failure);
  file.add_text("config", header.config);
  file.add_text("summary", header.summary);
  if (!header.provenance.empty()) file.add_text("provenance", header.provenance);
}

std::string read_provenance(const hdf5::Reader& file) {
  return file.has("provenance") ? file.text("provenance") : "";
}

void write_binning(hdf5::Writer& file, const std::string& path, const Binning& binning,
                   const char* units) {
  std::vector<double> edges(binning.bins + 1, binning.upper);
  for (std::uint32_t i = 0; i < binning.bins; ++i) edges[i] = binning.lower + i * binning.width();
  file.add_column(path, edges, units);
}

MapWriter::MapWriter(hdf5::Writer& file, const MapLayout& layout)
    : photons_(file, "voxels/photons", hdf5::row_type<std::uint64_t>()),
      error_(file, "visibility/error", hdf5::row_type<float>()),
      visibility_(file, "visibility") {
  const auto& [lower, upper, counts] = layout.grid;
  file.add_column<double>("grid/lower", {lower.x, lower.y, lower.z}, "mm");
  file.add_column<double>("grid/upper", {upper.x, upper.y, upper.z}, "mm");
  file.add_column<std::uint32_t>("grid/voxels", {counts.x, counts.y, counts.z});
  if (layout.time.bins == 0) return;
  times_.emplace(file, "time");
  write_binning(file, "time/edges", layout.time, "ns");
  file.add_column<double>("time/speed", {layout.speed}, "mm/ns");
}

void MapWriter::append(const MapRows& rows) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // each new thread would print HDF5's own messages
  photons_.append(rows.photons);
  error_.append(rows.error);
  visibility_.append(rows.visibility);
  if (times_) times_->append(rows.times);
}

void MapWriter::close() {
  photons_.close();
  error_.close();
  visibility_.close();
  if (times_) times_->close();
}

MapReader::MapReader(const std::filesystem::path& path) : file_(path) {
  if (file_.text_attribute("kind") != "map") file_.fail("this is not a file from `aktis map`");
  const std::uint64_t format = file_.count_attribute("format").value_or(0);
  if (format != map_files_format) {
    file_.fail(fmt::format("this map has format {}, but this version of Aktis reads format {}",
                           format, map_files_format));
  }
  layout_.grid = read_grid(file_);
  if (file_.has("time")) read_time_axis(file_, layout_);
  layout_.channel_positions = file_.column<Vec3d>("channels/position");
}

MapFileHeader MapReader::header() const {
  return {"map",
          file_.count_attribute("seed").value_or(0),
          file_.text("config"),
          file_.text("summary"),
          read_provenance(file_),
          file_.text_attribute("failure").value_or("")};
}

void MapReader::require_whole() const {
  if (voxels() == layout_.grid.voxels()) return;
  file_.fail(fmt::format("it holds {} of the map's {} voxels; join all shards with `aktis merge`",
                         voxels(), layout_.grid.voxels()));
}

MapRows MapReader::rows(std::uint64_t first, std::size_t count, Times times) const {
  MapRows rows;
  std::uint64_t entry = 0, unused = 0;
  rows.photons = file_.column<std::uint64_t>("voxels/photons", first, count);
  rows.visibility = sparse("visibility", first, count, layout_.channels(), entry);
  const std::size_t entries = rows.visibility.data.size();
  rows.error = file_.column<float>("visibility/error", entry, entries);
  if (times == Times::read && layout_.time.bins > 0) {
    rows.times = sparse("time", entry, entries, layout_.time.bins, unused);
  }
  return rows;
}

LightMap MapReader::whole(Times times) const {
  require_whole();
  return {layout_, rows(0, voxels(), times)};
}

std::uint64_t MapReader::block_size() const {
  constexpr std::uint64_t entries_at_once = 1 << 20;
  const std::uint64_t entries =
      file_.rows("visibility/data") + (layout_.time.bins > 0 ? file_.rows("time/data") : 0);
  return entries_at_once / (entries / (voxels() + 1) + 1) + 1;
}

SparseRows<float> MapReader::sparse(const std::string& group, std::uint64_t first,
                                    std::size_t count, std::uint32_t columns,
                                    std::uint64_t& first_entry) const {
  SparseRows<float> rows;
  rows.indptr = file_.column<std::uint64_t>(group + "/indptr", first, count + 1);
  if (!std::is_sorted(rows.indptr.begin(), rows.indptr.end())) {
    file_.fail("/" + group + "/indptr does not ascend");
  }
  first_entry = rows.indptr.front();
  for (std::uint64_t& place : rows.indptr) place -= first_entry;
  rows.indices = file_.column<std::uint32_t>(group + "/indices", first_entry, rows.indptr.back());
  rows.data = file_.column<float>(group + "/data", first_entry, rows.indptr.back());
  for (std::size_t row = 0; row < count; ++row) {
    for (std::uint64_t i = rows.indptr[row]; i < rows.indptr[row + 1]; ++i) {
      const bool ascends = i == rows.indptr[row] || rows.indices[i - 1] < rows.indices[i];
      const bool in_range = rows.indices[i] < columns && rows.data[i] >= 0 && rows.data[i] < 1e30F;
      if (ascends && in_range) continue;
      file_.fail(fmt::format(
          "/{}, row {}: indices must ascend below {}, and data be finite and not negative", group,
          first + row, columns));
    }
  }
  return rows;
}

void write_dense_map(hdf5::Writer& file, const LightMap& map) {
  const VoxelGrid& grid = map.layout.grid;
  const auto& [lower, upper, counts] = grid;
  file.add_column<std::int32_t>(
      "numvox", {static_cast<std::int32_t>(counts.x), static_cast<std::int32_t>(counts.y),
                 static_cast<std::int32_t>(counts.z)});
  file.add_column<double>("min", {lower.x / 10, lower.y / 10, lower.z / 10}, "cm");
  file.add_column<double>("max", {upper.x / 10, upper.y / 10, upper.z / 10}, "cm");

  const SparseRows<float>& sparse = map.rows.visibility;
  std::vector<float> row(map.layout.channels());
  hdf5::ColumnWriter dense(file, "vis", array_row<float>(row.size()));
  for (std::uint32_t i = 0; i < grid.voxels(); ++i) {
    const std::uint32_t voxel =
        grid.number({i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y});
    std::fill(row.begin(), row.end(), 0.F);
    for (std::uint64_t entry = sparse.indptr[voxel]; entry < sparse.indptr[voxel + 1]; ++entry) {
      row[sparse.indices[entry]] = sparse.data[entry];
    }
    dense.append(row.data(), 1, row.size() * sizeof(float));
  }
  dense.close();
}

}  // namespace aktis
