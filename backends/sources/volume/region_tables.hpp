// The arrays that a RegionView reads.
#pragma once

#include <optional>
#include <vector>

#include "backends/sources/volume/convex_cell.hpp"

namespace aktis {

/// A cell that holds a part of the region.
struct CoveringCell {
  ConvexCell shape;
  std::uint32_t first_copy = 0, copies = 0;
  std::uint32_t medium = 0;
  std::optional<CellAnchor> anchor{};  ///< unless it lies wholly in the region
  std::optional<CellLayer> layer{};

  /// Calls `visit(corners, volume)` for each of its CellPieces, with the volume of all its copies.
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    if (!layer) {
      for (const ConvexCell::Corners& c : shape.tetrahedra()) visit(c, shape.volume_of(c) * copies);
      return;
    }
    // Each line along the layer's direction enters the cell through one of these triangles.
    const std::vector<Vec3d>& at = shape.vertices();
    for (const auto& [a, b, c, wall] : shape.triangles()) {
      if (dot(shape.walls()[wall].normal, layer->direction) >= 0) continue;
      const double area = std::abs(dot(cross(at[b] - at[a], at[c] - at[a]), layer->direction)) / 2;
      visit(ConvexCell::Corners{a, b, c, c}, area * (layer->to - layer->from) * copies);
    }
  }
};

class RegionTables {
 public:
  /// `medium` is the region's, or none for any.
  RegionTables(std::vector<VolumeCopy> copies, std::vector<LimitingVolume> limits,
               std::uint32_t medium, const std::vector<const CoveringCell*>& cells);

  bool empty() const { return choices_.empty(); }

  /// `place` takes each array and returns a pointer to where kernels will find it.
  template <class Place>
  RegionView view(const GeometryView& geometry, Place&& place) const {
    return {geometry,
            place("region's choices", choices_),
            place("region's cells", cells_),
            place("region's media", media_),
            place("region's vertices", vertices_),
            place("region's anchors", anchors_),
            place("region's layers", layers_),
            place("region's walls", walls_),
            place("region's copies", copies_),
            place("region's limits", limits_),
            static_cast<std::uint32_t>(choices_.size()),
            medium_};
  }

 private:
  void add(const CoveringCell& cell);

  /// Makes an alias table of `choices_`, whose shares hold the volumes of their pieces.
  void pair_choices();

  std::vector<PieceChoice> choices_;
  std::vector<RegionCell> cells_;
  std::vector<std::uint32_t> media_;
  std::vector<Vec3d> vertices_;
  std::vector<CellAnchor> anchors_;
  std::vector<CellLayer> layers_;
  std::vector<CellWall> walls_;
  std::vector<VolumeCopy> copies_;
  std::vector<LimitingVolume> limits_;
  std::uint32_t medium_;
};

}  // namespace aktis
