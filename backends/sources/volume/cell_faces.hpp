// The faces that may pass through a cell of a volume, in that volume's frame.
#pragma once

#include <map>

#include "backends/sources/volume/shape_faces.hpp"
#include "backends/sources/volume/surface_bounds.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// A FaceNode in a volume's frame.
struct CellFace : FaceNode {
  std::uint32_t member = none;  ///< among the volume's solids
  LinearBound bound{};          ///< of a curved face, within the cell
};

using FacesByShape = std::map<std::uint32_t, ShapeFaces>;

class VolumeFaces {
 public:
  /// `scene` and `shapes` must outlive it. `frame` is the volume's. Cells keep `margin` clear of
  /// the faces that they do not list.
  VolumeFaces(const SceneData& scene, const std::vector<std::uint32_t>& solids,
              const Transform& frame, double margin, FacesByShape& shapes);

  double margin() const { return margin_; }
  /// A list that stands for all faces.
  std::vector<CellFace> all() const;

  /// Those of `faces` that may reach into the cell. It opens the largest boxes, until a few dozen
  /// are listed.
  std::vector<CellFace> within(const ConvexCell& cell, std::vector<CellFace> faces) const;

  /// Bounds the dot product with a unit vector, for the face's points in the cell.
  Interval along(const CellFace& face, const ConvexCell& cell, const Vec3d& direction) const;
  /// Of a curved face.
  ExactSurface surface_of(const CellFace& face) const;
  /// Bounds value_at for the points of a flat or curved face, and zero.
  Interval values_on(const CellFace& face, const ExactSurface& surface) const;

 private:
  struct Member {
    std::uint32_t shape;
    Transform to_volume;
  };

  ShapeFaces& shape_of(std::uint32_t member) const;
  const BoundaryFace& face_of(const CellFace& face) const;
  std::vector<CellFace> children(const CellFace& node) const;
  Interval extent(const CellFace& face, const Vec3d& direction) const;
  /// Also sets the bound of a curved face.
  bool may_reach(const ConvexCell& cell, CellFace& face) const;
  bool is_trimmed_away(const ConvexCell& cell, const CellFace& face) const;

  const SceneData* scene_;
  FacesByShape* shapes_;
  double margin_;
  std::vector<Member> members_;
  BinaryBvh bvh_;
};

}  // namespace aktis
