#include "backends/sources/volume/region_tables.hpp"

#include <utility>

namespace aktis {

RegionTables::RegionTables(std::vector<VolumeCopy> copies, std::vector<LimitingVolume> limits,
                           std::uint32_t medium, const std::vector<const CoveringCell*>& cells)
    : copies_(std::move(copies)), limits_(std::move(limits)), medium_(medium) {
  for (const CoveringCell* cell : cells) add(*cell);
  pair_choices();
}

void RegionTables::add(const CoveringCell& cell) {
  const auto size_of = [](const auto& table) { return static_cast<std::uint32_t>(table.size()); };
  cell.for_each_piece([&](const ConvexCell::Corners& c, double volume) {
    const CellPiece piece{size_of(cells_), c[0] | c[1] << 8U | c[2] << 16U | c[3] << 24U};
    if (volume > 0) choices_.push_back({piece, piece, volume});
  });
  cells_.push_back({size_of(vertices_), cell.first_copy, cell.copies,
                    cell.anchor ? size_of(anchors_) : RegionCell::clear});
  media_.push_back(cell.medium);
  vertices_.insert(vertices_.end(), cell.shape.vertices().begin(), cell.shape.vertices().end());
  if (!cell.anchor) return;
  anchors_.push_back(*cell.anchor);
  anchors_.back().layer = cell.layer ? size_of(layers_) : none;
  if (!cell.layer) return;
  layers_.push_back(*cell.layer);
  layers_.back().first_wall = size_of(walls_);
  layers_.back().walls = size_of(cell.shape.walls());
  walls_.insert(walls_.end(), cell.shape.walls().begin(), cell.shape.walls().end());
}

void RegionTables::pair_choices() {
  double total = 0;
  for (const PieceChoice& choice : choices_) total += choice.first_share;
  std::vector<PieceChoice*> small, large;
  for (PieceChoice& choice : choices_) {
    choice.first_share *= static_cast<double>(choices_.size()) / total;
    (choice.first_share < 1 ? small : large).push_back(&choice);
  }
  while (!small.empty() && !large.empty()) {
    PieceChoice &filled = *small.back(), &giver = *large.back();
    small.pop_back();
    filled.second = giver.first;
    giver.first_share -= 1 - filled.first_share;
    if (giver.first_share >= 1) continue;
    large.pop_back();
    small.push_back(&giver);
  }
}

}  // namespace aktis
