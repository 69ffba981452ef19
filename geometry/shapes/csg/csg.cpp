#include "geometry/shapes/csg/csg.hpp"

#include "geometry/shapes/csg/operands.hpp"

namespace aktis {

Mesh placed(Mesh mesh, const Affine& placement) {
  for (Vec3d& vertex : mesh.vertices) vertex = placement(vertex);
  if (determinant(placement) < 0) {
    for (TriangleIndices& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  mesh.rounding *= max_scale(placement);
  mesh.least_rounding_share = 1;
  mesh.facet_error *= max_scale(placement);
  return mesh;
}

CsgSolid::CsgSolid(CsgNode tree)
    : tree_(std::make_shared<const CsgNode>(std::move(tree))),
      boundary_(std::make_shared<const Boundary>(evaluate_boundary(Operands(*tree_)))) {}

bool CsgSolid::is_empty() const { return boundary_->faces.empty(); }

bool CsgSolid::is_sheet() const {
  const auto* revolved = std::get_if<Revolved>(&tree_->content);
  return revolved != nullptr && revolved->is_sheet;
}

}  // namespace aktis
