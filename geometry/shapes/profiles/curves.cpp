#include "geometry/shapes/profiles/curves.hpp"

#include <fmt/format.h>

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

void require_different_ends(Point2 from, Point2 to) {
  if (norm(to - from) > flush_distance + resolution({from, to})) return;
  refuse_shape("the arc begins and ends at " + to_text(to) + "; make a whole circle of two arcs");
}

/// The point of the axis that is as far from one point as from the other, if there is just one.
std::optional<Point2> centre_on_axis(Point2 a, Point2 b) {
  if (a.y == b.y) return {};
  return Point2{0, (a.y + b.y) / 2 + (b.x - a.x) * (b.x + a.x) / (2 * (b.y - a.y))};
}

}  // namespace

Arc arc_with_semi_axes(Point2 from, Point2 to, Point2 semi_axes, bool anticlockwise) {
  require_different_ends(from, to);
  // With z stretched by this factor the ellipse is a circle.
  const double stretch = semi_axes.x / semi_axes.y, radius = semi_axes.x;
  const Point2 a{from.x, stretch * from.y}, b{to.x, stretch * to.y}, chord = b - a;
  const double half = norm(chord) / 2;
  if (half > (1 + typed_rounding) * radius) {
    refuse_shape(fmt::format(
        "the arc cannot reach from {} to {}; that needs at least {}", to_text(from), to_text(to),
        stretch == 1 ? "the radius " + to_text(half)
                     : "the semi-axes " + to_text(Point2{half, half / stretch})));
  }
  const double apothem = std::sqrt(std::max(0.0, (radius - half) * (radius + half)));
  Point2 centre =
      0.5 * (a + b) + (anticlockwise ? 0.5 : -0.5) * apothem / half * Point2{-chord.y, chord.x};
  // The centre of a nearly half circle moves much further than its radius changes.
  const std::optional<Point2> axial = centre_on_axis(a, b);
  if (axial && std::abs(norm(a - *axial) - radius) <= typed_rounding * radius &&
      norm(*axial - centre) <= 50 * typed_rounding * radius) {
    centre = *axial;
  }
  return elliptic_arc(from, to, {centre.x, centre.y / stretch}, semi_axes, anticlockwise);
}

Arc arc_through(Point2 from, Point2 through, Point2 to) {
  require_different_ends(from, to);
  const Point2 middle = through - from, chord = to - from;
  const double turn = cross(middle, chord), bulge = std::abs(turn) / norm(chord);
  if (bulge <= resolution({from, through, to})) {
    if (dot(middle, to - through) > 0) return line(from, to);
    refuse_shape(fmt::format("no arc leads from {} through {} to {}", to_text(from),
                             to_text(through), to_text(to)));
  }
  const Point2 sum = dot(middle, middle) * chord - dot(chord, chord) * middle;
  Point2 centre = from + 1 / (2 * turn) * Point2{sum.y, -sum.x};
  const std::optional<Point2> axial = centre_on_axis(from, to);
  if (axial && std::abs(norm(through - *axial) - norm(from - *axial)) <= typed_rounding * bulge) {
    centre = *axial;
  }
  return elliptic_arc(from, to, centre, {1, 1}, turn > 0);
}

Arc arc_of(const ConicSurface& surface, double from_r, double to_r) {
  if (surface.vertex_radius == 0) refuse_shape("the vertex radius must not be 0");
  const double curvature = 1 / surface.vertex_radius, shape = 1 + surface.conic_constant;
  const auto at = [&](double r) {
    const double root = 1 - shape * (curvature * r) * (curvature * r);
    if (root < -1e-12) {
      refuse_shape(fmt::format("the surface reaches only to r = {}, not to {}",
                               to_text(std::abs(surface.vertex_radius) / std::sqrt(shape)),
                               to_text(r)));
    }
    return Point2{r,
                  surface.vertex_z + curvature * r * r / (1 + std::sqrt(root < 1e-15 ? 0 : root))};
  };
  if (from_r == to_r) refuse_shape("the surface begins and ends at r = " + to_text(to_r));
  require_within_limits({at(from_r), at(to_r)}, "the surface");
  return conic_arc(at(from_r), at(to_r),
                   {0, surface.vertex_z, 0, -2, curvature, 0, shape * curvature});
}

// The wall is a parabola whose focus is the opposite point of the exit's rim, and whose axis leans
// towards that side by the acceptance angle.
Arc arc_of(const WinstonCone& cone) {
  const double exit = cone.exit_radius, sin = exit / cone.entrance_radius;
  if (!(sin < 1)) {
    refuse_shape("the entrance radius must be above the exit radius, " + to_text(exit));
  }
  const double cos = std::sqrt((1 - sin) * (1 + sin));
  const double whole = (exit + cone.entrance_radius) * cos / sin, z = cone.height.value_or(whole);
  if (z > (1 + typed_rounding) * whole) {
    refuse_shape(fmt::format("the height, {}, is above that of the whole cone, {}", to_text(z),
                             to_text(whole)));
  }
  require_positive(z, "the cone's height");
  const Conic wall{exit,          0,        4 * exit * (1 + sin), -4 * exit * cos, cos * cos,
                   2 * sin * cos, sin * sin};
  return conic_arc({exit, 0}, {cone.height ? radius_on_rising(wall, z) : cone.entrance_radius, z},
                   wall);
}

double radius_on_rising(const Conic& conic, double z) {
  const double value = conic.value(conic.r0, z), slope = conic.slope_r(conic.r0, z);
  const double root = std::sqrt(std::max(0.0, slope * slope - 4 * conic.rr * value));
  return conic.r0 + (slope > 0 ? -2 * value / (slope + root) : (root - slope) / (2 * conic.rr));
}

}  // namespace aktis
