// Reads the curves that shapes are made from: profiles in the plane of r and z, and paths in space.
#pragma once

#include "geometry/shapes/profiles/path.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// A list of two numbers, which messages describe as `form`.
Point2 read_pair(const Node& node, const std::string& form, Range first, Range second);

/// A list of points, arcs and conic surfaces. The result is not checked as a whole.
Contour read_profile(const Node& profile);

/// The keys "path", "bend_radius" and "up" of `owner`.
SweepPath read_path(const Node& owner);

}  // namespace aktis::config
