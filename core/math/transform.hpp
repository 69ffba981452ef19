// Rotations (right-handed, active) and rigid placements.
#pragma once

#include "core/math/vec.hpp"

namespace aktis {

inline constexpr double pi = 3.14159265358979323846;

/// A rotation matrix, by rows.
template <class T>
struct Rotation {
  Vec3<T> x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
};

template <class T>
AKTIS_FUNCTION Vec3<T> operator*(const Rotation<T>& r, const Vec3<T>& a) {
  return {dot(r.x, a), dot(r.y, a), dot(r.z, a)};
}

/// Applies the inverse of `r`.
template <class T>
AKTIS_FUNCTION Vec3<T> unrotate(const Rotation<T>& r, const Vec3<T>& a) {
  return fma(a.x, r.x, fma(a.y, r.y, a.z * r.z));
}

template <class T>
AKTIS_FUNCTION Rotation<T> operator*(const Rotation<T>& a, const Rotation<T>& b) {
  return {unrotate(b, a.x), unrotate(b, a.y), unrotate(b, a.z)};
}

template <class T>
AKTIS_FUNCTION Rotation<T> inverse(const Rotation<T>& r) {
  return {{r.x.x, r.y.x, r.z.x}, {r.x.y, r.y.y, r.z.y}, {r.x.z, r.y.z, r.z.z}};
}

/// outer = rotation * local + position.
struct Transform {
  Rotation<double> rotation;
  Vec3d position;

  AKTIS_FUNCTION Vec3d to_outer(const Vec3d& local) const { return rotation * local + position; }
  AKTIS_FUNCTION Vec3d to_local(const Vec3d& outer) const {
    return unrotate(rotation, outer - position);
  }
};

/// First `inner`, then `outer`.
inline Transform operator*(const Transform& outer, const Transform& inner) {
  return {outer.rotation * inner.rotation, outer.to_outer(inner.position)};
}

inline Transform inverse(const Transform& t) { return {inverse(t.rotation), t.to_local({})}; }

struct SinCos {
  double sin, cos;
};

/// Exact at multiples of 90 degrees, and the same bits with any C library.
SinCos sincos_degrees(double degrees);

/// The rotation by `degrees` about `axis`, which need not be a unit vector but must not be zero.
Rotation<double> rotation_about(const Vec3d& axis, double degrees);

/// The largest entry of R R^T - 1, or infinity for a mirror image or a singular matrix.
double orthonormality_error(const Rotation<double>& r);

/// The rotation nearest to `r`, whose orthonormality error must be below 0.1.
Rotation<double> orthonormalized(Rotation<double> r);

}  // namespace aktis
