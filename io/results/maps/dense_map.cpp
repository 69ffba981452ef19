#include "io/results/maps/dense_map.hpp"

namespace aktis {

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
