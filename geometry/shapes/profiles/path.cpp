#include "geometry/shapes/profiles/path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/shapes/profiles/curves.hpp"
#include "geometry/shapes/profiles/round_solids.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// A turn by less than this, in radians, is no corner.
constexpr double least_turn = 1e-6;
/// A line shorter than this, in mm, is left out.
constexpr double least_length = 4 * flush_distance;

Rotation<double> with_columns(const Vec3d& x, const Vec3d& y, const Vec3d& z) {
  return inverse(Rotation<double>{x, y, z});
}

Vec3d heading(const Transform& frame) { return frame.rotation * Vec3d{0, 0, 1}; }

/// The two ends, and the points at which the path turns.
std::vector<Waypoint> ends_and_corners(const std::vector<Waypoint>& points) {
  if (points.size() < 2 || points.size() > limits::path_points) {
    refuse_shape(
        fmt::format("a path has from 2 to {} points, not {}", limits::path_points, points.size()));
  }
  std::vector<Waypoint> kept{points.front()};
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Vec3d at = kept.back().point, leg = points[i].point - at;
    if (norm(leg) < 2 * least_length) refuse_shape("the path repeats the point " + to_text(at));
    if (kept.size() > 1) {
      const Vec3d in = normalized(at - kept[kept.size() - 2].point), out = normalized(leg);
      if (norm(in + out) < least_turn) {
        refuse_shape("the path turns straight back at " + to_text(at) +
                     "; a U-turn has two corners");
      }
      if (norm(in - out) < least_turn) {
        kept.pop_back();
      } else if (kept.back().bend_radius == 0) {
        refuse_shape("the corner at " + to_text(at) + " needs a bend radius");
      }
    }
    kept.push_back(points[i]);
  }
  return kept;
}

/// How much of each of its two legs the bend at each point takes up.
std::vector<double> tangent_lengths(const std::vector<Waypoint>& points) {
  const auto leg = [&](std::size_t i) { return points[i + 1].point - points[i].point; };
  std::vector<double> wanted(points.size());
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const Vec3d in = normalized(leg(i - 1)), out = normalized(leg(i));
    wanted[i] = points[i].bend_radius * norm(out - in) / norm(out + in);
  }
  std::vector<double> lengths = wanted;
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const double needed = wanted[i] + wanted[i + 1], room = norm(leg(i));
    if (needed > (1 + typed_rounding) * room) {
      refuse_shape(fmt::format("the line from {} to {} is {} mm long, but its bends take up {} mm",
                               to_text(points[i].point), to_text(points[i + 1].point),
                               to_text(room), to_text(needed)));
    }
    if (needed <= room) continue;
    for (const std::size_t k : {i, i + 1})
      lengths[k] = std::min(lengths[k], wanted[k] * room / needed);
  }
  return lengths;
}

Transform first_frame(const Vec3d& start, const Vec3d& direction, std::optional<Vec3d> up) {
  const auto is_along = [&](const Vec3d& v) { return norm(cross(v, direction)) < least_turn; };
  if (!up) up = is_along({0, 0, 1}) ? Vec3d{0, 1, 0} : Vec3d{0, 0, 1};
  if (is_along(*up)) refuse_shape(R"("up" points along the start of the path)");
  const Vec3d y = normalized(cross(direction, cross(*up, direction)));
  return {with_columns(cross(y, direction), y, direction), start};
}

CsgNode bent_rod(const PathPiece& bend, const CrossSection& section) {
  const Vec3d outwards = -bend.inwards, forwards = heading(bend.start);
  const Transform frame{with_columns(outwards, forwards, cross(outwards, forwards)),
                        fma(bend.radius, bend.inwards, bend.start.position)};
  const auto [x, y] = 0.5 * section.size;
  // The direction of r in the cross-section; z is a quarter turn clockwise from it.
  const Vec3d r = unrotate(bend.start.rotation, outwards);
  const double reach = section.is_round ? x : x * std::abs(r.x) + y * std::abs(r.y);
  if (bend.radius <= reach) {
    refuse_shape(fmt::format("the bend from {} has the radius {}; this cross-section needs over {}",
                             to_text(bend.start.position), to_text(bend.radius), to_text(reach)));
  }
  Outline corners;
  for (const Point2 p : {Point2{-x, -y}, {-x, y}, {x, y}, {x, -y}}) {
    corners.push_back({bend.radius + dot(p, {r.x, r.y}), cross(p, {r.x, r.y})});
  }
  CsgNode node = section.is_round ? make_torus(bend.radius, x, {0, bend.degrees})
                                  : CsgNode{Revolved{{polygon(corners)}, {0, bend.degrees}}};
  node.placement = to_affine(frame);
  return node;
}

double distance_between_segments(const Vec3d& a, const Vec3d& b, const Vec3d& c, const Vec3d& d) {
  const auto nearest = [](const Vec3d& p, const Vec3d& from, const Vec3d& along) {
    return fma(std::clamp(dot(p - from, along) / dot(along, along), 0.0, 1.0), along, from);
  };
  const Vec3d u = b - a, v = d - c, across = cross(v, cross(u, v));
  const double s =
      dot(u, across) > 0 ? std::clamp(dot(c - a, across) / dot(u, across), 0.0, 1.0) : 0;
  const Vec3d second = nearest(fma(s, u, a), c, v);
  return norm(nearest(second, a, u) - second);
}

/// A part of a piece, by distances along the whole path.
struct PathInterval {
  const PathPiece* piece;
  double origin, begin, end;  ///< the first is where the piece begins
  Vec3d first, last;

  PathInterval(const PathPiece& of, double starts_at, double from, double to)
      : piece(&of), origin(starts_at), begin(from), end(to), first(at(from)), last(at(to)) {}

  Vec3d at(double s) const { return piece->frame_at((s - origin) / piece->length).position; }
  double length() const { return end - begin; }
  double sagitta() const {
    return piece->radius > 0 ? length() * length() / (8 * piece->radius) : 0;
  }

  std::array<PathInterval, 2> halves() const {
    return {{{*piece, origin, begin, (begin + end) / 2}, {*piece, origin, (begin + end) / 2, end}}};
  }
};

/// Points that are less than two widths apart along the path are in one stretch of the rod.
void require_apart(const PathInterval& early, const PathInterval& late, double width) {
  if (late.end - early.begin < 2 * width) return;
  const double chords = distance_between_segments(early.first, early.last, late.first, late.last);
  if (chords - early.sagitta() - late.sagitta() >= 0.99 * width) return;
  if (std::max(early.length(), late.length()) < width / 100) {
    refuse_shape("the fibre runs into itself near " + to_text(late.first));
  }
  if (early.length() > late.length()) {
    for (const PathInterval& half : early.halves()) require_apart(half, late, width);
  } else {
    for (const PathInterval& half : late.halves()) require_apart(early, half, width);
  }
}

}  // namespace

Transform PathPiece::frame_at(double fraction) const {
  const Vec3d forwards = heading(start);
  if (radius == 0) return {start.rotation, fma(fraction * length, forwards, start.position)};
  const auto [sin, cos] = sincos_degrees(fraction * degrees);
  // For a slight turn, 1 - cos would lose the digits that a large radius needs.
  const double versine = cos > 0 ? sin * sin / (1 + cos) : 1 - cos;
  return {rotation_about(cross(forwards, inwards), fraction * degrees) * start.rotation,
          start.position + radius * (sin * forwards + versine * inwards)};
}

SweepPath rounded_path(const std::vector<Waypoint>& points, std::optional<Vec3d> up) {
  const std::vector<Waypoint> corners = ends_and_corners(points);
  const std::vector<double> taken = tangent_lengths(corners);
  const auto leg = [&](std::size_t i) { return corners[i + 1].point - corners[i].point; };
  Transform frame = first_frame(corners[0].point, normalized(leg(0)), up);
  SweepPath path;
  const auto add = [&](const PathPiece& piece) { frame = path.emplace_back(piece).frame_at(1); };
  for (std::size_t i = 0; i + 1 < corners.size(); ++i) {
    if (i > 0) {
      const Vec3d in = heading(frame), out = normalized(leg(i));
      const double turn = 2 * std::atan2(norm(out - in), norm(out + in));
      const double radius = taken[i] * norm(out + in) / norm(out - in);
      add({frame, radius * turn, radius, turn * 180 / pi, normalized(cross(cross(in, out), in))});
    }
    const double length = norm(leg(i)) - taken[i] - taken[i + 1];
    if (length >= least_length) add({frame, length});
  }
  return path;
}

Shape straight_rod(const CrossSection& section, double length) {
  if (section.is_round) return Tube{section.size.x / 2, length};
  return Box{{section.size.x, section.size.y, length}};
}

CsgNode swept(const SweepPath& path, const CrossSection& section) {
  Boolean pieces;
  for (const PathPiece& piece : path) {
    if (piece.radius > 0) {
      pieces.operands.push_back(bent_rod(piece, section));
    } else {
      pieces.operands.push_back(as_operand(straight_rod(section, piece.length)));
      pieces.operands.back().placement = to_affine(piece.frame_at(0.5));
    }
  }
  return {std::move(pieces)};
}

void require_clearance(const SweepPath& path, double width) {
  double total = 0, origin = 0;
  for (const PathPiece& piece : path) total += piece.length;
  // The ends are flat, so the points within half a width of them are left out.
  std::vector<PathInterval> intervals;
  for (const PathPiece& piece : path) {
    const double begin = std::max(origin, width / 2);
    const double end = std::min(origin + piece.length, total - width / 2);
    if (end - begin > width / 1000) intervals.emplace_back(piece, origin, begin, end);
    origin += piece.length;
  }
  for (std::size_t late = 1; late < intervals.size(); ++late) {
    for (std::size_t early = 0; early + 1 < late; ++early) {
      require_apart(intervals[early], intervals[late], width);
    }
  }
}

}  // namespace aktis
