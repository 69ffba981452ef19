// A rod is followed from end to end, and its cross-sections are tested against the other solid.
#include "geometry/scene/nesting/rods.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace aktis {
namespace {

// These are in widths of the rod.
constexpr double least_rod_length = 20;
constexpr double longest_oblique_crossing = 20;
constexpr double least_insertion = 10;  // of an end, or into a narrow solid
constexpr double least_broad_size = 5;

constexpr int section_corners = 16;

/// A straight piece of a rod, along z, or a bend about z.
struct RodPiece {
  Affine frame;
  Outline section;  ///< in the plane of x and y, or of r and z
  bool is_bend = false;
  double from = 0, to = 0;  ///< z, or degrees

  /// `share` runs from 0 to 1 along the piece.
  Vec3d at(Point2 p, double share) const {
    const double along = from + share * (to - from);
    if (!is_bend) return frame({p.x, p.y, along});
    const SinCos angle = sincos_degrees(along);
    return frame({p.x * angle.cos, p.x * angle.sin, p.y});
  }
  Bounds section_box() const {
    Bounds box;
    for (const Point2 p : section) box.add(Vec3d{p.x, p.y, 0});
    return box;
  }
  Point2 middle() const { return {section_box().centre().x, section_box().centre().y}; }
  Vec3d end(double share) const { return at(middle(), share); }
  double width() const { return largest_magnitude(section_box().size()) * max_scale(frame); }
  double length() const {
    return std::abs(to - from) * (is_bend ? middle().x * pi / 180 : 1) * max_scale(frame);
  }
};

/// The box around a mesh, along the axis about which it is most nearly square.
RodPiece piece_of(const Mesh& mesh, const Affine& placement) {
  const Bounds box = bounds_of(mesh.vertices);
  const auto oblongness = [size = box.size()](int axis) {
    return std::abs(std::log(size[(axis + 1) % 3] / size[(axis + 2) % 3]));
  };
  int axis = 2;
  for (const int other : {0, 1}) axis = oblongness(other) < oblongness(axis) ? other : axis;
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  const Rotation<double> to_axes{Vec3d{}.with(u, 1), Vec3d{}.with(v, 1), Vec3d{}.with(axis, 1)};
  const Vec3d a = to_axes * box.lower, b = to_axes * box.upper;
  return {placement * Affine{inverse(to_axes), {}},
          {{a.x, a.y}, {b.x, a.y}, {b.x, b.y}, {a.x, b.y}},
          false,
          a.z,
          b.z};
}

/// A ring with a compact section is a bend. Anything else stands for the cylinder around it.
RodPiece piece_of(const Revolved& revolved, const Affine& placement) {
  const auto [start, sweep] = revolved.angles;
  RodPiece ring{placement, {}, true, start, start + sweep};
  for (const Contour& contour : revolved.contours) {
    for (const Point2 p : sampled(contour, section_corners)) ring.section.push_back(p);
  }
  const Bounds box = ring.section_box();
  if (box.lower.x > 0 && box.size().y < 4 * box.size().x) return ring;
  RodPiece cylinder{placement, {}, false, box.lower.y, box.upper.y};
  for (int i = 0; i < section_corners; ++i) {
    const SinCos angle = sincos_degrees(360.0 * i / section_corners);
    cylinder.section.push_back(box.upper.x * Point2{angle.cos, angle.sin});
  }
  return cylinder;
}

/// False unless the tree is a union.
bool collect_pieces(const CsgNode& node, const Affine& outer, std::deque<RodPiece>& pieces) {
  const Affine placement = outer * node.placement;
  if (const auto* boolean = std::get_if<Boolean>(&node.content)) {
    return boolean->operation == Operation::unite &&
           std::all_of(
               boolean->operands.begin(), boolean->operands.end(),
               [&](const CsgNode& each) { return collect_pieces(each, placement, pieces); });
  }
  const auto* mesh = std::get_if<Mesh>(&node.content);
  pieces.push_back(mesh != nullptr ? piece_of(*mesh, placement)
                                   : piece_of(std::get<Revolved>(node.content), placement));
  return true;
}

/// Pieces that are joined end to end.
struct Rod {
  std::deque<RodPiece> pieces;
  double width = 0;

  /// Adds the piece if it continues either end.
  bool join(RodPiece piece) {
    for (int turn = 0; turn < 2; ++turn, std::swap(piece.from, piece.to)) {
      if (pieces.empty() || norm(piece.end(0) - pieces.back().end(1)) < width / 2) {
        pieces.push_back(piece);
        return true;
      }
      if (norm(piece.end(1) - pieces.front().end(0)) < width / 2) {
        pieces.push_front(piece);
        return true;
      }
    }
    return false;
  }
};

std::optional<Rod> rod_of(const Shape& shape) {
  if (std::holds_alternative<Mesh>(shape) || std::holds_alternative<Wires>(shape)) return {};
  std::deque<RodPiece> loose;
  const auto* csg = std::get_if<CsgSolid>(&shape);
  if (csg != nullptr ? !collect_pieces(csg->tree(), {}, loose)
                     : !collect_pieces(as_operand(shape), {}, loose)) {
    return {};
  }
  Rod rod;
  double length = 0;
  for (const RodPiece& piece : loose) {
    rod.width = std::max(rod.width, piece.width());
    length += piece.length();
  }
  if (length <= least_rod_length * rod.width) return {};
  while (!loose.empty()) {
    auto next = loose.begin();
    while (next != loose.end() && !rod.join(*next)) ++next;
    if (next == loose.end()) return {};
    loose.erase(next);
  }
  return rod;
}

/// A stretch of a rod whose sections all lie inside a solid, all outside it, or all `on` its wall.
struct RodStretch {
  Side side;
  double length;
};

/// Nothing for a section that lies wholly in the solid's surface.
std::optional<Side> side_of_section(const RodPiece& piece, const Outline& points, double share,
                                    const Body& body, double tolerance) {
  bool inside = false, outside = false;
  for (const Point2 point : points) {
    const Side side = body.side(piece.at(point, share), tolerance);
    inside = inside || side == Side::inside;
    outside = outside || side == Side::outside;
  }
  if (!inside && !outside) return {};
  return inside && outside ? Side::on : inside ? Side::inside : Side::outside;
}

/// It ends early at a stretch that lies in the wall for too long.
std::vector<RodStretch> stretches_of(const Rod& rod, const Transform& to_body, const Body& body,
                                     double tolerance) {
  std::vector<RodStretch> stretches;
  for (RodPiece piece : rod.pieces) {
    piece.frame = to_affine(to_body) * piece.frame;
    const Outline middle{piece.middle()};
    Outline all = piece.section;
    all.push_back(middle[0]);
    const double length = piece.length();
    double done = 0, step = 1;
    while (step > 0) {
      const double distance = body.distance(piece.at(middle[0], done / length), Bounds::huge);
      const std::optional<Side> side = side_of_section(piece, distance > rod.width ? middle : all,
                                                       done / length, body, tolerance);
      step = std::max(distance - rod.width, std::clamp(distance, rod.width / 32, rod.width / 2));
      step = std::min(step, length - done);
      done += step;
      if (side && (stretches.empty() || stretches.back().side != *side))
        stretches.push_back({*side, 0});
      if (stretches.empty()) continue;
      RodStretch& last = stretches.back();
      last.length += step;
      if (last.side == Side::on && last.length > longest_oblique_crossing * rod.width)
        return stretches;
    }
  }
  return stretches;
}

Passage passage_of(const std::vector<RodStretch>& stretches, double width, bool is_broad) {
  Passage passage = stretches.size() > 1 ? Passage::clear : Passage::not_a_passage;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const auto [side, length] = stretches[i];
    const bool is_end = i == 0 || i + 1 == stretches.size();
    const bool grazes =
        side == Side::on && (is_end || stretches[i - 1].side == stretches[i + 1].side);
    const bool pokes =
        side == Side::inside && (is_end || !is_broad) && length < least_insertion * width;
    if (grazes || pokes) return Passage::not_a_passage;
    if (is_end && side == Side::outside && length < width) passage = Passage::short_end;
  }
  return passage;
}

double middle_size(const Bounds& box) {
  const Vec3d s = box.size();
  return std::max(std::min(s.x, s.y), std::min(std::max(s.x, s.y), s.z));
}

}  // namespace

std::vector<Passage> find_passages(const Expansion& expansion, const std::vector<Body>& bodies,
                                   const std::vector<bool>& closed,
                                   const std::vector<NearPair>& pairs, double least_tolerance,
                                   std::vector<Containment>& precedences) {
  const Detector& detector = *expansion.detector;
  std::map<std::uint32_t, std::optional<Rod>> rods;
  const auto rod_at = [&](std::uint32_t placed) -> const std::optional<Rod>& {
    const std::uint32_t shape = expansion.solids[placed].solid->shape;
    const auto [entry, is_new] = rods.try_emplace(shape);
    if (is_new) entry->second = rod_of(detector.shapes[shape]);
    return entry->second;
  };
  const auto passage_through = [&](std::uint32_t placed, std::uint32_t host, double tolerance) {
    const std::optional<Rod>&rod = rod_at(placed), &other = rod_at(host);
    const Solid& solid = *expansion.solids[host].solid;
    const Body& body = bodies[solid.shape];
    if (!rod || body.is_wires() || (solid.surface && can_detect(detector.surfaces[*solid.surface])))
      return Passage::not_a_passage;
    const Transform to_host = inverse(expansion.to_world(host)) * expansion.to_world(placed);
    const double breadth = other ? other->width : middle_size(body.bounds());
    const Passage passage = passage_of(stretches_of(*rod, to_host, body, tolerance), rod->width,
                                       breadth >= least_broad_size * rod->width);
    if (passage != Passage::not_a_passage) precedences.push_back({placed, host});
    return passage;
  };

  std::vector<Passage> passages(pairs.size(), Passage::not_a_passage);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto& [first, second, relation] = pairs[i];
    if (relation.kind != Relation::Kind::overlap || !closed[first] || !closed[second]) continue;
    const double tolerance = std::max(relation.tolerance, least_tolerance);
    passages[i] = passage_through(first, second, tolerance);
    if (passages[i] == Passage::not_a_passage)
      passages[i] = passage_through(second, first, tolerance);
  }
  return passages;
}

}  // namespace aktis
