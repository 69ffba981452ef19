#include "geometry/shapes/faces/contour.hpp"

#include <algorithm>

#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

bool same_point(Point2 a, Point2 b) { return a.x == b.x && a.y == b.y; }

Point2 gradient_at(const Conic& conic, Point2 p) {
  return {conic.slope_r(p.x, p.y), conic.slope_z(p.x, p.y)};
}

double quadratic_terms(const Conic& conic, Point2 a) { return conic.quadratic_terms(a.x, a.y); }

Conic scaled(const Conic& c, double s) {
  return {c.r0, c.z0, s * c.r, s * c.z, s * c.rr, s * c.rz, s * c.zz};
}

Conic with_unit_gradient(const Conic& c) { return scaled(c, 1 / norm(Point2{c.r, c.z})); }

/// The line through the middle of a chord on which the tangents at its ends meet.
struct Diameter {
  Point2 middle;
  Point2 direction;  ///< towards the right of the chord
  double slope;      ///< of the conic's value along it
  double bend;       ///< the quadratic terms of the chord: positive for an arc that turns left

  Diameter(const Conic& c, Point2 from, Point2 to) : middle(0.5 * (from + to)) {
    const Point2 chord = to - from;
    bend = quadratic_terms(c, chord);
    direction = (bend < 0 ? -1 : 1) *
                Point2{c.rz * chord.x + 2 * c.zz * chord.y, -(2 * c.rr * chord.x + c.rz * chord.y)};
    slope = dot(gradient_at(c, middle), direction);
  }
};

void append_monotone(const ConicBezier& whole, std::vector<ConicBezier>& pieces) {
  const double first = whole.control.y - whole.start.y, last = whole.end.y - whole.control.y;
  const double flat = 1e-9 * norm(whole.end - whole.start);
  if (first * last >= 0 || std::min(std::abs(first), std::abs(last)) <= flat) {
    pieces.push_back(whole);
    return;
  }
  double low = 0, high = 1;
  for (int round = 0; round < 53; ++round) {
    const double t = 0.5 * (low + high);
    const auto [before, after] = whole.split(t);
    ((after.control.y - before.control.y) * first > 0 ? low : high) = t;
  }
  for (const ConicBezier& half : whole.split(low)) pieces.push_back(half);
}

void append_beziers(const Conic& conic, Point2 from, Point2 to, int depth,
                    std::vector<ConicBezier>& pieces) {
  const Diameter diameter(conic, from, to);
  const auto& [middle, direction, slope, bend] = diameter;
  const Point2 first = gradient_at(conic, from), last = gradient_at(conic, to);
  if (slope > 0 && dot(first, last) >= -1e-9 * norm(first) * norm(last)) {
    const Point2 rise = bend / (2 * slope) * direction;
    const double tangent = quadratic_terms(conic, 0.5 * (to - from) + rise);
    return append_monotone({from, middle + rise, to, std::sqrt(bend / (4 * tangent))}, pieces);
  }
  // The arc's point on the diameter, where the conic's value has gone from -bend / 4 to 0.
  const double across = quadratic_terms(conic, direction);
  const double root = std::sqrt(slope * slope + across * bend);
  const double step = slope > 0 ? bend / (2 * (slope + root)) : (root - slope) / (2 * across);
  if (depth > 8 || !std::isfinite(step) || step * bend <= 0) {
    refuse_shape("no arc of the conic leads from " + to_text(from) + " to " + to_text(to));
  }
  const Point2 shoulder = middle + step * direction;
  append_beziers(conic, from, shoulder, depth + 1, pieces);
  append_beziers(conic, shoulder, to, depth + 1, pieces);
}

}  // namespace

Arc line(Point2 from, Point2 to) {
  // A cone that is written about its narrow end stays accurate at its apex.
  const Point2 narrow = from.x <= to.x ? from : to;
  return {from, to, with_unit_gradient({narrow.x, narrow.y, to.y - from.y, from.x - to.x})};
}

Contour polyline(const Outline& points) {
  Contour contour;
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (!same_point(points[i - 1], points[i])) contour.push_back(line(points[i - 1], points[i]));
  }
  return contour;
}

Contour polygon(Outline points) {
  if (!points.empty()) points.push_back(points.front());
  return polyline(points);
}

Arc elliptic_arc(Point2 from, Point2 to, Point2 centre, Point2 semi_axes, bool anticlockwise) {
  const double sign = anticlockwise ? 1 : -1;
  const double rr = sign / (semi_axes.x * semi_axes.x), zz = sign / (semi_axes.y * semi_axes.y);
  const Point2 out = from - centre;
  return {from, to,
          with_unit_gradient({from.x, from.y, 2 * rr * out.x, 2 * zz * out.y, rr, 0, zz})};
}

Arc conic_arc(Point2 from, Point2 to, Conic conic) {
  if (conic.is_line()) return line(from, to);
  conic = with_unit_gradient(conic);
  return {from, to, Diameter(conic, from, to).slope < 0 ? scaled(conic, -1) : conic};
}

// In the barycentric coordinates (a, b, c) of the three points, the conic is b^2 = 4 w^2 a c.
Arc bezier_arc(Point2 from, Point2 control, Point2 to, double weight) {
  const Point2 tangent = control - from, chord = to - from;
  const double area = cross(tangent, chord), k = 4 * weight * weight;
  if (area == 0) return line(from, to);
  const Point2 b{chord.y, -chord.x}, c{-tangent.y, tangent.x}, sum = b + c;
  return conic_arc(from, to,
                   {from.x, from.y, -k * area * c.x, -k * area * c.y, b.x * b.x + k * c.x * sum.x,
                    2 * b.x * b.y + k * (c.x * sum.y + c.y * sum.x), b.y * b.y + k * c.y * sum.y});
}

Arc reversed(const Arc& arc) { return {arc.to, arc.from, scaled(arc.conic, -1)}; }

Contour reversed(const Contour& contour) {
  Contour result(contour.rbegin(), contour.rend());
  for (Arc& arc : result) arc = reversed(arc);
  return result;
}

double distance_to_conic(const Conic& conic, Point2 point) {
  return std::abs(conic.value(point.x, point.y)) / norm(gradient_at(conic, point));
}

std::array<ConicBezier, 2> ConicBezier::split(double t) const {
  const double s = 1 - t, first = s + t * weight, last = s * weight + t;
  const double whole = s * first + t * last;
  const Point2 before = start + t * weight / first * (control - start);
  const Point2 after = end + s * weight / last * (control - end);
  const Point2 point = t == 1 ? end : before + t * last / whole * (after - before);
  return {{{start, before, point, first / std::sqrt(whole)},
           {point, after, end, last / std::sqrt(whole)}}};
}

double ConicBezier::parameter_at_height(double z) const {
  const double sign = end.y > start.y ? 1 : -1;
  const double a = sign * (start.y - z), b = sign * weight * (control.y - z),
               c = sign * (end.y - z);
  if (a >= 0 || c <= 0) return a >= 0 ? 0 : 1;
  // The positive root of c u^2 + 2 b u + a, where u is t / (1 - t).
  const double root = std::sqrt(b * b - a * c), u = b > 0 ? -a / (b + root) : (root - b) / c;
  return u / (1 + u);
}

double ConicBezier::support(Point2 direction) const {
  const double a = dot(control - start, direction), b = dot(control - end, direction);
  if (a <= 0 || b <= 0) return std::max(dot(start, direction), dot(end, direction));
  const double root = std::sqrt((a - b) * (a - b) + 4 * weight * weight * a * b);
  return dot(control, direction) - 2 * a * b / (a + b + root);
}

int ConicBezier::steps(int segments) const {
  const Point2 first = control - start, last = end - control;
  const Point2 turn = 1 / norm(last) * last - 1 / norm(first) * first;
  // The chord between the two unit tangents is at least 0.9 of the angle.
  const double count = norm(turn) / 0.9 * segments / (2 * pi);
  return count > 1 ? static_cast<int>(std::ceil(count - 1e-3)) : 1;
}

std::vector<ConicBezier> beziers(const Arc& arc) {
  const auto& [from, to, c] = arc;
  if (c.is_line()) return {{from, 0.5 * (from + to), to}};
  std::vector<ConicBezier> pieces;
  if (same_point(from, to)) {
    const Point2 slope = gradient_at(c, from);
    const Point2 opposite =
        from - 2 / (4 * c.rr * c.zz - c.rz * c.rz) *
                   Point2{2 * c.zz * slope.x - c.rz * slope.y, 2 * c.rr * slope.y - c.rz * slope.x};
    append_beziers(c, from, opposite, 0, pieces);
    append_beziers(c, opposite, to, 0, pieces);
  } else {
    append_beziers(c, from, to, 0, pieces);
  }
  return pieces;
}

Outline sampled(const Contour& contour, int segments) {
  Outline points;
  if (!contour.empty()) points.push_back(contour.front().from);
  for (const Arc& arc : contour) {
    for (const ConicBezier& piece : beziers(arc)) {
      const int steps = piece.steps(segments);
      for (int i = 1; i <= steps; ++i) points.push_back(piece.at(static_cast<double>(i) / steps));
    }
  }
  return points;
}

}  // namespace aktis
