// Samples uniform points in the region of a volume source: a solid, a medium, or the part of a
// solid with one medium. docs/methods/volume-sources.md explains the method.
#pragma once

#include "core/math/random.hpp"
#include "geometry/navigation/locate/location.hpp"
#include "geometry/navigation/traversal/nearest_face.hpp"

namespace aktis {

/// In an explicit hierarchy, a volume that limits another without being its daughter: a later
/// sibling of that one or of an ancestor, or an ancestor from which it protrudes.
struct LimitingVolume {
  std::uint32_t volume;
  bool is_ancestor;
};

/// One of several volumes that are alike, each in its own frame.
struct alignas(16) VolumeCopy {
  std::uint32_t volume, frame;
  std::uint32_t first_limit, limits;  ///< its LimitingVolumes
};

/// Where a point lies with respect to one volume.
struct PointState {
  /// How many solids keep it out of the volume: its own and its limiting volumes.
  int exclusions = 0;
  int daughters = 0;  ///< above 0 within one of them
  std::uint32_t medium = 0;

  AKTIS_FUNCTION bool in_volume() const { return exclusions <= 0 && daughters == 0; }
};

/// Updates `state` for each face on a ray segment, in any order, so that faces which coincide need
/// no special care. Returns false if it passes an edge, or ends on a face.
///
/// A BVH may lead to a daughter more than once, so one end must lie outside all daughters.
AKTIS_FUNCTION bool count_crossings(const GeometryView& geometry, const VolumeCopy& copy,
                                    const LimitingVolume* limits, const Ray& ray, double length,
                                    PointState& state) {
  bool certain = true;
  double last_sheet = -1;
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i <= copy.limits; ++i) {
    const LimitingVolume of =
        i == 0 ? LimitingVolume{copy.volume, true} : limits[copy.first_limit + i - 1];
    const Volume& record = geometry.volumes[of.volume];
    const std::uint32_t own = record.solid;
    const auto count = [&](const FaceHit& face, const Instance& /*instance*/) {
      if (i > 0 && face.solid != own) return false;
      const auto from_end = static_cast<float>(min(std::abs(face.t), std::abs(length - face.t)));
      certain = certain && face.clearance > 2 * geometry.rounding() &&
                from_end * face.cosine > geometry.bump_distance;
      if (face.t < 0 || face.t > length) return false;
      if (face.two_sided) {
        const Sides& sides = geometry.sides[face.solid];
        if (face.t > last_sheet && divides_media(sides, copy.volume)) {
          last_sheet = face.t;
          state.medium = medium_beyond(sides, face.entering);
        }
      } else if (face.solid == own) {
        state.exclusions += face.entering == of.is_ancestor ? -1 : 1;
      } else {
        state.daughters += face.entering ? 1 : -1;
      }
      return false;
    };
    nearest_face(geometry, i == 0 ? record.contents : BvhLink::to(LinkTarget::nothing),
                 record.boundary, ray, FaceHit::farthest_behind(geometry.bump_distance),
                 length + geometry.edge_zone(), count);
  }
  return certain;
}

/// Holds the points whose dot product with `normal` is at most `height`.
struct alignas(16) CellWall {
  Vec3d normal;
  double height;
};

/// A convex cell that covers a part of the region, in the frame of each of some VolumeCopies.
struct alignas(16) RegionCell {
  static constexpr std::uint32_t clear = none;

  std::uint32_t first_vertex;
  std::uint32_t first_copy, copies;
  std::uint32_t anchor;  ///< `clear` if all its points lie in the region
};

/// A located point outside all daughters, from which the points of a cell are tested.
struct alignas(16) CellAnchor {
  Vec3d position;
  int exclusions;
  std::uint32_t layer;  ///< the cell's CellLayer, or none
};

/// In a cell whose part of the region is a very thin layer along a curved surface: a line along
/// `direction` meets that part only between `from` and `to` beyond the surface.
struct alignas(16) CellLayer {
  ExactSurface surface;
  Vec3d direction;
  double from, to;
  std::uint32_t first_wall, walls;  ///< the cell's CellWalls

  /// Moves a point of the cell to the given fraction of the way through the layer.
  AKTIS_FUNCTION Vec3d place(const Vec3d& point, float fraction) const {
    const Vec3d start = surface.to_own(point), along = surface.to_own.matrix * direction;
    double t = 0;
    AKTIS_NO_UNROLL
    for (int newton_step = 0; newton_step < 4; ++newton_step) {
      const Vec3d p = fma(t, along, start);
      const double r = max(distance_from_z_axis(p), 1e-100);
      const double radial = surface.conic.slope_r(r, p.z) * std::fma(p.x, along.x, p.y * along.y);
      t -= r * surface.conic.value(r, p.z) /
           std::fma(r * along.z, surface.conic.slope_z(r, p.z), radial);
    }
    return fma(t + std::fma(double{fraction}, to - from, from), direction, point);
  }
};

/// A tetrahedron of a cell or, if that has a layer, a triangle of one of its walls.
struct CellPiece {
  std::uint32_t cell;
  std::uint32_t corners;  ///< a byte each, counted from the cell's first vertex
};

/// An entry of an alias table: Walker, ACM Trans. Math. Softw. 3(3), 1977.
struct alignas(16) PieceChoice {
  CellPiece first, second;
  double first_share;
};

struct RegionView {
  GeometryView geometry;
  const PieceChoice* choices = nullptr;
  const RegionCell* cells = nullptr;
  const std::uint32_t* media = nullptr;  ///< of each cell, or of its anchor
  const Vec3d* vertices = nullptr;
  const CellAnchor* anchors = nullptr;
  const CellLayer* layers = nullptr;
  const CellWall* walls = nullptr;
  const VolumeCopy* copies = nullptr;
  const LimitingVolume* limits = nullptr;
  std::uint32_t choice_count = 0;
  std::uint32_t medium = none;  ///< none for any

  /// Draws a point that is uniform in all the cells, and returns whether it lies in the region.
  /// `draw(i)` gives independent Uniforms, and each `number` of a try has two of its own. Without
  /// `Rays`, it also returns false for each point that needs a test.
  template <bool Rays = true, class Draw>
  AKTIS_FUNCTION bool try_point(const Draw& draw, std::uint32_t number, Location& at) const {
    AKTIS_EXPECT(choice_count > 0);
    const Uniforms u = draw(2 * number);
    const double place = fine_uniform(u) * choice_count;
    const std::uint32_t index = min(static_cast<std::uint32_t>(place), choice_count - 1);
    const PieceChoice& choice = load(choices[index]);
    const CellPiece piece = place - index < choice.first_share ? choice.first : choice.second;
    const RegionCell& cell = load(cells[piece.cell]);
    if (!Rays && cell.anchor != RegionCell::clear) return false;
    std::uint32_t which = 0;
    if (cell.copies > 1) {
      which = min(static_cast<std::uint32_t>(fine_uniform(draw(2 * number + 1)) * cell.copies),
                  cell.copies - 1);
    }
    const VolumeCopy& copy = load(copies[cell.first_copy + which]);
    const bool is_clear = !Rays || cell.anchor == RegionCell::clear;
    const CellAnchor anchor = is_clear ? CellAnchor{{}, 0, none} : load(anchors[cell.anchor]);
    Vec3d local = point_in(cell, piece, u.a, u.b, anchor.layer == none ? u.c : 0);
    if (anchor.layer != none) {
      const CellLayer& layer = layers[anchor.layer];
      local = layer.place(local, u.c);
      if (!is_within_walls(layer, local)) return false;
    }
    const Transform to_world = load(geometry.frames[copy.frame]).to_world;
    at = {to_world.to_outer(local), copy.volume, media[piece.cell]};
    if (is_clear) return true;

    // As directions are floats, the point becomes the end of the ray.
    const Vec3d start = to_world.to_outer(anchor.position), offset = at.position - start;
    const double length = norm(offset);
    if (length == 0) return false;
    const Ray ray{start, cast<float>((1 / length) * offset)};
    PointState state{anchor.exclusions, 0, at.medium};
    const bool certain = count_crossings(geometry, copy, limits, ray, length, state);
    at = {ray.at(length), copy.volume, state.medium};
    return certain && state.in_volume() && (medium == none || state.medium == medium);
  }

 private:
  /// A number of 48 bits, from `d` and `open`.
  AKTIS_FUNCTION static double fine_uniform(const Uniforms& u) {
    return std::fma(double{u.open}, 0x1p-24, double{u.d});
  }

  /// The gaps between three sorted uniform numbers are uniform barycentric coordinates. With c = 0,
  /// the point is uniform in the triangle of the first three corners.
  AKTIS_FUNCTION Vec3d point_in(const RegionCell& cell, const CellPiece& piece, float a, float b,
                                float c) const {
    const auto corner = [&](unsigned i) {
      return vertices[cell.first_vertex + (piece.corners >> 8 * i & 0xffU)];
    };
    const double high = max(max(a, b), c), middle = max(min(a, b), min(max(a, b), c));
    const double low = min(min(a, b), c);
    const Vec3d p = corner(0), q = corner(1), r = corner(2);
    return fma(low, corner(3) - r, fma(middle, r - q, fma(high, q - p, p)));
  }

  AKTIS_FUNCTION bool is_within_walls(const CellLayer& layer, const Vec3d& point) const {
    bool within = true;
    AKTIS_NO_UNROLL
    for (std::uint32_t i = 0; i < layer.walls; ++i) {
      const CellWall& wall = load(walls[layer.first_wall + i]);
      within = within && dot(wall.normal, point) <= wall.height;
    }
    return within;
  }
};

}  // namespace aktis
