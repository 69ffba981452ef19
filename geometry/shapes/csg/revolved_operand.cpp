// The faces of a solid of revolution, and its interior as half-spaces.
#include <algorithm>
#include <map>

#include "geometry/shapes/csg/operands.hpp"

namespace aktis {
namespace {

class RevolvedBuilder {
 public:
  RevolvedBuilder(const Revolved& revolved, const Affine& placement, Operands& operands)
      : revolved_(revolved),
        angles_(revolved.angles),
        placement_(placement),
        to_own_(inverse(placement)),
        operands_(operands),
        operand_(operands.list.back()),
        interior_(operand_.interior.emplace()) {}

  void run() {
    std::vector<std::pair<const Arc*, std::vector<ConicBezier>>> arcs;
    for (const Contour& contour : revolved_.contours) {
      for (const Arc& arc : contour) {
        if (arc.conic.is_line() && arc.from.x == 0 && arc.to.x == 0) continue;
        arcs.emplace_back(&arc, beziers(arc));
        for (const ConicBezier& piece : arcs.back().second) {
          levels_.insert(levels_.end(), {piece.start.y, piece.end.y});
          extent_.add(Vec3d{-piece.support({-1, 0}), 0, piece.start.y});
          extent_.add(Vec3d{piece.support({1, 0}), 0, piece.end.y});
        }
        widen_seam(
            std::max(distance_to_conic(arc.conic, arc.from), distance_to_conic(arc.conic, arc.to)));
      }
    }
    if (arcs.empty()) return;
    operands_.is_sheet = revolved_.is_sheet;
    add_levels();
    add_sector();
    Bounds own;
    for (const auto& [arc, pieces] : arcs) {
      const FacePart part(pieces, angles_, placement_);
      operand_.bounds.add(part.bounds());
      own.add(part.bounds(to_own_));
      if (arc->conic.is_line() && level_of(arc->from.y) == level_of(arc->to.y)) {
        add_ring(*arc);
      } else {
        add_wall(*arc, part);
      }
    }
    widen_seam(0x1p-50 * (extent_.upper.x + norm(to_own_.shift)));
    for (const auto& [key, radius] : discs_) add_disc(key.first, key.second, radius);
    add_interior();
    add_box(own);
  }

 private:
  struct WallPiece {
    ConicBezier piece;
    RevolvedInterior::Divider divider;
    std::size_t lowest, highest;  ///< levels
    bool is_outer;                ///< the solid lies towards the axis
  };
  using Walls = std::vector<const WallPiece*>;

  void widen_seam(double own_distance) {
    operands_.seam = std::max(operands_.seam, 4 * own_distance * max_scale(placement_));
  }

  /// The side of the plane where dot(normal, point), in the operand's frame, is below `height`.
  HalfSpace add_plane(const Vec3d& normal, double height) {
    const Vec3d turned = unrotate(to_own_.matrix, normal);
    const double length = norm(turned);
    return {operands_.add_surface(ExactSurface::plane(
        (1 / length) * turned, (height - dot(normal, to_own_.shift)) / length))};
  }

  HalfSpace add_conic(const Conic& conic) {
    return {operands_.add_surface(ExactSurface::revolved(conic, placement_))};
  }

  /// `corners` are in the operand's frame, and may be wound either way.
  OperandFace& add_flat_face(HalfSpace inside, ConvexPolygon corners) {
    std::uint32_t surface = inside.surface;
    if (inside.is_above) {
      const Affine plane = operands_.surfaces[surface].to_own;
      surface = operands_.add_surface(ExactSurface::plane(-plane.matrix.z, plane.shift.z));
      operands_.canonical[surface] = inside;
    }
    for (Vec3d& corner : corners) corner = placement_(corner);
    if (dot(area_normal(corners), operands_.surfaces[surface].to_own.matrix.z) < 0) {
      std::reverse(corners.begin(), corners.end());
    }
    return add_face(surface, FacePart(std::move(corners)));
  }

  OperandFace& add_face(std::uint32_t surface, FacePart part) {
    const auto operand = static_cast<std::uint32_t>(operands_.list.size() - 1);
    return operands_.faces.emplace_back(OperandFace{operand, surface, std::move(part)});
  }

  /// Heights within the flush distance of each other make one level.
  void add_levels() {
    std::sort(levels_.begin(), levels_.end());
    const double flush = flush_distance * norm(to_own_.matrix.z);
    std::vector<double> kept;
    for (const double z : levels_) {
      if (kept.empty() || z - kept.back() > flush) kept.push_back(z);
      widen_seam(z - kept.back());
    }
    levels_ = std::move(kept);
    for (const double z : levels_) below_level_.push_back(add_plane({0, 0, 1}, z));
  }

  std::size_t level_of(double z) const {
    return std::upper_bound(levels_.begin(), levels_.end(), z) - levels_.begin() - 1;
  }

  double padding() const { return 0x1p-10 * extent_.diagonal() + 64 * flush_distance; }

  void add_sector() {
    // Two cuts that are flush with each other are none.
    const double gap = (360 - angles_.sweep) * pi / 180 * extent_.upper.x * max_scale(placement_);
    if (gap <= flush_distance) angles_.sweep = 360;
    const double start = angles_.start, sweep = angles_.sweep;
    if (sweep == 360) return;
    interior_.is_reflex = sweep > 180;
    const Bounds cut = extent_.padded(padding());
    // The two cuts of a half make one face.
    const bool is_half = std::abs(sweep - 180) < 1e-9;
    if (is_half) widen_seam(std::abs(sweep - 180) * cut.upper.x);
    const double inner = is_half ? -cut.upper.x : cut.lower.x;
    for (const double side : {-1, 1}) {
      if (is_half && side > 0) return interior_.sector.push_back(interior_.sector.front());
      const SinCos angle = sincos_degrees(side < 0 ? start : start + sweep);
      interior_.sector.push_back(add_plane({-side * angle.sin, side * angle.cos, 0}, 0));
      const auto at = [&](double r, double z) { return Vec3d{r * angle.cos, r * angle.sin, z}; };
      if (revolved_.is_sheet) continue;
      add_flat_face(interior_.sector.back(),
                    {at(inner, cut.lower.z), at(cut.upper.x, cut.lower.z),
                     at(cut.upper.x, cut.upper.z), at(inner, cut.upper.z)});
    }
  }

  /// All the rings of a solid that lie at one level and face one way make one face.
  void add_ring(const Arc& arc) {
    const bool faces_up = arc.to.x < arc.from.x;
    const auto [inner, outer] = std::minmax(arc.from.x, arc.to.x);
    if (!revolved_.is_sheet) {
      double& radius = discs_[{level_of(arc.from.y), faces_up}];
      radius = std::max(radius, outer);
      return;
    }
    std::vector<HalfSpace> limits{add_conic({outer, 0, 1})};
    if (inner > 0) limits.push_back(add_conic({inner, 0, 1}).opposite());
    add_disc(level_of(arc.from.y), faces_up, outer).limits = limits;
  }

  OperandFace& add_disc(std::size_t level, bool faces_up, double radius) {
    const double r = (1 + 0x1p-10) * radius + 64 * flush_distance, z = levels_[level];
    const HalfSpace below = below_level_[level];
    return add_flat_face(faces_up ? below : below.opposite(),
                         {{-r, -r, z}, {r, -r, z}, {r, r, z}, {-r, r, z}});
  }

  void add_wall(const Arc& arc, const FacePart& part) {
    const Conic& c = arc.conic;
    const HalfSpace inside = add_conic(c);
    add_face(inside.surface, part);
    std::optional<HalfSpace> within_diameter;
    if (operands_.surfaces[inside.surface].kind == ExactSurface::Kind::quartic && c.rr != 0) {
      const Point2 on_it{c.r0 - c.r / (2 * c.rr), c.z0}, normal{1, c.rz / (2 * c.rr)};
      within_diameter = add_conic({on_it.x, on_it.y, 1 / norm(normal), normal.y / norm(normal)});
    }
    for (const ConicBezier& piece : part.profile()) {
      const std::size_t first = level_of(piece.start.y), last = level_of(piece.end.y);
      if (first == last) continue;
      const bool rises = last > first;
      walls_.push_back({piece,
                        {rises ? inside : inside.opposite(), within_diameter, rises == (c.rr > 0)},
                        std::min(first, last),
                        std::max(first, last),
                        rises});
    }
  }

  std::uint32_t add_node(const RevolvedInterior::Divider& divider, std::uint32_t within,
                         std::uint32_t beyond) {
    interior_.nodes.push_back({divider, within, beyond});
    return static_cast<std::uint32_t>(interior_.nodes.size() - 1);
  }

  /// The node for the space between two levels that has these walls in it. `outermost` tells
  /// whether the solid lies beyond them all.
  std::uint32_t partition(Walls walls, std::size_t low, std::size_t high, bool outermost) {
    if (walls.empty()) return outermost ? RevolvedInterior::inside : RevolvedInterior::outside;
    // Away from the wall's ends, and from its middle, where it may touch another.
    const auto height_on = [&](const WallPiece* wall) {
      return 0.5618 * levels_[std::max(wall->lowest, low)] +
             0.4382 * levels_[std::min(wall->highest, high)];
    };
    const auto is_within = [&](const WallPiece* wall, const WallPiece* spanning) {
      const double z = height_on(wall);
      return wall->piece.at(wall->piece.parameter_at_height(z)).x <
             spanning->piece.at(spanning->piece.parameter_at_height(z)).x;
    };
    const auto spanning_end = std::stable_partition(
        walls.begin(), walls.end(),
        [&](const auto* wall) { return wall->lowest <= low && wall->highest >= high; });
    Walls first, second;
    if (spanning_end != walls.begin()) {
      std::stable_sort(walls.begin(), spanning_end, is_within);
      const WallPiece* const middle = walls[(spanning_end - walls.begin()) / 2];
      for (const WallPiece* wall : walls) {
        if (wall != middle) (is_within(wall, middle) ? first : second).push_back(wall);
      }
      const std::uint32_t within = partition(std::move(first), low, high, middle->is_outer);
      return add_node(middle->divider, within, partition(std::move(second), low, high, outermost));
    }
    std::vector<std::size_t> ends;
    for (const WallPiece* wall : walls) {
      if (wall->lowest > low) ends.push_back(wall->lowest);
      if (wall->highest < high) ends.push_back(wall->highest);
    }
    std::sort(ends.begin(), ends.end());
    const std::size_t level = ends[ends.size() / 2];
    for (const WallPiece* wall : walls) {
      if (wall->lowest < level) first.push_back(wall);
      if (wall->highest > level) second.push_back(wall);
    }
    const std::uint32_t below = partition(std::move(first), low, level, outermost);
    return add_node({below_level_[level]}, below,
                    partition(std::move(second), level, high, outermost));
  }

  void add_interior() {
    if (revolved_.is_sheet) return;
    Walls all;
    for (const WallPiece& wall : walls_) all.push_back(&wall);
    const std::uint32_t between = partition(std::move(all), 0, levels_.size() - 1, false);
    interior_.root = add_node({below_level_.front()}, RevolvedInterior::outside,
                              add_node({below_level_.back()}, between, RevolvedInterior::outside));
  }

  /// The levels bound the solid along its axis already.
  void add_box(const Bounds& own) {
    const Bounds box = own.padded(0.02 * extent_.upper.x + 64 * flush_distance);
    for (int axis = 0; axis < 2; ++axis) {
      interior_.box.push_back(add_plane(Vec3d{}.with(axis, 1), box.upper[axis]));
      interior_.box.push_back(add_plane(Vec3d{}.with(axis, -1), -box.lower[axis]));
    }
  }

  const Revolved& revolved_;
  AngleRange angles_;
  Affine placement_, to_own_;
  Operands& operands_;
  Operand& operand_;
  RevolvedInterior& interior_;
  Bounds extent_;  ///< of the profile, with r along x
  std::vector<double> levels_;
  std::vector<HalfSpace> below_level_;
  std::vector<WallPiece> walls_;
  std::map<std::pair<std::size_t, bool>, double> discs_;  ///< the radius, by level and facing up
};

}  // namespace

void add_revolved(const Revolved& revolved, const Affine& placement, Operands& operands) {
  RevolvedBuilder(revolved, placement, operands).run();
}

}  // namespace aktis
