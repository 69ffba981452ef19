// The surfaces that the faces of a CSG solid lie on: planes, and conics revolved about an axis.
// With an affine map, the conics give every quadric of Geant4's solids, and the torus.
#pragma once

#include <cstdint>

#include "geometry/shapes/faces/affine.hpp"

namespace aktis {

/// A conic or a line in the plane of r and z: the zeros of a quadratic, which is written about a
/// point (r0, z0) of the curve, so that its rounding follows the size of a face and not its radius.
struct Conic {
  double r0 = 0, z0 = 0;
  double r = 0, z = 0;            ///< the gradient at that point, which is a unit vector
  double rr = 0, rz = 0, zz = 0;  ///< the coefficients of the quadratic terms

  AKTIS_FUNCTION bool is_line() const { return rr == 0 && rz == 0 && zz == 0; }

  AKTIS_FUNCTION double quadratic_terms(double dr, double dz) const {
    return std::fma(std::fma(rr, dr, rz * dz), dr, zz * dz * dz);
  }

  AKTIS_FUNCTION double value(double at_r, double at_z) const {
    const double dr = at_r - r0, dz = at_z - z0;
    return std::fma(std::fma(rr, dr, std::fma(rz, dz, r)), dr, std::fma(zz, dz, z) * dz);
  }

  AKTIS_FUNCTION double slope_r(double at_r, double at_z) const {
    return std::fma(2 * rr, at_r - r0, std::fma(rz, at_z - z0, r));
  }

  AKTIS_FUNCTION double slope_z(double at_r, double at_z) const {
    return std::fma(rz, at_r - r0, std::fma(2 * zz, at_z - z0, z));
  }
};

/// A polynomial in a point's z and its squared distance from the z axis.
struct AxialQuadratic {
  double radial, zz, z, constant;

  AKTIS_FUNCTION double value(const Vec3d& p) const {
    return std::fma(radial, std::fma(p.x, p.x, p.y * p.y),
                    std::fma(std::fma(zz, p.z, z), p.z, constant));
  }

  /// Its coefficients of s and of s * s along the line o + s d.
  AKTIS_FUNCTION double linear(const Vec3d& o, const Vec3d& d) const {
    return std::fma(2 * radial, std::fma(o.x, d.x, o.y * d.y), std::fma(2 * zz, o.z, z) * d.z);
  }

  AKTIS_FUNCTION double quadratic(const Vec3d& d) const {
    return std::fma(radial, std::fma(d.x, d.x, d.y * d.y), zz * d.z * d.z);
  }
};

AKTIS_FUNCTION double distance_from_z_axis(const Vec3d& p) {
  return std::sqrt(std::fma(p.x, p.x, p.y * p.y));
}

/// A surface with two sides, "below" and "above". Points are in the frame of its solid.
struct alignas(16) ExactSurface {
  /// By the degree of the equation for a ray. A cone may be a cylinder, and has only one nappe.
  enum class Kind : std::uint32_t { plane, cone, quadric, quartic };

  /// Into the surface's own frame. There a plane is z = 0, and a conic has z0 = 0.
  Affine to_own;
  Conic conic;        ///< negative below
  float stretch = 1;  ///< the max_scale of `to_own`
  Kind kind = Kind::plane;

  /// The plane where dot(normal, point) is `height`, for a unit normal that points up.
  static ExactSurface plane(const Vec3d& normal, double height) {
    return {{{{}, {}, normal}, {0, 0, -height}}, {}};
  }

  /// The conic revolved about the z axis of a frame that `placement` puts in the solid's.
  static ExactSurface revolved(Conic conic, const Affine& placement) {
    Affine to_own = inverse(placement);
    to_own.shift.z -= conic.z0;
    conic.z0 = 0;
    const bool symmetric =
        conic.rz == 0 && std::abs(conic.r - 2 * conic.rr * conic.r0) <= 1e-14 * std::abs(conic.r);
    return {to_own, conic, static_cast<float>(max_scale(to_own)),
            conic.is_line() ? Kind::cone
            : symmetric     ? Kind::quadric
                            : Kind::quartic};
  }

  /// The conic's value is even_part() + r * (odd_constant() + conic.rz * z).
  AKTIS_FUNCTION AxialQuadratic even_part() const {
    const Conic& c = conic;
    return {c.rr, c.zz, std::fma(-c.rz, c.r0, c.z), std::fma(c.rr, c.r0, -c.r) * c.r0};
  }

  AKTIS_FUNCTION double odd_constant() const { return std::fma(-2 * conic.rr, conic.r0, conic.r); }

  /// For a quadric, its equation. For a cone, that of both its nappes.
  AKTIS_FUNCTION AxialQuadratic quadric() const {
    if (kind != Kind::cone) return even_part();
    const double reach = conic.r * conic.r0;
    return {conic.r * conic.r, -conic.z * conic.z, 2 * reach * conic.z, -reach * reach};
  }

  /// The value of quadric(). A cone's terms would cancel at its apex, so they are kept as a square.
  AKTIS_FUNCTION double quadric_value(const Vec3d& p) const {
    if (kind != Kind::cone) return even_part().value(p);
    const double reach = std::fma(-conic.z, p.z, conic.r * conic.r0);
    return std::fma(conic.r * conic.r, std::fma(p.x, p.x, p.y * p.y), -reach * reach);
  }

  /// Positive above. Its magnitude is at most the distance to the surface, and approaches that near
  /// a surface which is not scaled.
  AKTIS_FUNCTION float height(const Vec3d& point) const {
    const double z = dot(to_own.matrix.z, point) + to_own.shift.z;
    if (kind == Kind::plane) return static_cast<float>(z);
    const double r = distance_from_z_axis(to_own(point));
    const auto value = static_cast<float>(conic.value(r, z));
    const auto along_r = static_cast<float>(conic.slope_r(r, z));
    const auto along_z = static_cast<float>(conic.slope_z(r, z));
    const auto bend =
        static_cast<float>(max(std::abs(conic.rr), std::abs(conic.zz)) + 0.5 * std::abs(conic.rz));
    const float slope = std::fma(along_r, along_r, along_z * along_z);
    const float reach = std::sqrt(slope) + std::sqrt(std::fma(4 * bend, std::abs(value), slope));
    return 2 * value / max(stretch * reach, 1e-30F);
  }
};

}  // namespace aktis
