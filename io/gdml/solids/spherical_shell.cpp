// Parts of spheres. A mirror or a lens is a small patch, and gets more segments than other circles.

#include <algorithm>

#include "io/gdml/solids/revolved.hpp"

namespace aktis::solids {
namespace {

Point2 at_polar(double degrees) {
  const auto [sin, cos] = sincos_degrees(degrees);
  return {sin, cos};
}

/// The angles of the whole meridian's corners, from 0 to 180.
std::vector<double> polar_grid(const SphericalShell& shell, int segments) {
  std::vector<double> grid;
  const AngleRange& fine = shell.fine_polar;
  for (int k = 0; k < segments / 2; ++k) {
    const bool is_fine =
        360.0 * (k + 1) / segments > fine.start && 360.0 * k / segments < fine.start + fine.sweep;
    const int parts = is_fine ? shell.polar_refinement : 1;
    for (int i = 0; i < parts; ++i) grid.push_back(360.0 * (k * parts + i) / (segments * parts));
  }
  grid.push_back(180);
  return grid;
}

/// The part's meridian at radius 1. Its ends lie on the whole meridian's chords, so that concentric
/// parts keep contact.
Outline meridian(const SphericalShell& shell, int segments) {
  constexpr double same_angle = 1e-6;
  const double from = shell.polar.start, to = std::min(180.0, from + shell.polar.sweep);
  const std::vector<double> grid = polar_grid(shell, segments);
  Outline points;
  for (std::size_t k = 0; k + 1 < grid.size(); ++k) {
    const double low = grid[k], high = grid[k + 1];
    if (high <= from + same_angle || low >= to - same_angle) continue;
    const auto on_chord = [&](double angle) {
      if (angle <= low + same_angle) return at_polar(low);
      if (angle >= high - same_angle) return at_polar(high);
      return (at_polar((high - low) / 2).y / at_polar(angle - (low + high) / 2).y) *
             at_polar(angle);
    };
    if (points.empty()) points.push_back(on_chord(from));
    points.push_back(on_chord(to));
  }
  return points;
}

/// The directions, in the shell's frame, of the vertices that lie on its spheres.
std::vector<Vec3d> directions_seen(const CsgNode& leaf, const Mesh& coarse, int segments) {
  const auto& shell = std::get<SphericalShell>(leaf.content);
  const double depth = 2.1 * sagitta(1, segments);
  std::vector<Vec3d> directions;
  for (const Vec3d& vertex : coarse.vertices) {
    const Vec3d local = solve(leaf.placement.matrix, vertex - leaf.placement.shift);
    const auto is_on = [&](double radius) {
      return std::abs(norm(local) - radius) < depth * radius;
    };
    if (is_on(shell.radius) || is_on(shell.inner_radius)) directions.push_back(normalized(local));
  }
  return directions;
}

struct SpherePatch {
  Vec3d middle;
  double width = 360;  ///< in degrees, as seen from the centre
};

double degrees_between(const Vec3d& a, const Vec3d& b) {
  return std::atan2(norm(cross(a, b)), dot(a, b)) * 180 / pi;
}

SpherePatch patch_of(const std::vector<Vec3d>& directions) {
  const Bounds bounds = aktis::bounds_of(directions);
  const Vec3d sum = bounds.lower + bounds.upper;
  if (directions.empty() || norm(sum) < 0.1) return {};
  SpherePatch patch{normalized(sum), 0};
  for (const Vec3d& direction : directions) {
    patch.width = std::max(patch.width, 2 * degrees_between(direction, patch.middle));
  }
  return patch;
}

/// How many whole spheres' worth of facets a patch may have. Wide parts and those of the size of a
/// photomultiplier get none extra: they nest, and need the same angles as their neighbours.
double facet_allowance(double radius, const SpherePatch& patch) {
  constexpr double large_radius = 500;
  if (radius >= large_radius && patch.width < 120) return 4;
  return patch.width < 60 ? 2 : 0;
}

/// Doubles the segments while the allowance lasts. Those about z are short near a pole, so they are
/// doubled later.
void refine_within(SphericalShell& shell, double allowance) {
  constexpr int max_refinement = 16;
  const double low = shell.fine_polar.start, high = low + shell.fine_polar.sweep;
  const double widest = at_polar(std::clamp(90.0, low, high)).x;
  const double share = shell.fine_polar.sweep / 180 * shell.angles.sweep / 360;
  for (int polar = 2, about_z = 1; polar <= max_refinement; polar *= 2) {
    if (about_z < polar * widest) about_z *= 2;
    if (share * polar * about_z > allowance) return;
    shell.polar_refinement = polar;
    shell.refinement = about_z;
  }
}

}  // namespace

Revolved revolved_from(const SphericalShell& shell, int segments) {
  const Outline unit = meridian(shell, segments);
  Outline loop;
  for (const Point2 point : unit) loop.push_back(shell.radius * point);
  for (auto point = unit.rbegin(); point != unit.rend(); ++point) {
    loop.push_back(shell.inner_radius * *point);
  }
  return {{loop},
          shell.angles,
          sagitta(shell.radius, segments * shell.polar_refinement),
          0,
          static_cast<double>(shell.refinement)};
}

bool refine_shell(CsgNode& leaf, const Mesh& coarse, int segments) {
  SphericalShell shell = std::get<SphericalShell>(leaf.content);
  const std::vector<Vec3d> directions = directions_seen(leaf, coarse, segments);
  const SpherePatch patch = patch_of(directions);
  const double allowance = facet_allowance(shell.radius * max_scale(leaf.placement), patch);
  if (allowance == 0) return false;

  const double step = 360.0 / segments;
  const bool off_axis = norm(Point2{patch.middle.x, patch.middle.y}) > at_polar(step).x;
  const Vec3d pole = shell.has_all_angles() && off_axis ? patch.middle : Vec3d{0, 0, 1};
  double low = 180, high = 0;
  for (const Vec3d& direction : directions) {
    low = std::min(low, degrees_between(direction, pole));
    high = std::max(high, degrees_between(direction, pole));
  }
  // The finer surface lies further out, so more of it may show.
  low = std::max(shell.polar.start, low - step);
  high = std::min(shell.polar.start + shell.polar.sweep, high + step);
  if (!(low < high)) return false;
  shell.fine_polar = {low, high - low};
  refine_within(shell, allowance);
  if (shell.polar_refinement == 1) return false;
  leaf = {shell, leaf.placement * Affine{frame_along(pole), {}}};
  return true;
}

}  // namespace aktis::solids
