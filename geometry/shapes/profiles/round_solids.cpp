#include "geometry/shapes/profiles/round_solids.hpp"

#include <fmt/format.h>

#include "geometry/shapes/profiles/profile.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

void require_cone_wall(double inner, double outer, const std::string& end) {
  if (inner <= outer) return;
  refuse_shape(fmt::format("the {0} inner radius, {1}, is above the {0} radius, {2}", end,
                           to_text(inner), to_text(outer)));
}

}  // namespace

CsgNode make_cone(const Cone& cone) {
  require_cone_wall(cone.bottom_inner_radius, cone.bottom_radius, "bottom");
  require_cone_wall(cone.top_inner_radius, cone.top_radius, "top");
  if (cone.bottom_inner_radius == cone.bottom_radius && cone.top_inner_radius == cone.top_radius) {
    refuse_shape("the cone has no volume: at one end its radius must be above its inner radius");
  }
  const double z = cone.height / 2;
  return revolved_solid(polygon({{cone.bottom_inner_radius, -z},
                                 {cone.bottom_radius, -z},
                                 {cone.top_radius, z},
                                 {cone.top_inner_radius, z}}),
                        cone.angles);
}

CsgNode make_torus(double radius, double tube_radius, const AngleRange& angles) {
  if (tube_radius >= radius) {
    refuse_shape("the tube radius, " + to_text(tube_radius) + ", must be below the radius, " +
                 to_text(radius) + ", or the torus runs into itself");
  }
  const Point2 bottom{radius, -tube_radius};
  return {Revolved{{{elliptic_arc(bottom, bottom, {radius, 0}, {tube_radius, tube_radius}, true)}},
                   angles}};
}

CsgNode make_ellipsoid(const Vec3d& semi_axes) {
  const auto [x, y, z] = semi_axes;
  return {Revolved{{{elliptic_arc({0, -z}, {0, z}, {}, {x, z}, true)}}}, scaling(1, y / x, 1)};
}

CsgNode revolved_solid(const Contour& profile, const AngleRange& angles) {
  return {Revolved{{solid_profile(profile)}, angles}};
}

CsgNode revolved_sheet(const Contour& profile, const AngleRange& angles) {
  Contour contour = sheet_profile(profile, "the profile");
  const bool is_solid = angles.sweep >= 360 && is_closed(contour) && signed_area(contour) > 0;
  return {Revolved{{std::move(contour)}, angles, !is_solid}};
}

}  // namespace aktis
