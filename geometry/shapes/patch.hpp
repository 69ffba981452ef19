// Bounds, in closed form, on where a simple set of points lies relative to a primitive. They err
// only towards "may touch", and are exact for flat faces, spheres and parallel tubes.
#pragma once

#include <array>

#include "geometry/mesh/triangle.hpp"
#include "geometry/shapes/primitive.hpp"

namespace aktis {

struct Interval {
  double lower, upper;

  bool holds(double value, double margin) const {
    return lower <= value + margin && upper >= value - margin;
  }
};

/// How far two intervals lie apart; negative if they overlap.
inline double gap(const Interval& a, const Interval& b) {
  return std::max(a.lower - b.upper, b.lower - a.upper);
}

/// A placed primitive, or one of its faces. Wires are their slab.
class Patch {
 public:
  Patch(const Primitive& shape, const Transform& placement) : shape_(shape), frame_(placement) {}
  Patch(const Bounds& box, const Transform& placement)
      : Patch(Primitive{0.5 * box.size()}, {placement.rotation, placement.to_outer(box.centre())}) {
  }

  /// `face` must be one that the primitive has.
  Patch face(int face) const;
  Vec3d axis(int i) const {
    const Rotation<double>& r = frame_.rotation;
    return {r.x[i], r.y[i], r.z[i]};
  }

  Interval along(const Vec3d& unit) const;
  Interval from_origin() const;
  Interval from_z_axis() const;

 private:
  double farthest_along(const Vec3d& local) const;

  Primitive shape_;
  Transform frame_;
};

Interval along(const Triangle& triangle, const Vec3d& unit);

bool has_face(const Primitive& shape, int face);
bool is_curved(const Primitive& shape, int face);

/// How deep a set of points, given in a primitive's frame, lies below each of its faces.
class FaceDepths {
 public:
  FaceDepths(const Primitive& shape, const Patch& patch);
  FaceDepths(const Primitive& shape, const Triangle& triangle);

  /// These two are true only if proven.
  bool inside(double tolerance) const;
  bool outside(double tolerance) const;
  /// False only if no point is within `tolerance` of the face, its rim of width `rim` left out.
  bool may_touch(int face, double tolerance, double rim = 0) const;
  bool may_touch_any(double tolerance) const;

 private:
  template <class Points>
  void measure(const Primitive& shape, const Points& points);
  /// The depth within the pair of faces that `face` belongs to.
  Interval within_pair(int face) const;

  std::array<Interval, FaceNumber::count> depths_{};
  bool reflex_ = false;  ///< a sector of over 180 degrees: inside either cut is inside
};

}  // namespace aktis
