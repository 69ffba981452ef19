// CSG trees with a test of which points they hold that shares no code with their boundaries, and
// rays that the navigator follows through them.
#pragma once

#include <functional>
#include <string>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/scene.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {

struct ReferenceSolid {
  CsgNode node;
  std::function<bool(const Vec3d&)> holds;
};

/// A closed contour, which is built anticlockwise from its first point.
class ReferenceProfile {
 public:
  explicit ReferenceProfile(const Outline& points) : contour_(polyline(points)), corners_(points) {}

  ReferenceProfile& line_to(Point2 to);
  ReferenceProfile& bezier_to(Point2 control, Point2 to, double weight);
  ReferenceProfile& ellipse_to(Point2 to, Point2 centre, Point2 semi_axes, bool anticlockwise);
  ReferenceSolid revolved(const AngleRange& angles = {});

 private:
  Contour contour_;
  Outline corners_;
  std::vector<std::function<bool(Point2)>> segments_;  ///< between each arc and its chord
};

/// A mesh from z = -half to half, whose top is its anticlockwise base scaled by `taper`.
ReferenceSolid reference_prism(const Outline& base, double half, double taper = 1);
ReferenceSolid reference_box(const Vec3d& half);
ReferenceSolid reference_cylinder(double radius, double half);
ReferenceSolid reference_sphere(double radius);
ReferenceSolid reference_torus(double swept_radius, double radius);

ReferenceSolid moved(ReferenceSolid solid, const Affine& placement);
inline ReferenceSolid moved(ReferenceSolid solid, const Vec3d& shift) {
  return moved(std::move(solid), Affine{{}, shift});
}
ReferenceSolid combined(Operation operation, std::vector<ReferenceSolid> operands);

/// A scene of one solid of medium 1 in medium 0, whose world reaches `extent` along each axis.
Scene lone_solid(const CsgSolid& solid, double extent, const Transform& placement = {});

/// A ray up to its next crossing, or for a length that takes it out of the world.
struct RayLeg {
  Ray ray;
  bool is_inside;
  BoundaryCrossing crossing;

  bool crosses() const { return crossing.kind != BoundaryCrossing::Kind::none; }
};

/// Follows a ray from outside the solid, and reflects it wherever `reflects()` says so.
std::vector<RayLeg> follow_ray(const Scene& scene, Ray ray,
                               const std::function<bool()>& reflects = {});

/// Describes the first point of the legs that is on the wrong side of the solid by more than
/// `tolerance`. Empty if there is none.
std::string first_wrong_side(const std::vector<RayLeg>& legs, const ReferenceSolid& solid,
                             double tolerance);

/// AKTIS_SEEDS in the environment asks for more than the usual number.
int seed_count(int usual);

}  // namespace aktis::test
