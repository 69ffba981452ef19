// A part of a face, before any trim: a convex polygon, or an arc swept about an axis. Set-up halves
// such parts until bounds on them decide a question.
#pragma once

#include <array>
#include <vector>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/polygon.hpp"
#include "geometry/shapes/faces/contour.hpp"
#include "geometry/shapes/faces/patch_hit.hpp"
#include "geometry/shapes/patch.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

class FacePart {
 public:
  explicit FacePart(ConvexPolygon polygon) : polygon_(std::move(polygon)) {}

  /// `profile` lies on one conic, and is swept about the z axis of `frame`.
  FacePart(std::vector<ConicBezier> profile, const AngleRange& angles, const Affine& frame);

  bool is_flat() const { return profile_.empty(); }
  const ConvexPolygon& polygon() const { return polygon_; }
  const std::vector<ConicBezier>& profile() const { return profile_; }
  const AngleRange& angles() const { return angles_; }
  const Sector& sector() const { return sector_; }
  const Affine& frame() const { return frame_; }

  /// The range of its points' dot products with a vector. It is exact.
  Interval along(const Vec3d& direction) const;

  /// The box around it, once `placement` has placed it.
  Bounds bounds(const Affine& placement = {}) const;

  /// Directions across which its edges lie, for the separating-axis test.
  std::vector<Vec3d> edge_normals() const;

  /// The point of a curved part at a point of its profile and an angle.
  Vec3d at(Point2 point, SinCos angle) const {
    return frame_({point.x * angle.cos, point.x * angle.sin, point.y});
  }

  /// A point near its middle, but not on the lines of symmetry where other edges tend to run.
  Vec3d inner_point() const;

  /// Its corners or, if it is curved, enough points to fix its surface.
  std::vector<Vec3d> points() const;

  /// The two halves whose boxes are the smaller.
  std::array<FacePart, 2> halves() const;
  std::array<FacePart, 2> halves_of_profile() const;

  /// Without a strip along the edges of a curved part, whose width is at most `rim` in its frame.
  FacePart without_rim(double rim) const;

 private:
  ConvexPolygon polygon_;
  std::vector<ConicBezier> profile_;
  AngleRange angles_;
  Sector sector_;
  Affine frame_;
};

/// The same surface, for points that `to_solid` takes into the frame of its solid.
inline ExactSurface seen_from(ExactSurface surface, const Transform& to_solid) {
  surface.to_own = surface.to_own * to_affine(to_solid);
  return surface;
}

/// The signed distance of a point near a surface, to first order, and the upward unit normal there.
struct SurfaceOffset {
  double distance;
  Vec3d normal;
};

SurfaceOffset offset_from(const ExactSurface& surface, const Vec3d& point);

/// A point of the surface near the given one.
Vec3d projected_on(const ExactSurface& surface, Vec3d point);

/// Bounds the heights of a part's points above a surface. If they are all on one side, it bounds
/// their distance too. The bounds are tight for parallel surfaces, such as concentric spheres.
Interval heights(const FacePart& part, const ExactSurface& surface);

}  // namespace aktis
