#include "core/math/transform.hpp"

#include <algorithm>

namespace aktis {

SinCos sincos_degrees(double degrees) {
  if (!std::isfinite(degrees)) return {NAN, NAN};
  const double turn = std::fmod(degrees, 360.0);
  const double quadrant = std::round(turn / 90);
  const double x = (turn - 90 * quadrant) * (pi / 180);
  double sin = 1;  // Taylor series in Horner's form; |x| <= pi / 4
  double cos = 1;
  for (int n = 20; n > 0; n -= 2) {
    sin = 1 - x * x / (n * (n + 1)) * sin;
    cos = 1 - x * x / (n * (n - 1)) * cos;
  }
  sin *= x;
  // Unlike -sin, 0 - sin is never a negative zero.
  const SinCos by_quadrant[] = {{sin, cos}, {cos, 0 - sin}, {0 - sin, -cos}, {-cos, sin}};
  return by_quadrant[static_cast<int>(quadrant + 4) % 4];
}

Rotation<double> rotation_about(const Vec3d& axis, double degrees) {
  const double largest = std::max({std::abs(axis.x), std::abs(axis.y), std::abs(axis.z)});
  const Vec3d a = normalized(Vec3d{axis.x / largest, axis.y / largest, axis.z / largest});
  const auto [s, c] = sincos_degrees(degrees);
  const Vec3d k = (1 - c) * a;
  return {fma(a.x, k, {c, -s * a.z, s * a.y}), fma(a.y, k, {s * a.z, c, -s * a.x}),
          fma(a.z, k, {-s * a.y, s * a.x, c})};
}

double orthonormality_error(const Rotation<double>& r) {
  if (!(dot(cross(r.x, r.y), r.z) > 0)) return HUGE_VAL;
  return std::max({std::abs(dot(r.x, r.x) - 1), std::abs(dot(r.y, r.y) - 1),
                   std::abs(dot(r.z, r.z) - 1), std::abs(dot(r.x, r.y)), std::abs(dot(r.y, r.z)),
                   std::abs(dot(r.z, r.x))});
}

Rotation<double> orthonormalized(Rotation<double> r) {
  // Newton-Schulz iteration for the polar factor: R <- (3 R - R R^T R) / 2.
  for (int round = 0; round < 8 && orthonormality_error(r) > 4e-16; ++round) {
    const Rotation<double> cubic = r * inverse(r) * r;
    r = {fma(0.5, r.x - cubic.x, r.x), fma(0.5, r.y - cubic.y, r.y), fma(0.5, r.z - cubic.z, r.z)};
  }
  return r;
}

}  // namespace aktis
