#include "geometry/shapes/profiles/profile.hpp"

#include <algorithm>
#include <cstdint>

#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// A hyperbola with a higher weight is lost in the rounding of its asymptotes.
constexpr double max_bezier_weight = 1000;

/// The curve lies within this distance of its chord.
double bulge_of(const ConicBezier& piece) {
  return distance_to_segment(piece.control, piece.start, piece.end);
}

/// Two pieces of a contour, of which the first comes earlier.
struct PiecePair {
  ConicBezier first, second;
  bool joined;   ///< the first ends where the second begins
  bool closing;  ///< the second ends where the first begins
};

/// Where the chords come within `reach`, other than at a corner that they share.
std::optional<Point2> chords_meet(const PiecePair& pair, double reach) {
  const Point2 a = pair.first.start, b = pair.first.end, c = pair.second.start, d = pair.second.end;
  if (!pair.closing && distance_to_segment(a, c, d) <= reach) return a;
  if (!pair.joined && distance_to_segment(b, c, d) <= reach) return b;
  if (!pair.joined && distance_to_segment(c, a, b) <= reach) return c;
  if (!pair.closing && distance_to_segment(d, a, b) <= reach) return d;
  if (pair.joined || pair.closing) return {};
  if (const auto along = crossing(a, b, c, d)) return a + *along * (b - a);
  return {};
}

/// As chords_meet, for the curves, which it halves until their chords decide.
std::optional<Point2> curves_meet(const PiecePair& pair, double margin) {
  const double first = bulge_of(pair.first), second = bulge_of(pair.second);
  // Curves may leave a corner along one tangent, and then stay within the margin for a while.
  const bool share_corner = pair.joined || pair.closing;
  if (std::max(first, second) <= (share_corner ? 1000 * margin : margin)) {
    return chords_meet(pair, margin);
  }
  if (!share_corner && !chords_meet(pair, first + second + margin)) return {};
  const auto [before, after] = (first > second ? pair.first : pair.second).split(0.5);
  const std::array<PiecePair, 2> halves =
      first > second ? std::array<PiecePair, 2>{{{before, pair.second, false, pair.closing},
                                                 {after, pair.second, pair.joined, false}}}
                     : std::array<PiecePair, 2>{{{pair.first, before, pair.joined, false},
                                                 {pair.first, after, false, pair.closing}}};
  const std::optional<Point2> point = curves_meet(halves[0], margin);
  return point ? point : curves_meet(halves[1], margin);
}

/// The pieces of contours, in order, and which of them share a corner.
struct ProfilePieces {
  static constexpr std::size_t open_end = SIZE_MAX;

  std::vector<ConicBezier> curves;
  std::vector<std::size_t> next;

  /// An arc that begins within `gap` of the end of the one before it shares that corner.
  void add(const Contour& contour, double gap) {
    const std::size_t first = curves.size();
    for (const Arc& arc : contour) {
      for (const ConicBezier& piece : beziers(arc)) {
        if (arc.conic.is_line()) {
          curves.push_back(piece);
        } else {
          for (const ConicBezier& half : piece.split(0.5)) curves.push_back(half);
        }
      }
    }
    for (std::size_t i = first; i < curves.size(); ++i) {
      const std::size_t after = i + 1 < curves.size() ? i + 1 : first;
      next.push_back(norm(curves[after].start - curves[i].end) <= gap ? after : open_end);
    }
  }

  void require_apart(double margin, const std::string& name) const {
    if (curves.empty()) return;
    std::vector<Bounds> boxes;
    boxes.reserve(curves.size());
    for (const ConicBezier& piece : curves) boxes.push_back(profile_box(piece).padded(margin));
    const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
    for (std::size_t j = 1; j < curves.size(); ++j) {
      bvh.for_overlapping(boxes[j], [&](std::size_t i) {
        if (i >= j) return;
        const PiecePair pair{curves[i], curves[j], next[i] == j, next[j] == i};
        if (const auto point = curves_meet(pair, margin)) {
          refuse_shape(name + " crosses or touches itself at " + to_text(*point));
        }
      });
    }
  }
};

Arc with_ends(const Arc& arc, Point2 from, Point2 to) {
  return arc.conic.is_line() ? line(from, to) : Arc{from, to, arc.conic};
}

/// Refuses an arc that leaves the half-plane or the limits, and returns its largest radius.
double require_off_axis(const Arc& arc, double margin, const std::string& name) {
  for (const Point2 end : {arc.from, arc.to}) {
    if (end.x < -margin) refuse_shape(name + " has a negative radius at " + to_text(end));
  }
  const auto refuse = [&](const char* cause) {
    refuse_shape(name + cause + to_text(arc.from) + " and " + to_text(arc.to));
  };
  double largest = 0;
  for (const ConicBezier& piece : beziers(arc)) {
    require_within_limits({piece.start, piece.end}, name);
    if (!(piece.weight < max_bezier_weight)) refuse(" bends too sharply for its length between ");
    if (piece.support({-1, 0}) > margin) refuse(" curves across the axis between ");
    largest = std::max(largest, piece.support({1, 0}));
  }
  return largest;
}

/// Joins points that differ only by rounding, and moves those that so miss the axis onto it.
Contour without_rounding(const Contour& profile, const std::string& name) {
  const Outline corners = corners_of(profile);
  require_within_limits(corners, name);
  const double margin = resolution(corners);
  const auto snapped = [margin](Point2 p) { return Point2{p.x <= margin ? 0 : p.x, p.y}; };
  Contour result;
  double radius = 0;
  for (const Arc& arc : profile) {
    const Point2 from = result.empty() ? snapped(corners.front()) : result.back().to;
    radius = std::max(radius, require_off_axis(arc, margin, name));
    if (norm(snapped(arc.to) - from) > margin)
      result.push_back(with_ends(arc, from, snapped(arc.to)));
  }
  if (result.empty()) refuse_shape(name + " needs at least two different points");
  if (radius <= margin) refuse_shape(name + " lies wholly on the axis");
  if (norm(result.back().to - result.front().from) <= margin) {
    result.back() = with_ends(result.back(), result.back().from, result.front().from);
  }
  return result;
}

/// Between the chord and the curve; positive if that turns left.
double segment_area(const ConicBezier& piece, int halvings) {
  const Point2 chord = piece.end - piece.start;
  if (halvings == 0) return cross(piece.control - piece.start, chord) / 3;  // as for a parabola
  const auto [before, after] = piece.split(0.5);
  return cross(before.end - piece.start, chord) / 2 + segment_area(before, halvings - 1) +
         segment_area(after, halvings - 1);
}

void append_flattened(const ConicBezier& piece, double sagitta, Outline& points) {
  if (bulge_of(piece) <= sagitta) return points.push_back(piece.end);
  for (const ConicBezier& half : piece.split(0.5)) append_flattened(half, sagitta, points);
}

}  // namespace

Contour solid_profile(const Contour& profile) {
  Contour loop = without_rounding(profile, "the profile");
  const std::string name = is_closed(loop) ? "the profile"
                                           : "the profile, which is not a loop and so has its ends "
                                             "joined to the axis,";
  const Point2 first = loop.front().from, last = loop.back().to;
  if (norm(last - first) > 0) {
    for (const Arc& arc : polyline({last, {0, last.y}, {0, first.y}, first})) loop.push_back(arc);
  }
  loop = sheet_profile(loop, name);
  return signed_area(loop) < 0 ? reversed(loop) : loop;
}

Contour sheet_profile(const Contour& profile, const std::string& name) {
  Contour contour = without_rounding(profile, name);
  ProfilePieces pieces;
  pieces.add(contour, 0);
  if (pieces.next.back() == 0 && pieces.curves.size() < 3) refuse_shape(name + " encloses no area");
  pieces.require_apart(resolution(sampled(contour, 4)), name);
  return contour;
}

void require_simple(const std::vector<Contour>& contours, const std::string& name) {
  double margin = 0;
  for (const Contour& contour : contours) {
    margin = std::max(margin, resolution(sampled(contour, 4)));
  }
  // Rounding leaves such lines between walls that meet, and their neighbours would seem to touch.
  const double shortest = 1000 * margin;
  const auto is_needless = [&](const Arc& arc) {
    return arc.conic.is_line() &&
           (std::max(arc.from.x, arc.to.x) <= margin || norm(arc.to - arc.from) <= shortest);
  };
  ProfilePieces pieces;
  for (Contour contour : contours) {
    contour.erase(std::remove_if(contour.begin(), contour.end(), is_needless), contour.end());
    pieces.add(contour, shortest);
  }
  pieces.require_apart(margin, name);
}

bool is_closed(const Contour& profile) {
  const Point2 first = profile.front().from, last = profile.back().to;
  return norm(last - first) == 0 || (first.x == 0 && last.x == 0);
}

double signed_area(const Contour& profile) {
  double area = signed_area(corners_of(profile));
  for (const Arc& arc : profile) {
    if (arc.conic.is_line()) continue;
    for (const ConicBezier& piece : beziers(arc)) {
      area += cross(piece.start - arc.from, piece.end - arc.from) / 2 + segment_area(piece, 8);
    }
  }
  return area;
}

Outline corners_of(const Contour& contour) {
  Outline corners;
  for (const Arc& arc : contour) corners.push_back(arc.from);
  if (!contour.empty()) corners.push_back(contour.back().to);
  return corners;
}

Outline flattened(const Contour& contour, double sagitta) {
  Outline points{contour.front().from};
  for (const Arc& arc : contour) {
    const double allowed = arc.conic.is_line() ? HUGE_VAL : sagitta;
    for (const ConicBezier& piece : beziers(arc)) append_flattened(piece, allowed, points);
  }
  return points;
}

Bounds profile_box(const ConicBezier& piece) {
  return {{-piece.support({-1, 0}), -piece.support({0, -1}), 0},
          {piece.support({1, 0}), piece.support({0, 1}), 0}};
}

}  // namespace aktis
