#include "geometry/shapes/csg/position.hpp"

#include <algorithm>

namespace aktis {
namespace {

const ExactSurface& canonical_surface(const Operands& operands, const OperandFace& face) {
  return operands.surfaces[operands.canonical[face.surface].surface];
}

Position position_in(const Interval& heights, double tolerance) {
  if (heights.lower < -tolerance && heights.upper > tolerance) return Position::across;
  return heights.lower + heights.upper < 0 ? Position::below : Position::above;
}

}  // namespace

CuttingPlane cutting_plane(const ExactSurface& own, const ExactSurface& other) {
  const double cosine = dot(own.to_own.matrix.z, other.to_own.matrix.z);
  const double sign = cosine > 0.9 ? 1 : cosine < -0.9 ? -1 : 0;
  const Vec3d normal = fma(-sign, own.to_own.matrix.z, other.to_own.matrix.z);
  const double height = sign * own.to_own.shift.z - other.to_own.shift.z, length = norm(normal);
  if (length < 1e-100) return {{}, std::copysign(Bounds::huge / 4, height)};
  return {(1 / length) * normal, height / length};
}

Position position_of(const Operands& operands, const OperandFace& face, const FacePart& part,
                     std::uint32_t surface) {
  const ExactSurface& other = operands.surfaces[surface];
  operands.effort.spend(other.kind == ExactSurface::Kind::plane ? 1 : Effort::curved_test);
  if (!part.is_flat() || other.kind != ExactSurface::Kind::plane) {
    const Interval range = heights(part, other);
    const double noise = 2 * operands.noise();
    if (part.is_flat() || position_in(range, noise) != Position::across ||
        position_in(range, operands.seam + noise) == Position::across) {
      return position_in(range, noise);
    }
    // The seam covers a strip along the part's edges, but not the wide zone of a tangent surface.
    return position_in(heights(part.without_rim(16 * operands.seam), other), noise);
  }
  const CuttingPlane plane = cutting_plane(canonical_surface(operands, face), other);
  const Interval range = part.along(plane.normal);
  return position_in({range.lower - plane.height, range.upper - plane.height}, operands.noise());
}

bool lies_on(const Operands& operands, const OperandFace& face, const FacePart& part,
             std::uint32_t index) {
  if (index == operands.canonical[face.surface].surface) return true;
  const ExactSurface& surface = operands.surfaces[index];
  if (part.is_flat() != (surface.kind == ExactSurface::Kind::plane)) return false;
  if (part.is_flat()) {
    const Affine &own = canonical_surface(operands, face).to_own, &other = surface.to_own;
    const double sign = dot(own.matrix.z, other.matrix.z) < 0 ? -1 : 1;
    return norm(fma(-sign, own.matrix.z, other.matrix.z)) <= 0x1p-49 &&
           std::abs(other.shift.z - sign * own.shift.z) <= operands.noise();
  }
  // A face that is not flush with another must be trimmed as that is, however near they are.
  if (operands.has_face[index]) return false;
  const auto is_on = [&](const Vec3d& point) {
    return std::abs(offset_from(surface, point).distance) <= operands.seam + 8 * operands.noise();
  };
  if (!is_on(part.inner_point())) return false;
  const std::vector<Vec3d> points = part.points();
  return std::all_of(points.begin(), points.end(), is_on);
}

}  // namespace aktis
