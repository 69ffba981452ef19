// Solids and sheets of revolution about the z axis. Bad input throws InputError with no `where`.
#pragma once

#include "geometry/mesh/mesh.hpp"
#include "geometry/shapes/tessellation/outline.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

/// How far facets may lie from the true surface, in mm. Without one, every circle has
/// `default_segments`, so that coaxial shapes share their tessellation.
using Tolerance = std::optional<double>;

/// The fewest segments, a multiple of 4 and at least 8, whose sagitta is within the tolerance.
/// Throws InputError if that is more than limits::segments.
int segments_for(double radius, Tolerance tolerance);

/// Likewise for a shape that is curved in two directions, each of which gets half the tolerance.
int segments_for_half(double radius, Tolerance tolerance);

/// Points {r, z}, with r >= 0, joined by straight lines.
using Profile = Outline;

/// A closed solid, wound outwards whichever way the profile runs. A profile whose last point is its
/// first is a loop; any other is closed by joining each end to the axis at its own z.
Mesh revolve(const Profile& profile, const AngleRange& angles = {}, Tolerance tolerance = {});

/// The surface that the profile sweeps and no more. Its normals point to the right of the profile,
/// drawn with r to the right and z up: away from the axis where z rises.
Mesh revolve_sheet(const Profile& profile, const AngleRange& angles = {}, Tolerance tolerance = {});

/// The polygon that `revolve` sweeps: closed, checked and anticlockwise.
Profile solid_profile(const Profile& profile);

/// The polyline that `revolve_sheet` sweeps, checked; messages call it `name`.
Profile sheet_profile(const Profile& profile, const std::string& name);

/// The checked profile of a tube, or of a prism.
Profile tube_profile(double inner, double outer, double height);

double largest_radius(const Profile& profile);

/// The angles at which a profile is placed: the multiples of 360 / segments within the range, and
/// the range's two ends.
struct AngularGrid {
  int segments = default_segments;
  AngleRange angles;
  /// An end between two multiples lies on the full shape's facet, which keeps a sector in contact
  /// with its coaxial neighbours, unless this puts it on the true circle.
  bool ends_on_circle = false;
  /// If not 0, the range has this many equal flat sides instead, which are the true shape.
  int sides = 0;
};

/// These take results of solid_profile and sheet_profile.
Mesh sweep_solid(const Profile& polygon, const AngularGrid& grid);
Mesh sweep_sheet(const Profile& polyline, const AngularGrid& grid);

/// The solid that a result of `combine` (planar_region.hpp) sweeps.
Mesh sweep_region(const std::vector<Profile>& loops, const AngularGrid& grid);

}  // namespace aktis
