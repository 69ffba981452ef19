#include "geometry/scene/contact/followed_curves.hpp"

#include <map>
#include <set>

#include "geometry/mesh/edges.hpp"

namespace aktis {
namespace {

/// A facet's normal is within 16 degrees of its surface's, so a circle has at least 12 facets.
/// Fewer are taken for a true polygon.
constexpr double least_facet_cosine = 0.96;
/// With that angle, the depth of a chord as a part of its length.
constexpr double deepest_chord = 0.075;

/// A triangle that lies along a curved surface. All is in the frame of the exact solid.
struct ChordFacet {
  std::uint32_t number;  ///< as FaceHit::number
  Triangle triangle;
  Vec3d normal;                         ///< a unit vector, on the upper side of the surface
  std::array<Vec3d, 3> surface_normal;  ///< at the corners
  std::array<double, 3> height;         ///< of the corners above the surface
  double lowest, highest;               ///< of those heights
  double sag = 0;      ///< how far the surface bends away from the plane through those heights
  bool over = false;   ///< some of it lies over a visible part of the face
  bool cuts = false;   ///< it passes through the face, with all its corners on one side
  bool sinks = false;  ///< those corners are inside the other solid, which it faces

  double farthest() const { return std::max(-lowest, highest); }
  /// Its corners lie on one surface that is parallel to this one.
  bool is_level(double tolerance) const { return highest - lowest <= sag / 4 + 2 * tolerance; }
};

/// The corners of a polygon, the middles of its edges, and a point within.
std::vector<Vec3d> points_across(const ConvexPolygon& polygon) {
  std::vector<Vec3d> points = polygon;
  for (std::size_t i = 0; i < polygon.size(); ++i)
    points.push_back(0.5 * (polygon[i] + polygon[(i + 1) % polygon.size()]));
  points.push_back(point_in(polygon));
  return points;
}

ConvexPolygon part_within(const Triangle& triangle, const Bounds& box) {
  ConvexPolygon part(triangle.corner.begin(), triangle.corner.end());
  for (const Vec3d& axis : {Vec3d{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})
    part = clipped(clipped(part, axis, dot(axis, box.lower)), -axis, -dot(axis, box.upper));
  return part;
}

/// Whether the facets turn as the surface does. A flat lid on the rim of a shallow dish does not.
bool turn_with_surface(const std::vector<const ChordFacet*>& chords) {
  Bounds own, of_surface;
  for (const ChordFacet* chord : chords) {
    own.add(chord->normal);
    for (const Vec3d& normal : chord->surface_normal) of_surface.add(normal);
  }
  return chords.size() >= 3 && own.diagonal() > 0.55 * of_surface.diagonal();
}

/// Compares a mesh with the faces of an exact solid that lie on one curved surface.
class CurveFollower {
 public:
  CurveFollower(const ContactBody& mesh, const ContactBody& exact, const Transform& to_exact,
                double tolerance, const std::vector<std::uint32_t>& leaves)
      : facets_(mesh.body.facets()),
        boundary_(exact.body.boundary()),
        leaves_(leaves),
        surface_(boundary_.surface_of(boundary_.faces[leaves.front()])),
        to_exact_(to_exact),
        tolerance_(tolerance),
        both_closed_(mesh.closed && exact.closed) {}

  /// Adds all but the faces to `result`. True if the mesh follows the surface.
  bool examine(FollowedCurves& result) const {
    const std::vector<ChordFacet> chords = find_chords(0);
    const double slack = tolerance_ + scatter(chords);
    std::vector<const ChordFacet*> following, cutting;
    double error = 0, gap = Bounds::huge;
    for (const ChordFacet& chord : chords) {
      if (chord.over && (chord.farthest() <= slack || sinks_evenly(chord))) {
        following.push_back(&chord);
        error = std::max(error, chord.sag + chord.farthest());
      } else if (chord.cuts && chord.is_level(tolerance_)) {
        cutting.push_back(&chord);
        gap = std::min(gap, chord.farthest());
      }
    }
    if (turn_with_surface(cutting)) result.closed_gap = gap;
    if (error <= tolerance_ || !turn_with_surface(following)) return false;
    result.facet_error = std::max(result.facet_error, error);
    add_facets(find_chords(error), slack, result.facets);
    return true;
  }

 private:
  /// A part that was made a little too large, so that it would be sure to touch.
  bool sinks_evenly(const ChordFacet& chord) const {
    return chord.sinks && chord.is_level(tolerance_);
  }

  /// Corners that lie a little to both sides of the surface show no gap: they had too few digits.
  double scatter(const std::vector<ChordFacet>& chords) const {
    double below = 0, above = 0, sag = 0;
    for (const ChordFacet& chord : chords) {
      if (!chord.over) continue;
      below = std::max(below, -chord.lowest);
      above = std::max(above, chord.highest);
      sag = std::max(sag, chord.sag);
    }
    const double widest = std::max(below, above);
    return std::min(below, above) > tolerance_ && widest <= sag / 4 ? widest : 0;
  }

  /// The triangles along the faces whose corners are within their own sag of them, or within
  /// `reach`.
  std::vector<ChordFacet> find_chords(double reach) const {
    std::map<std::uint32_t, ChordFacet> found;
    const Transform to_mesh = inverse(to_exact_);
    for (const std::uint32_t leaf : leaves_) {
      const BoundaryFace& face = boundary_.faces[leaf];
      const Bounds there = face.bounds.transformed(to_mesh);
      const auto is_near = [&](const Bounds& box) {
        const double margin = reach + tolerance_ + 2 * deepest_chord * box.diagonal();
        return box.padded(margin).overlaps(there) &&
               std::abs(surface_.height(to_exact_.to_outer(box.centre()))) <=
                   margin + 0.5 * box.diagonal();
      };
      facets_.bvh().search(is_near, [&](std::uint32_t pair) {
        for (int half = 0; half < facets_.triangle_count(pair); ++half) {
          std::optional<ChordFacet> chord = as_chord(2 * pair + half, reach);
          if (!chord) continue;
          const Bounds around = face.bounds.padded(chord->sag + chord->farthest() + tolerance_);
          const ConvexPolygon part = part_within(chord->triangle, around);
          if (part.size() >= 3)
            place_on(face, part, found.emplace(chord->number, *chord).first->second);
        }
      });
    }
    std::vector<ChordFacet> chords;
    chords.reserve(found.size());
    for (const auto& entry : found) chords.push_back(entry.second);
    return chords;
  }

  Triangle triangle(std::uint32_t number) const {
    return facets_.triangle(number / 2, static_cast<int>(number % 2)).transformed(to_exact_);
  }

  std::optional<ChordFacet> as_chord(std::uint32_t number, double reach) const {
    ChordFacet chord{number, triangle(number), {}, {}, {}, 0, 0};
    const std::array<Vec3d, 3>& corner = chord.triangle.corner;
    if (norm(chord.triangle.normal()) == 0) return {};
    chord.normal = normalized(chord.triangle.normal());
    for (int i = 0; i < 3; ++i) {
      const SurfaceOffset offset = offset_from(surface_, corner[i]);
      if (i == 0 && dot(offset.normal, chord.normal) < 0) chord.normal = -chord.normal;
      if (dot(offset.normal, chord.normal) < least_facet_cosine) return {};
      chord.surface_normal[i] = offset.normal;
      chord.height[i] = offset.distance;
    }
    std::tie(chord.lowest, chord.highest) =
        std::minmax({chord.height[0], chord.height[1], chord.height[2]});
    for (int i = 0; i < 3; ++i) {
      const int next = (i + 1) % 3;
      const double middle = offset_from(surface_, 0.5 * (corner[i] + corner[next])).distance;
      // Within a triangle, a quadratic reaches up to 4/3 of its values at the middles of the edges.
      chord.sag = std::max(chord.sag,
                           4 * std::abs(middle - 0.5 * (chord.height[i] + chord.height[next])) / 3);
    }
    if (chord.farthest() > std::max(chord.sag, reach) + tolerance_) return {};
    return chord;
  }

  /// Tests points of the `part` of a chord that is near a face.
  void place_on(const BoundaryFace& face, const ConvexPolygon& part, ChordFacet& chord) const {
    const double side = chord.lowest > tolerance_ ? 1 : chord.highest < -tolerance_ ? -1 : 0;
    for (const Vec3d& point : points_across(part)) {
      const SurfaceOffset offset = offset_from(surface_, point);
      const Vec3d on = projected_on(surface_, point);
      if (boundary_.margin(face, on) <= tolerance_) continue;
      chord.over = true;
      if (side * offset.distance >= -tolerance_) continue;
      const Vec3d outwards = boundary_.normal_at(face, on);
      chord.cuts = true;
      chord.sinks = both_closed_ && side * dot(outwards, offset.normal) < 0 &&
                    dot(outwards, chord.triangle.normal()) < 0;
    }
  }

  /// A flat facet follows the surface if three of its corners lie on it. Where a boolean has cut
  /// the facet, its triangles have further corners that do not.
  void add_facets(const std::vector<ChordFacet>& chords, double slack,
                  std::vector<std::uint32_t>& numbers) const {
    const auto vertex = [&](const ChordFacet& chord, int corner) {
      return facets_.vertex_indices(chord.number / 2)[corner == 0 ? 0 : corner + chord.number % 2];
    };
    DisjointSets flats(chords.size());
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> by_edge;
    for (std::uint32_t i = 0; i < chords.size(); ++i) {
      for (int k = 0; k < 3; ++k) {
        const std::uint32_t from = vertex(chords[i], k), to = vertex(chords[i], (k + 1) % 3);
        const std::uint32_t other = by_edge.emplace(std::minmax(from, to), i).first->second;
        if (are_coplanar(chords[i], chords[other]) || are_coplanar(chords[other], chords[i]))
          flats.join(i, other);
      }
    }
    std::vector<std::set<std::uint32_t>> corners_on(chords.size());
    for (std::uint32_t i = 0; i < chords.size(); ++i) {
      for (int k = 0; k < 3; ++k) {
        if (std::abs(chords[i].height[k]) <= slack || sinks_evenly(chords[i]))
          corners_on[flats.root(i)].insert(vertex(chords[i], k));
      }
    }
    for (std::uint32_t i = 0; i < chords.size(); ++i) {
      if (corners_on[flats.root(i)].size() >= 3) numbers.push_back(chords[i].number);
    }
  }

  bool are_coplanar(const ChordFacet& a, const ChordFacet& b) const {
    return std::all_of(b.triangle.corner.begin(), b.triangle.corner.end(), [&](const Vec3d& p) {
      return std::abs(dot(a.normal, p - a.triangle.corner[0])) <= tolerance_;
    });
  }

  const Facets& facets_;
  const Boundary& boundary_;
  const std::vector<std::uint32_t>& leaves_;
  ExactSurface surface_;
  Transform to_exact_;
  double tolerance_;
  bool both_closed_;
};

/// The FaceHit::number of a leaf of Body::boundary().
std::uint32_t face_number(const Body& body, std::uint32_t leaf) {
  const Vec3d point = body.boundary().faces[leaf].part.inner_point();
  std::pair<double, std::uint32_t> nearest{Bounds::huge, 2 * leaf};
  for (const SolidFace& face : body.faces()) {
    const auto depth = [&](const auto& surface) {
      return std::abs(surface.depths(Triangle{{point, point, point}}).upper);
    };
    if (face.is_curved())
      nearest = std::min(
          nearest, {std::visit(depth, face.surface), static_cast<std::uint32_t>(face.number)});
  }
  return nearest.second;
}

}  // namespace

FollowedCurves find_followed_curves(const ContactBody& mesh, const ContactBody& exact,
                                    const Transform& to_exact, double tolerance) {
  const Body& body = exact.body;
  if (!body.is_csg() && (!body.is_curved_primitive() || body.is_wires())) return {};
  const Boundary& boundary = body.boundary();
  std::map<std::uint32_t, std::vector<std::uint32_t>> leaves_by_surface;
  const Bounds box = mesh.body.bounds().transformed(to_exact);
  boundary.bvh.for_overlapping(box.padded(deepest_chord * box.diagonal()), [&](std::uint32_t leaf) {
    const BoundaryFace& face = boundary.faces[leaf];
    if (!face.part.is_flat())
      leaves_by_surface[boundary.patches[face.patch].surface].push_back(leaf);
  });
  FollowedCurves result;
  for (const auto& [surface, leaves] : leaves_by_surface) {
    if (!CurveFollower(mesh, exact, to_exact, tolerance, leaves).examine(result)) continue;
    for (const std::uint32_t leaf : leaves) result.faces.push_back(face_number(body, leaf));
  }
  return result;
}

}  // namespace aktis
