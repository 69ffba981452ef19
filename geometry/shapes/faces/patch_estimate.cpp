#include "geometry/shapes/faces/patch_estimate.hpp"

#include "geometry/shapes/faces/face_part.hpp"

namespace aktis {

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
