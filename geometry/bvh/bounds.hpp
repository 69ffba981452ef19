// The axis-aligned bounding box of set-up code, in double precision.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/base/intrinsics.hpp"
#include "core/math/transform.hpp"

namespace aktis {

inline Vec3d absolute(const Vec3d& a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }

inline double largest_magnitude(const Vec3d& a) {
  return std::max({std::abs(a.x), std::abs(a.y), std::abs(a.z)});
}

/// The axis of the largest component; the first among equals.
inline int largest_axis(const Vec3d& a) {
  return a.x >= std::max(a.y, a.z) ? 0 : a.y >= a.z ? 1 : 2;
}

template <class T>
AKTIS_FUNCTION Vec3<T> lowest(const Vec3<T>& a, const Vec3<T>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <class T>
AKTIS_FUNCTION Vec3<T> highest(const Vec3<T>& a, const Vec3<T>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

/// A default box is empty.
struct Bounds {
  static constexpr double huge = std::numeric_limits<double>::max();
  Vec3d lower{huge, huge, huge};
  Vec3d upper{-huge, -huge, -huge};

  AKTIS_FUNCTION void add(const Bounds& other) {
    lower = lowest(lower, other.lower);
    upper = highest(upper, other.upper);
  }
  AKTIS_FUNCTION void add(const Vec3d& point) { add({point, point}); }

  bool empty() const { return lower.x > upper.x; }
  AKTIS_FUNCTION Vec3d size() const { return upper - lower; }
  AKTIS_FUNCTION Vec3d centre() const { return 0.5 * (lower + upper); }
  /// The largest magnitude of any coordinate; negative for an empty box.
  double extent() const {
    return std::max({-lower.x, -lower.y, -lower.z, upper.x, upper.y, upper.z});
  }
  double diagonal() const { return norm(size()); }
  /// Half of the surface area, to which the chance that a random ray meets the box is proportional.
  AKTIS_FUNCTION double area() const {
    const Vec3d s = size();
    return s.x * s.y + s.y * s.z + s.z * s.x;
  }

  AKTIS_FUNCTION Bounds padded(double margin) const {
    const Vec3d m{margin, margin, margin};
    return {lower - m, upper + m};
  }
  AKTIS_FUNCTION Bounds shifted(const Vec3d& offset) const {
    return {lower + offset, upper + offset};
  }
  /// The axis-aligned box around this one, once `t` has placed it.
  Bounds transformed(const Transform& t) const {
    const Vec3d half = 0.5 * size();
    const Vec3d reach{dot(absolute(t.rotation.x), half), dot(absolute(t.rotation.y), half),
                      dot(absolute(t.rotation.z), half)};
    const Vec3d middle = t.to_outer(centre());
    return {middle - reach, middle + reach};
  }

  bool overlaps(const Bounds& other) const {
    return lower.x <= other.upper.x && other.lower.x <= upper.x && lower.y <= other.upper.y &&
           other.lower.y <= upper.y && lower.z <= other.upper.z && other.lower.z <= upper.z;
  }
  Bounds intersection(const Bounds& other) const {
    return overlaps(other) ? Bounds{highest(lower, other.lower), lowest(upper, other.upper)}
                           : Bounds{};
  }

  bool contains(const Bounds& other) const {
    return lowest(lower, other.lower) == lower && highest(upper, other.upper) == upper;
  }
  bool contains(const Vec3d& p, double margin) const { return padded(margin).overlaps({p, p}); }
  bool meets_ray(const Vec3d& origin, const Vec3d& direction) const {
    double near = 0, far = huge;
    for (int axis = 0; axis < 3; ++axis) {
      const double slope = direction[axis] != 0 ? 1 / direction[axis] : 1e200;
      const double a = (lower[axis] - origin[axis]) * slope,
                   b = (upper[axis] - origin[axis]) * slope;
      near = std::max(near, std::min(a, b));
      far = std::min(far, std::max(a, b));
    }
    return near <= far * (1 + 1e-12);
  }

  /// How far a ray from a point in the box goes before it leaves.
  double exit_distance(const Vec3d& point, const Vec3d& direction) const {
    double least = huge;
    for (int axis = 0; axis < 3; ++axis) {
      const double wall = direction[axis] > 0 ? upper[axis] : lower[axis];
      if (direction[axis] != 0) least = std::min(least, (wall - point[axis]) / direction[axis]);
    }
    return least;
  }
  /// The distance from a point to the box; 0 for a point inside.
  double distance(const Vec3d& p) const {
    return norm(Vec3d{std::max({lower.x - p.x, p.x - upper.x, 0.0}),
                      std::max({lower.y - p.y, p.y - upper.y, 0.0}),
                      std::max({lower.z - p.z, p.z - upper.z, 0.0})});
  }
};

inline Bounds bounds_of(const std::vector<Vec3d>& points) {
  Bounds bounds;
  for (const Vec3d& p : points) bounds.add(p);
  return bounds;
}

}  // namespace aktis
