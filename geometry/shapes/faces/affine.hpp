// Placements that may also scale, shear and mirror.
#pragma once

#include "core/base/intrinsics.hpp"
#include "core/math/transform.hpp"

namespace aktis {

/// outer = matrix * local + shift.
struct Affine {
  Rotation<double> matrix;  ///< any invertible matrix
  Vec3d shift;

  AKTIS_FUNCTION Vec3d operator()(const Vec3d& local) const { return matrix * local + shift; }
};

inline Affine to_affine(const Transform& t) { return {t.rotation, t.position}; }

inline Affine scaling(double x, double y, double z) {
  return {{{x, 0, 0}, {0, y, 0}, {0, 0, z}}, {}};
}

/// First `inner`, then `outer`.
inline Affine operator*(const Affine& outer, const Affine& inner) {
  return {outer.matrix * inner.matrix, outer(inner.shift)};
}

inline double determinant(const Affine& a) {
  return dot(a.matrix.x, cross(a.matrix.y, a.matrix.z));
}

inline Affine inverse(const Affine& a) {
  const Rotation<double>& m = a.matrix;
  const double scale = 1 / determinant(a);
  const Rotation<double> matrix = inverse(
      Rotation<double>{scale * cross(m.y, m.z), scale * cross(m.z, m.x), scale * cross(m.x, m.y)});
  return {matrix, -(matrix * a.shift)};
}

/// The largest factor by which it scales a length, or a little more.
inline double max_scale(const Affine& a) {
  const auto row_sum = [&](const Vec3d& row) {
    const Vec3d products = a.matrix * row;
    return std::abs(products.x) + std::abs(products.y) + std::abs(products.z);
  };
  return std::sqrt(max(row_sum(a.matrix.x), max(row_sum(a.matrix.y), row_sum(a.matrix.z))));
}

}  // namespace aktis
