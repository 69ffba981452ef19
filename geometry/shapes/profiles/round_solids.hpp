// Solids and sheets of revolution about z, as leaves of CSG trees. Bad input throws InputError with
// no `where`.
#pragma once

#include "geometry/shapes/csg/csg.hpp"

namespace aktis {

/// It is centred on its origin, with its bottom at -z. One end may be a point or a sharp rim.
struct Cone {
  double bottom_radius = 0, top_radius = 0;
  double height = 0;
  double bottom_inner_radius = 0, top_inner_radius = 0;
  AngleRange angles{};
};

CsgNode make_cone(const Cone& cone);

/// `radius` is from the axis to the middle of the tube.
CsgNode make_torus(double radius, double tube_radius, const AngleRange& angles = {});

CsgNode make_ellipsoid(const Vec3d& semi_axes);

/// The solid of the region that solid_profile (profile.hpp) gives, whichever way the profile runs.
CsgNode revolved_solid(const Contour& profile, const AngleRange& angles = {});

/// The surface that the profile sweeps and no more. Its normals point to the right of the profile,
/// drawn with r to the right and z up: away from the axis where z rises. If they point out of a
/// volume that it encloses, it is that solid.
CsgNode revolved_sheet(const Contour& profile, const AngleRange& angles = {});

}  // namespace aktis
