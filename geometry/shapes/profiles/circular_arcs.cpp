#include "geometry/shapes/profiles/circular_arcs.hpp"

#include <algorithm>

namespace aktis {
namespace {

Point2 direction_of(Point2 a) { return {a.x / norm(a), a.y / norm(a)}; }

/// Whether the point lies between the normals at the arc's two ends.
bool is_beside(const Arc& arc, Point2 point, double margin) {
  return dot(point - arc.from, tangent_at(arc, arc.from)) >= -margin &&
         dot(point - arc.to, tangent_at(arc, arc.to)) <= margin;
}

Arc arc_along(Point2 from, Point2 tangent, Point2 to) {
  const Point2 chord = to - from;
  return circular_arc(from, tangent, 2 * cross(tangent, chord) / dot(chord, chord), to);
}

// The two arcs meet at the incentre of the control triangle, where both are parallel to the chord.
void append_biarcs(const ConicBezier& piece, double tolerance, CircularArcs& arcs) {
  const Point2 in = piece.control - piece.start, out = piece.end - piece.control;
  const Point2 chord = piece.end - piece.start;
  const Point2 joint = piece.start + 1 / (norm(in) + norm(out) + norm(chord)) *
                                         (norm(chord) * in + norm(in) * chord);
  const Arc first = arc_along(piece.start, direction_of(in), joint);
  const Arc second = reversed(arc_along(piece.end, -1 * direction_of(out), joint));
  double error = 0;
  for (int k = 1; k < 16; ++k) {
    const Point2 point = piece.at(k / 16.0);
    error =
        std::max(error, std::min(distance_to_arc(first, point), distance_to_arc(second, point)));
  }
  if (error > 0.9 * tolerance) {  // the rest is for the error between the points
    for (const ConicBezier& half : piece.split(0.5)) append_biarcs(half, tolerance, arcs);
  } else {
    arcs.insert(arcs.end(), {{first, true}, {second, true}});
  }
}

using ArcIterator = CircularArcs::const_iterator;

/// The derivative of r^2 by z at an end of an arc. It is finite at a pole too.
double slope_of_square(const Arc& arc, Point2 end) {
  const Point2 tangent = tangent_at(arc, end);
  const bool is_pole = end.x == 0 && std::abs(tangent.y) < 1e-9;
  return 2 * tangent.x * (is_pole ? 1 / curvature_of(arc) : end.x / tangent.y);
}

/// Two arcs with the ends and tangents of a run, on each of which r^2 is a quadratic in z.
std::optional<std::array<Arc, 2>> axial_pair(ArcIterator begin, ArcIterator end, double tolerance) {
  const Point2 from = begin->from, to = (end - 1)->to;
  const double height = to.y - from.y;
  const double first = slope_of_square(*begin, from), last = slope_of_square(*(end - 1), to);
  const double between = 2 * (to.x * to.x - from.x * from.x) / height - (first + last) / 2;
  const Point2 joint{std::sqrt(from.x * from.x + (first + between) * height / 4),
                     from.y + height / 2};
  const std::array<Arc, 2> pair{
      conic_arc(from, joint,
                {from.x, from.y, 2 * from.x, -first, 1, 0, (first - between) / height}),
      conic_arc(joint, to, {to.x, to.y, 2 * to.x, -last, 1, 0, (between - last) / height})};
  for (const Arc& arc : pair) {
    const double turn = cross(tangent_at(arc, arc.from), tangent_at(arc, arc.to));
    // A conic that hardly turns is a pair of lines within rounding.
    if (!(turn * curvature_of(*begin) > 0 && std::abs(turn) > 1e-3)) return {};
  }
  for (auto arc = begin; arc != end; ++arc) {
    const Point2 middle = middle_of(*arc);
    for (const Point2 point : {middle_of({arc->from, middle, arc->conic}), middle,
                               middle_of({middle, arc->to, arc->conic}), arc->to}) {
      const Conic& conic = pair[(point.y - joint.y) * height > 0 ? 1 : 0].conic;
      if (!(distance_to_conic(conic, point) <= 0.9 * tolerance)) return {};
    }
  }
  return pair;
}

void append_axial(ArcIterator begin, ArcIterator end, double tolerance, Contour& contour) {
  if (const auto pair = axial_pair(begin, end, tolerance)) {
    contour.insert(contour.end(), pair->begin(), pair->end());
  } else if (end - begin == 1) {
    contour.push_back(static_cast<const Arc&>(*begin));
  } else {
    append_axial(begin, begin + (end - begin) / 2, tolerance, contour);
    append_axial(begin + (end - begin) / 2, end, tolerance, contour);
  }
}

}  // namespace

Point2 tangent_at(const Arc& arc, Point2 point) {
  return direction_of(
      left_of({arc.conic.slope_r(point.x, point.y), arc.conic.slope_z(point.x, point.y)}));
}

Arc circular_arc(Point2 from, Point2 tangent, double curvature, Point2 to) {
  if (curvature == 0) return line(from, to);
  // A centre that misses the axis only by rounding is put on it, to make a sphere of a torus.
  const double axial = curvature * from.x,
               r = std::abs(tangent.y - axial) < 1e-12 ? axial : tangent.y;
  return {from, to, {from.x, from.y, r, -tangent.x, curvature / 2, 0, curvature / 2}};
}

CircularArcs as_circular_arcs(const Contour& contour, double tolerance) {
  CircularArcs arcs;
  for (const Arc& arc : contour) {
    for (const ConicBezier& piece : beziers(arc)) {
      if (arc.conic.rz == 0 && arc.conic.rr == arc.conic.zz) {
        arcs.push_back({{piece.start, piece.end, arc.conic}});
      } else {
        append_biarcs(piece, tolerance, arcs);
      }
    }
  }
  return arcs;
}

Contour with_axial_conics(const CircularArcs& arcs, double tolerance) {
  const auto ends_run = [](const CircularArc& a, const CircularArc& b) {
    return !b.is_approximate || (a.to.y - a.from.y) * (b.to.y - b.from.y) <= 0 ||
           norm(tangent_at(a, a.to) - tangent_at(b, b.from)) > 1e-6;
  };
  Contour contour;
  for (auto begin = arcs.begin(); begin != arcs.end();) {
    auto end = begin + 1;
    if (begin->is_approximate) {
      while (end != arcs.end() && !ends_run(*(end - 1), *end)) ++end;
      append_axial(begin, end, tolerance, contour);
    } else {
      contour.push_back(static_cast<const Arc&>(*begin));
    }
    begin = end;
  }
  return contour;
}

Point2 middle_of(const Arc& arc) {
  const Point2 chord = arc.to - arc.from;
  const double sine = curvature_of(arc) * norm(chord) / 2;  // of half the turn
  return 0.5 * (arc.from + arc.to) - sine / (2 + 2 * std::sqrt(1 - sine * sine)) * left_of(chord);
}

double distance_to_arc(const Arc& arc, Point2 point) {
  if (!is_beside(arc, point, 0)) return std::min(norm(point - arc.from), norm(point - arc.to));
  const double value = arc.conic.value(point.x, point.y);
  return 2 * std::abs(value) / (1 + std::sqrt(std::max(0.0, 1 + 2 * curvature_of(arc) * value)));
}

double position_on(const Arc& arc, Point2 point) {
  return dot(point - arc.from, direction_of(arc.to - arc.from));
}

// A circle of curvature k is from + u (tangent + k u / 2 left) / (1 + (k u / 2)^2). The other
// conic's value there, times the denominator, is a quadratic in u. The crossing is the root where
// it rises.
std::optional<Point2> crossing_to_right(const Arc& arc, const Arc& other, double margin) {
  constexpr double least_angle = 1e-6;
  const Point2 from = arc.from, tangent = tangent_at(arc, from);
  const Point2 gradient{other.conic.slope_r(from.x, from.y), other.conic.slope_z(from.x, from.y)};
  const double half_k = curvature_of(arc) / 2, c = other.conic.value(from.x, from.y);
  const double b = dot(gradient, tangent);
  const double a = half_k * (half_k * c + cross(tangent, gradient)) + other.conic.rr;
  const double sine = std::sqrt(std::max(0.0, b * b - 4 * a * c));  // of the angle between them
  if (sine < least_angle || (b <= 0 && a == 0)) return {};
  const double u = b > 0 ? -2 * c / (b + sine) : (sine - b) / (2 * a), turn = half_k * u;
  const Point2 point = from + u / (1 + turn * turn) * (tangent + turn * left_of(tangent));
  if (is_beside(arc, point, margin) && is_beside(other, point, margin)) return point;
  return {};
}

}  // namespace aktis
