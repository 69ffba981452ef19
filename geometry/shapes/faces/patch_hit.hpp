// The exact test of a ray against a curved face of a CSG solid, in double.
#pragma once

#include "geometry/shapes/faces/ray_roots.hpp"
#include "geometry/shapes/faces/surface_patch.hpp"
#include "geometry/shapes/first_hit.hpp"

namespace aktis {

struct PatchHit {
  static constexpr double none = 1e300;

  double t = none;
  Vec3f normal;  ///< against the ray
  float cosine = 1;
  float clearance = 0;  ///< from the ray to the face's nearest edge or silhouette
  bool entering = false;
};

/// A ray in a solid's frame, and the hits on it that are wanted: those within (after, before].
struct PatchQuery {
  Vec3d origin, direction;
  double after, before;
  Sense sense;
  float rounding;
};

/// The derivatives of a surface's equation at a point of a line, in the surface's own frame. Their
/// common scale and sign are arbitrary.
struct Derivatives {
  Vec3d gradient;
  double second;  ///< along the line
};

AKTIS_FUNCTION Derivatives derivatives(const QuadricRoots& /*degree*/, const ExactSurface& surface,
                                       const Vec3d& p, double /*r*/, const Vec3d& d) {
  const AxialQuadratic q = surface.quadric();
  return {{q.radial * p.x, q.radial * p.y, std::fma(q.zz, p.z, 0.5 * q.z)}, q.quadratic(d)};
}

AKTIS_FUNCTION Derivatives derivatives(const QuarticRoots& /*degree*/, const ExactSurface& surface,
                                       const Vec3d& p, double r, const Vec3d& d) {
  const Conic& conic = surface.conic;
  const double per_r = r > 0 ? 1 / r : 0, radial = conic.slope_r(r, p.z) * per_r;
  const double outwards = std::fma(p.x, d.x, p.y * d.y) * per_r;
  const double sideways = std::fma(p.x, d.y, -p.y * d.x) * per_r;
  return {{radial * p.x, radial * p.y, conic.slope_z(r, p.z)},
          std::fma(radial * sideways, sideways, 2 * conic.quadratic_terms(outwards, d.z))};
}

/// The first hit on a patch whose surface `Roots` can solve.
template <class Roots>
AKTIS_FUNCTION PatchHit first_patch_hit(const PatchTables& tables, const SurfacePatch& patch,
                                        const ExactSurface& surface, const PatchQuery& ray) {
  const Conic& conic = surface.conic;
  const double start = dot(patch.centre - ray.origin, ray.direction);
  const Vec3d near = fma(start, ray.direction, ray.origin);
  const Vec3d o = surface.to_own(near), d = surface.to_own.matrix * ray.direction;
  const Roots roots(surface, o, d, patch.radius);
  const auto wanted = [&](bool rising) {
    return ray.sense == Sense::both || (rising == patch.inverted) == (ray.sense == Sense::entries);
  };
  // Each thread first skips to a root that it wants, so that a warp goes on together.
  AKTIS_NO_UNROLL
  for (int slot = 0;; ++slot) {
    RayRoot root;
    AKTIS_NO_UNROLL
    while (slot < roots.slots() &&
           !(roots.find(slot, ray.after - start, ray.before - start, ray.rounding, wanted, root) &&
             start + root.s > ray.after && std::abs(root.s) <= patch.radius)) {
      ++slot;
    }
    const double t = start + root.s;
    if (slot >= roots.slots() || t > ray.before) return {};

    const Vec3d p = fma(root.s, d, o);
    const double r = distance_from_z_axis(p);
    const bool other_nappe = surface.kind == ExactSurface::Kind::cone &&
                             conic.r * std::fma(conic.r, conic.r0, -conic.z * p.z) < 0;
    float margin =
        static_cast<float>(other_nappe ? -r : patch.margin(conic, p, r)) / surface.stretch;
    if (margin < -0x1p16F * (ray.rounding + patch.seam)) continue;
    if (patch.trim != TrimNode::visible) {
      margin = min(margin, trim_margin(tables, patch.trim, fma(root.s, ray.direction, near)));
    }

    const Derivatives at = derivatives(roots, surface, p, r, d);
    // The scale keeps the gradient of a nearly flat cone within the range of floats.
    const Vec3d gradient = 0x1p24 * unrotate(surface.to_own.matrix, at.gradient);
    const Vec3f across = cast<float>(gradient);
    const float per_length = 1 / max(norm(across), 1e-30F);
    const auto slope = static_cast<float>(dot(gradient, ray.direction));
    const float cosine = min(std::abs(slope) * per_length, 1.F);
    float clearance = 0;
    if (!patch.admits(margin, cosine, ray.rounding, clearance)) continue;

    // The depth of a graze follows from the surface's curvature along the ray.
    const float curvature = per_length * std::abs(static_cast<float>(0x1p24 * at.second));
    const float to_silhouette = cosine * cosine / max(2 * curvature, 1e-30F);
    return {t, std::copysign(per_length, -slope) * across, cosine, min(clearance, to_silhouette),
            root.rising == patch.inverted};
  }
}

AKTIS_COLD_FUNCTION PatchHit hit_patch(PatchTables tables, std::uint32_t index, PatchQuery ray) {
  const SurfacePatch& patch = tables.patches[index];
  const ExactSurface& surface = tables.surfaces[patch.surface];
  return surface.kind == ExactSurface::Kind::quartic
             ? first_patch_hit<QuarticRoots>(tables, patch, surface, ray)
             : first_patch_hit<QuadricRoots>(tables, patch, surface, ray);
}

/// As hit_patch, but without a call for a cone or a quadric.
AKTIS_FUNCTION PatchHit hit_patch_inline(const PatchTables& tables, std::uint32_t index,
                                         const PatchQuery& ray) {
  const SurfacePatch& patch = load(tables.patches[index]);
  const ExactSurface& surface = load(tables.surfaces[patch.surface]);
  if (surface.kind == ExactSurface::Kind::quartic) return hit_patch(tables, index, ray);
  return first_patch_hit<QuadricRoots>(tables, patch, surface, ray);
}

}  // namespace aktis
