#include "backends/maps/voxel_cells.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// Both lists ascend by key, and `cells` still does.
void add_cells(std::vector<TallyCell>& cells, const TallyCell* next, const TallyCell* end) {
  const std::vector<TallyCell> old(cells);
  cells.clear();
  for (TallyCell cell : old) {
    for (; next != end && next->key < cell.key; ++next) cells.push_back(*next);
    if (next != end && next->key == cell.key) cell.sums += next++->sums;
    cells.push_back(cell);
  }
  cells.insert(cells.end(), next, end);
}

void deal_out(std::vector<VoxelCells::Voxel>& voxels, const CellKeys& keys,
              Column<TallyCell> more) {
  for (const TallyCell* next = more.begin(); next != more.end();) {
    const TallyCell* first = next;
    const std::uint64_t number = keys.voxel(first->key);
    CellSums sums;
    for (; next != more.end() && keys.voxel(next->key) == number; ++next) sums += next->sums;
    voxels[number].sums += sums;
    add_cells(voxels[number].cells, first, next);
  }
}

}  // namespace

void VoxelCells::reset(std::size_t voxels) {
  wait();
  if (!voxels_) voxels_ = std::make_shared<std::vector<Voxel>>();
  voxels_->resize(voxels);
  for (Voxel& voxel : *voxels_) {
    voxel.cells.clear();
    voxel.sums = {};
  }
}

std::shared_future<void> VoxelCells::add(const CellKeys& keys, Column<TallyCell> more) {
  wait();
  adding_ = std::async(std::launch::async,
                       [voxels = voxels_, keys, more] { deal_out(*voxels, keys, more); });
  return adding_;
}

const std::vector<VoxelCells::Voxel>& VoxelCells::voxels() const {
  wait();
  return *voxels_;
}

std::size_t VoxelCells::size() const {
  std::size_t cells = 0;
  for (const Voxel& voxel : voxels()) cells += voxel.cells.size();
  return cells;
}

void VoxelCells::wait() const {
  if (adding_.valid()) adding_.get();
}

}  // namespace aktis
