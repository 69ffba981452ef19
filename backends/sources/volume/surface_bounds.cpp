#include "backends/sources/volume/surface_bounds.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// The horizontal unit vector from the z axis towards a point.
Vec3d away_from_axis(const Vec3d& p) {
  const double r = distance_from_z_axis(p);
  return r > 0 ? Vec3d{p.x / r, p.y / r, 0} : Vec3d{1, 0, 0};
}

/// What a conic's function has beyond its linear terms about `p`, at the point `q`; both are in its
/// own frame. Each term is a factor times a convex function of `q`, or at most that. So the sums of
/// the negative and of the positive terms have their extremes at the vertices of a cell.
Interval beyond_linear(const ExactSurface& surface, const Vec3d& p, const Vec3d& q) {
  const Conic& conic = surface.conic;
  const Vec3d step = q - p;
  Interval sum{0, 0};
  const auto add = [&](double term) { (term < 0 ? sum.lower : sum.upper) += term; };
  add(conic.zz * step.z * step.z);
  if (surface.kind == ExactSurface::Kind::quadric) {
    add(conic.rr * dot(without_z(step), step));
    return sum;
  }
  const double r = distance_from_z_axis(p), dr = distance_from_z_axis(q) - r;
  const double outwards = dot(away_from_axis(p), step), most = std::max(dr, std::abs(outwards));
  add(conic.slope_r(r, p.z) * (dr - outwards));
  add(conic.rr * most * most);
  for (const double sign : {-0.5, 0.5}) add(sign * conic.rz * (most * most + step.z * step.z));
  return sum;
}

}  // namespace

Vec3d gradient_at(const ExactSurface& surface, const Vec3d& point) {
  if (surface.kind == ExactSurface::Kind::plane) return surface.to_own.matrix.z;
  const Vec3d p = surface.to_own(point);
  const double r = distance_from_z_axis(p);
  return unrotate(surface.to_own.matrix, fma(surface.conic.slope_r(r, p.z), away_from_axis(p),
                                             {0, 0, surface.conic.slope_z(r, p.z)}));
}

double value_at(const ExactSurface& surface, const Vec3d& point) {
  const Vec3d p = surface.to_own(point);
  if (surface.kind == ExactSurface::Kind::plane) return p.z;
  return surface.conic.value(distance_from_z_axis(p), p.z);
}

LinearBound::LinearBound(const ExactSurface& surface, const ConvexCell& cell, double margin) {
  const Vec3d centre = cell.centre();
  gradient = gradient_at(surface, centre);
  if (surface.kind != ExactSurface::Kind::plane) {
    const Vec3d p = surface.to_own(centre);
    for (const Vec3d& vertex : cell.vertices()) {
      const Interval more = beyond_linear(surface, p, surface.to_own(vertex));
      rest = {std::min(rest.lower, more.lower), std::max(rest.upper, more.upper)};
    }
  }
  const double constant = value_at(surface, centre) - dot(gradient, centre);
  const double slack = margin * norm(gradient) + 0x1p-30 * (rest.upper - rest.lower);
  rest = {rest.lower + constant - slack, rest.upper + constant + slack};
}

Interval LinearBound::values(const ConvexCell& cell) const {
  const Interval linear = cell.along(gradient);
  return {linear.lower + rest.lower, linear.upper + rest.upper};
}

Interval LinearBound::along(const ConvexCell& cell, const Vec3d& direction) const {
  const double scale = dot(direction, gradient) / std::max(dot(gradient, gradient), 1e-20);
  const Interval across = cell.along(fma(-scale, gradient, direction));
  const double a = -scale * rest.lower, b = -scale * rest.upper;
  return {across.lower + std::min(a, b), across.upper + std::max(a, b)};
}

Bend::Bend(const ExactSurface& surface, const ConvexCell& cell) {
  const std::vector<Vec3d>& vertices = cell.vertices();
  std::vector<Vec3d> gradients;
  gradients.reserve(vertices.size());
  for (std::size_t a = 0; a < vertices.size(); ++a) {
    gradients.push_back(gradient_at(surface, vertices[a]));
    for (std::size_t b = 0; b < a; ++b) {
      const Vec3d turn = gradients[a] - gradients[b];
      const double own = std::abs(dot(turn, vertices[a] - vertices[b]));
      if (own <= amount) continue;
      amount = own;
      cut = {normalized(turn), 0.5 * dot(normalized(turn), vertices[a] + vertices[b])};
    }
  }
}

}  // namespace aktis
