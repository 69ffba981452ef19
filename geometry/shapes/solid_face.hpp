// The faces of a primitive, as set-up sees them when it looks for contact.
#pragma once

#include "geometry/shapes/surfaces.hpp"

namespace aktis {

/// One face of a primitive, in the solid's frame.
///
/// The solid is the intersection of its groups of faces. A group is the intersection of its faces'
/// inner sides or, if it is `reflex`, their union. In a convex solid each face may be a group.
struct SolidFace {
  int number;  ///< as FirstHit reports it
  int group;   ///< counted from 0; the faces of a group follow each other
  FaceSurface surface;
  Patch patch;  ///< holds the face
  Vec3d point;  ///< on the face, away from its edges
  /// A convex polygon that holds a flat face, wound about its outward normal. Only a face that has
  /// one gets a face-neighbour map.
  std::vector<Vec3d> outline{};
  bool reflex = false;

  bool is_curved() const { return !std::holds_alternative<PlaneSurface>(surface); }
  Vec3d normal_near(const Vec3d& p) const {
    return std::visit([&](const auto& kind) { return kind.normal(p); }, surface);
  }
};

/// How deep a set of points, given in a primitive's frame, lies below each of its faces.
class FaceDepths {
 public:
  /// `points` is a Patch or a Triangle. `faces` must outlive the result.
  template <class Points>
  FaceDepths(const std::vector<SolidFace>& faces, const Points& points);

  /// True only if all the points are proven to lie inside the solid, or outside it.
  bool inside(double tolerance) const;
  bool outside(double tolerance) const;
  /// False only if no point is within `tolerance` of the face at `index` in the list. A strip of
  /// width `rim` along the face's edges does not count.
  bool may_touch(std::size_t index, double tolerance, double rim = 0) const;
  bool may_touch_any(double tolerance) const;

 private:
  const std::vector<SolidFace>* faces_;
  std::vector<Interval> of_face_, of_group_;
};

}  // namespace aktis
