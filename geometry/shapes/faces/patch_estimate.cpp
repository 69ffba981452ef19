#include "geometry/shapes/faces/patch_estimate.hpp"

#include "geometry/shapes/faces/face_part.hpp"

namespace aktis {

FloatSurface FloatSurface::of(const ExactSurface& surface, const Vec3d& centre, double radius) {
  const Rotation<double>& m = surface.to_own.matrix;
  const Vec3d shift = surface.to_own(centre);
  const Conic& c = surface.conic;
  const auto rounded = [](double value) { return static_cast<float>(value); };
  const bool is_plane = surface.kind == ExactSurface::Kind::plane;
  // Where a conic is far steeper than at its (r0, z0), or far less so, its terms cancel.
  const double reach = radius + (norm(shift) + std::abs(c.r0)) / surface.stretch;
  const double error = (c.is_line() ? 0x1p-20 : 0x1p-17) * reach;
  return {{cast<float>(m.x), rounded(shift.x)},
          {cast<float>(m.y), rounded(shift.y)},
          {cast<float>(m.z), rounded(shift.z)},
          {rounded(c.r0), rounded(c.r), rounded(c.z), rounded(c.rr), rounded(c.rz), rounded(c.zz),
           is_plane ? 0 : surface.stretch, rounded(error)}};
}

FloatPatch FloatPatch::of(const SurfacePatch& patch, const ExactSurface& surface,
                          const FacePart& part, double ray_error) {
  const Conic& c = surface.conic;
  const bool is_cone = surface.kind == ExactSurface::Kind::cone;
  const AxialQuadratic q = surface.quadric();
  const double sign = patch.inverted != (is_cone && c.r < 0) ? -1 : 1;

  const Bounds box = part.bounds(surface.to_own);
  const Vec3d centre = surface.to_own(patch.centre);
  // The error of a point in the surface's own frame, which the rounding of its coordinates adds to.
  const double error = (ray_error + 0x1p8 * patch.seam) * surface.stretch + 0x1p-21 * box.extent();
  const Bounds near = box.padded(error);
  const double radius = distance_from_z_axis(highest(absolute(near.lower), absolute(near.upper)));
  const double steepest =
      norm(Point2{2 * q.radial * radius, std::max(std::abs(2 * q.zz * near.lower.z + q.z),
                                                  std::abs(2 * q.zz * near.upper.z + q.z))});

  const double along_r = patch.facing_r, along_z = patch.facing_z;
  const Vec3d branch = is_cone ? Vec3d{0, -c.r * c.z, c.r * c.r * c.r0}
                               : Vec3d{2 * c.rr * along_r, 2 * c.zz * along_z, c.z * along_z};
  const auto rounded = [](double value) { return static_cast<float>(value); };
  const auto end = [](const HalfPlane& half) {
    return cast<float>(Vec3d{half.along_r, half.along_z, -half.least});
  };
  const Sector& sector = patch.sector;
  return {rounded(sign * q.radial),
          rounded(sign * q.zz),
          rounded(sign * q.z),
          rounded(sign * q.constant),
          cast<float>(centre),
          rounded(patch.radius * surface.stretch * max_scale(part.frame()) + 4 * ray_error),
          end(patch.ends[0]),
          end(patch.ends[1]),
          cast<float>(branch),
          rounded(sector.start.sin),
          rounded(sector.start.cos),
          rounded(sector.end.sin),
          rounded(sector.end.cos),
          rounded(sector.sweep),
          rounded(error * steepest),
          rounded(error * max_scale(part.frame())),
          surface.stretch,
          patch.trim};
}

}  // namespace aktis
