#include "geometry/scene/contact/face_separators.hpp"

#include <algorithm>
#include <iterator>

namespace aktis {
namespace {

constexpr std::size_t max_separators = 1 << 12;
/// Nothing is learnt of a strip of this share of a face's width, if any solid stands on it; or of a
/// wider one, if a solid there has many separators.
constexpr double negligible_share = 0x1p-12, small_share = 0x1p-5;
constexpr std::size_t many_separators = 256;
constexpr int csg_segments = 64;  ///< of the facets that stand for a curved face of a CSG solid

/// Whether a triangle of Body::facets() lies in the solid's true surface, and is not a chord of it.
bool is_true_facet(const Body& body, const Triangle& triangle) {
  const auto lies_in = [&](const SolidFace& face) {
    const auto* plane = std::get_if<PlaneSurface>(&face.surface);
    if (plane == nullptr || face.outline.empty()) return false;
    const Interval depths = plane->depths(triangle);
    return depths.lower == 0 && depths.upper == 0;
  };
  return !body.is_curved_primitive() ||
         std::any_of(body.faces().begin(), body.faces().end(), lies_in);
}

/// A face's plane and box, in some frame.
struct Footprint {
  Vec3d normal;
  double height;
  Bounds bounds;

  Footprint(const ConvexPolygon& corners, const Vec3d& unit_normal, const Transform& to_frame)
      : normal(to_frame.rotation * unit_normal),
        height(dot(normal, to_frame.to_outer(corners[0]))) {
    for (const Vec3d& corner : corners) bounds.add(to_frame.to_outer(corner));
  }

  bool meets(const Bounds& box) const {
    return box.overlaps(bounds) &&
           std::abs(dot(normal, box.centre()) - height) <= 0.5 * dot(absolute(normal), box.size());
  }
};

class SeparatorFinder {
 public:
  SeparatorFinder(const SceneData& scene, SeparatedFace& face, std::int64_t& budget)
      : scene_(scene),
        face_(face),
        budget_(budget),
        bump_distance_(scene.tables.bump_distance),
        edge_zone_(scene.host_view().edge_zone()),
        footprint_(face.corners, face.normal, {}),
        strips_(face.corners, face.normal) {}

  /// False if there are too many.
  bool find(const SolidTree& solids, TangentFinder& tangents, std::uint32_t placed) {
    const Body& body = scene_.body(placed);
    const TangentFinder::Plane plane{footprint_.normal, footprint_.height};
    bool known = true;
    solids.search(
        [&](const Bounds& box) {
          return known && footprint_.meets(box) && !cover(box, negligible_share);
        },
        [&](std::uint32_t other) {
          --budget_;
          if (solids.lie_apart(placed, other)) return false;
          if ((other != placed || !body.primitive()) && separates(tangents.of_solid(other, plane)))
            known = add_solid(other);
          return known && separates(tangents.of_descendants(other, plane, budget_));
        });
    if (!known || face_.separators.size() > max_separators) return false;
    if (!body.is_curved_primitive()) return true;
    drop_those_beside(placed);
    // Its own edges keep each region to one piece of the face.
    return face_.separators.empty() || add_separators(placed, face_.separators);
  }

  /// A photon starts again well within the edge zone of where it hit a face with a map.
  double margin_of(std::uint32_t placed) const {
    return scene_.tables.sides[placed].tolerance + edge_zone_;
  }

 private:
  bool separates(TangentFinder::Meeting meeting) {
    face_.has_tangents = face_.has_tangents || meeting == TangentFinder::Meeting::tangent;
    return meeting == TangentFinder::Meeting::other;
  }

  bool cover(const Bounds& box, double share) {
    return strips_.cover(box.intersection(footprint_.bounds), share, edge_zone_, face_.separators);
  }

  /// Adds a solid's separators, or one strip in place of many. False if neither will do.
  bool add_solid(std::uint32_t placed) {
    std::vector<Separator> own;
    const bool too_many =
        !add_separators(placed, own) || face_.separators.size() + own.size() > max_separators;
    if ((too_many || own.size() > many_separators) &&
        cover(scene_.world_bounds(placed).padded(margin_of(placed)),
              too_many ? 0.5 : small_share)) {
      return true;
    }
    std::move(own.begin(), own.end(), std::back_inserter(face_.separators));
    return !too_many;
  }

  /// The outline of a ring or a sector holds much that is not its face.
  void drop_those_beside(std::uint32_t placed) {
    std::vector<Separator>& separators = face_.separators;
    const Transform to_own = inverse(scene_.expansion.to_world(placed));
    const auto is_beside = [&](const Separator& separator) {
      const ConvexPolygon& c = separator.corners;
      const std::size_t last = c.size() - 1;
      for (std::size_t i = 1; i == 1 || i < last; ++i) {
        const Triangle part{{c[0], c[std::min(i, last)], c[std::min(i + 1, last)]}};
        if (!FaceDepths(scene_.body(placed).faces(), part.transformed(to_own))
                 .outside(-separator.margin))
          return false;
      }
      return true;
    };
    separators.erase(std::remove_if(separators.begin(), separators.end(), is_beside),
                     separators.end());
  }

  /// Adds the separators that a solid makes on the face. False if there are too many, or if
  /// triangles cannot stand for the solid.
  bool add_separators(std::uint32_t placed, std::vector<Separator>& separators) {
    const Body& body = scene_.body(placed);
    const Transform& to_world = scene_.expansion.to_world(placed);
    if (body.is_wires()) return false;
    const Footprint local(face_.corners, footprint_.normal, inverse(to_world));
    const auto within = [&](double error) {
      return [&, margin = margin_of(placed) + error](const Bounds& box) {
        return separators.size() <= max_separators && local.meets(box.padded(margin));
      };
    };
    const auto add = [&](const Triangle& own, double chord_error) {
      add_separator(placed, own, chord_error, separators);
    };
    if (!body.is_csg()) {
      body.facets().search(within(body.proxy_error()), [&](std::uint32_t, const Triangle& own) {
        add(own, is_true_facet(body, own) ? 0 : body.proxy_error());
      });
      return separators.size() <= max_separators;
    }
    body.leaves().search(within(0), [&](std::uint32_t leaf) {
      for (int half = 0; half < body.triangle_count(leaf); ++half)
        add(body.triangle(leaf, half), 0);
      const FacePart& part = body.boundary().faces[leaf].part;
      if (part.is_flat()) return;
      const Mesh chords = approximate_part(part, csg_segments);
      const auto is_near = within(chords.facet_error);
      budget_ -= static_cast<std::int64_t>(chords.triangles.size() / 8);
      for (std::size_t i = 0; i < chords.triangles.size(); ++i) {
        if (is_near(triangle_of(chords, i).bounds()))
          add(triangle_of(chords, i), chords.facet_error);
      }
    });
    return separators.size() <= max_separators;
  }

  /// A triangle that is parallel to the face separates nothing, if it is either flush or plainly
  /// not.
  void add_separator(std::uint32_t placed, const Triangle& own, double chord_error,
                     std::vector<Separator>& separators) {
    --budget_;
    const Body& body = scene_.body(placed);
    const Triangle triangle = own.transformed(scene_.expansion.to_world(placed));
    const Interval range = along(triangle, footprint_.normal);
    const double distance = std::abs(0.5 * (range.lower + range.upper) - footprint_.height);
    if (chord_error == 0 && body.encloses() && range.upper - range.lower <= bump_distance_ / 16 &&
        (distance <= bump_distance_ / 16 || distance >= 8 * bump_distance_)) {
      return;
    }
    // The chords of a tube stray from it only across its axis.
    const Vec3d local = unrotate(scene_.expansion.to_world(placed).rotation, footprint_.normal);
    const double stray = std::holds_alternative<Tube>(body.shape()) ? norm(without_z(local)) : 1;
    const double depth =
        scene_.tables.sides[placed].tolerance + 8 * bump_distance_ + stray * chord_error;
    ConvexPolygon corners(triangle.corner.begin(), triangle.corner.end());
    corners = clipped(corners, footprint_.normal, footprint_.height - depth);
    corners = clipped(corners, -footprint_.normal, -footprint_.height - depth);
    if (corners.empty()) return;
    const Vec3d run = cross(footprint_.normal, triangle.normal());
    const bool is_tilted = norm(run) > 1e-12 * norm(triangle.normal());
    const Vec3d across =
        normalized(cross(footprint_.normal, is_tilted ? run : face_.corners[1] - face_.corners[0]));
    separators.push_back({std::move(corners), across, margin_of(placed) + chord_error});
  }

  const SceneData& scene_;
  SeparatedFace& face_;
  std::int64_t& budget_;
  double bump_distance_, edge_zone_;
  Footprint footprint_;
  NarrowStrips strips_;
};

}  // namespace

std::optional<SeparatedFace> find_separators(const SceneData& scene, const SolidTree& solids,
                                             TangentFinder& tangents, std::uint32_t placed,
                                             const FlatFace& face, std::int64_t& budget) {
  const Triangle corner{{face.corners[0], face.corners[1], face.corners[2]}};
  if (norm(corner.normal()) == 0) return {};
  const Transform& to_world = scene.expansion.to_world(placed);
  SeparatedFace result{face.corners, to_world.rotation * normalized(corner.normal())};
  for (Vec3d& point : result.corners) point = to_world.to_outer(point);
  SeparatorFinder finder(scene, result, budget);
  const bool is_all_rim =
      norm(corner.normal()) <= finder.margin_of(placed) * norm(corner.bounds().size());
  if (is_all_rim || !finder.find(solids, tangents, placed)) return {};
  return result;
}

}  // namespace aktis
