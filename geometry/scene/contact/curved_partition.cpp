#include "geometry/scene/contact/curved_partition.hpp"

#include <algorithm>
#include <deque>
#include <memory>

#include "geometry/scene/contact/face_pairs.hpp"
#include "geometry/shapes/csg/operands.hpp"

namespace aktis {
namespace {

/// In the units of NeighbourMaps::budget.
constexpr std::int64_t work_of_a_bound = 12, max_work_of_a_face = 1 << 19;
constexpr std::size_t max_near_faces = 1 << 10;
/// A region of less than this share of its face is not cut further.
constexpr double least_curved_share = 0x1p-13;
/// Nor is one after this many cuts in a row that left both sides near as many faces as before.
constexpr int max_idle_cuts = 8;

/// A face of another solid that may meet the face being cut.
struct NearFace {
  Transform to_other, to_own;
  BoundaryFace face;
  PlacedFace own, other;
  double margin;  ///< the distance that regions keep from it
  Interval along_axis{};

  NearFace(const Body& body, const BoundaryFace& own_face, const Body& other_body,
           BoundaryFace other_face, const Transform& there, double distance)
      : to_other(there),
        to_own(inverse(there)),
        face(std::move(other_face)),
        own(0, body, own_face, to_other, to_own),
        other(0, other_body, face, to_own, to_other),
        margin(distance) {}
};

/// A part of the face, and the other faces that may meet it.
struct CurvedRegion {
  FacePart part;
  double share;
  std::vector<const NearFace*> near{};
  std::uint32_t node = 0;  ///< in the face's own list
  int idle_cuts = 0;

  bool operator<(const CurvedRegion& other) const {
    return std::pair(share, other.node) < std::pair(other.share, node);
  }
};

/// The plane in the solid's frame where dot(normal, point) is `offset`, and the regions on its
/// sides.
struct CurvedCut {
  Vec3d normal;
  double offset;
  CurvedRegion below, above;

  /// Lower for a cut that leaves less of the face near fewer others.
  double cost() const {
    const auto of = [](const CurvedRegion& region) {
      return region.share * std::sqrt(static_cast<double>(region.near.size()));
    };
    return (of(below) + of(above)) / (below.share + above.share);
  }
};

/// Cuts one face, always its largest region first.
class CurvedPartitioner {
 public:
  CurvedPartitioner(const SceneData& scene, std::uint32_t placed, BoundaryFace face,
                    const CurvedRegionProbe& probe, NeighbourMaps& maps)
      : scene_(scene),
        placed_(placed),
        body_(scene.body(placed)),
        to_world_(scene.expansion.to_world(placed)),
        face_(std::move(face)),
        to_frame_(inverse(face_.part.frame())),
        probe_(probe),
        maps_(maps),
        area_(face_.part.bounds().area()) {}

  /// Roughly that of the region to be cut next; 0 if none is left.
  double next_area() const {
    return nodes_.empty()                                   ? area_
           : regions_.empty() || work_ > max_work_of_a_face ? 0
                                                            : area_ * regions_.front().share;
  }

  void advance(const SolidTree& solids) {
    last_budget_ = std::max<std::int64_t>(maps_.budget + work_ - max_work_of_a_face, 0);
    work_ += maps_.budget;
    if (nodes_.empty()) {
      begin(solids);
    } else {
      std::pop_heap(regions_.begin(), regions_.end());
      const CurvedRegion largest = std::move(regions_.back());
      regions_.pop_back();
      cut(largest);
    }
    work_ -= maps_.budget;
  }

  /// Adds the map as far as it has got, and returns its root.
  std::uint32_t finish(std::uint32_t index = 0) {
    if (nodes_.empty()) return 0;
    NeighbourMapNode node = nodes_[index];
    if (!node.is_region()) {
      node.first = finish(node.first);
      node.second = finish(node.second);
    }
    if (node.first == 0 && node.second == 0) return 0;
    maps_.nodes.push_back(node);
    return static_cast<std::uint32_t>(maps_.nodes.size() - 1);
  }

 private:
  void begin(const SolidTree& solids) {
    nodes_.emplace_back();
    bool known = true;
    const Bounds reach = face_.part.bounds(to_affine(to_world_));
    solids.search([&](const Bounds& box) { return known && box.overlaps(reach); },
                  [&](std::uint32_t other) {
                    --maps_.budget;
                    if (solids.lie_apart(placed_, other)) return false;
                    known = other == placed_ || add_near_faces(other);
                    return known;
                  });
    if (!known) return;
    CurvedRegion whole{face_.part, 1};
    for (const NearFace& near : near_faces_) whole.near.push_back(&near);
    settle(std::move(whole));
  }

  /// False if there are too many, or if faces cannot stand for the solid.
  bool add_near_faces(std::uint32_t other) {
    const Body& body = scene_.body(other);
    const double bump = scene_.tables.bump_distance;
    // A photon starts again within 2^9 bump distances of where it hit a face with a map.
    const double margin = scene_.tables.sides[other].tolerance + 0x1p10 * bump;
    const Transform to_other = inverse(scene_.expansion.to_world(other)) * to_world_;
    const ExactSurface surface = seen_from(body_.boundary().surface_of(face_), inverse(to_other));
    const Bounds reach = face_.part.bounds(to_affine(to_other)).padded(margin);
    const auto meets = [&](const Bounds& box) {
      return near_faces_.size() <= max_near_faces && box.overlaps(reach) &&
             std::abs(surface.height(box.centre())) <= 0.501 * box.diagonal() + margin;
    };
    if (!meets(body.bounds())) return near_faces_.size() <= max_near_faces;
    if (body.is_wires()) return false;
    const auto add = [&](const BoundaryFace& face) {
      NearFace& near = near_faces_.emplace_back(body_, face_, body, face, to_other, margin);
      if ((body.encloses() && is_flush(near)) || !may_meet_part(face_.part, near))
        return near_faces_.pop_back();
      const Affine to_frame = to_frame_ * to_affine(near.to_own);
      const Interval range = face.part.along(to_frame.matrix.z);
      const double slack = 2 * margin * norm(to_frame_.matrix.z);
      near.along_axis = {range.lower + to_frame.shift.z - slack,
                         range.upper + to_frame.shift.z + slack};
    };
    if (body.is_mesh()) {
      body.facets().search(meets, [&](std::uint32_t, const Triangle& triangle) {
        if (norm(triangle.normal()) > 0) add(BoundaryFace::of(triangle));
      });
    } else {
      body.boundary().bvh.search(meets,
                                 [&](std::uint32_t index) { add(body.boundary().faces[index]); });
    }
    return near_faces_.size() <= max_near_faces && maps_.budget > last_budget_;
  }

  bool is_flush(const NearFace& near) {
    const auto is_on = [&](const Vec3d& point) {
      return std::abs(offset_from(near.other.from_other, point).distance) <=
             scene_.tables.bump_distance / 16;
    };
    if (near.face.part.is_flat() || !is_on(face_.part.inner_point())) return false;
    if (points_.empty()) points_ = face_.part.points();
    maps_.budget -= work_of_a_bound / 2;
    return std::all_of(points_.begin(), points_.end(), is_on);
  }

  bool may_meet_part(const FacePart& part, const NearFace& near) {
    if (maps_.trim_budget < 0) {
      maps_.budget = -1;
      return true;
    }
    maps_.budget -= work_of_a_bound;
    return may_meet({near.own, part}, {near.other, near.face.part}, near.margin, 0, 0,
                    &maps_.trim_budget);
  }

  CurvedRegion region_of(FacePart part, double share, const CurvedRegion& parent) {
    CurvedRegion region{std::move(part), share};
    const Interval own = heights_of(region.part);
    for (const NearFace* near : parent.near) {
      if (gap(own, near->along_axis) < 0 && may_meet_part(region.part, *near))
        region.near.push_back(near);
    }
    return region;
  }

  /// The range of z of a part's profile.
  static Interval heights_of(const FacePart& part) {
    Interval range{Bounds::huge, -Bounds::huge};
    for (const ConicBezier& piece : part.profile()) {
      range = {std::min({range.lower, piece.start.y, piece.end.y}),
               std::max({range.upper, piece.start.y, piece.end.y})};
    }
    return range;
  }

  CurvedCut cut_in_angle(const CurvedRegion& region) {
    const FacePart& part = region.part;
    const auto [start, sweep] = part.angles();
    const SinCos middle = sincos_degrees(start + sweep / 2);
    const Vec3d normal{-middle.sin, middle.cos, 0};
    const auto half = [&](double from) {
      return region_of({part.profile(), {from, part.angles().sweep / 2}, part.frame()},
                       region.share / 2, region);
    };
    return {unrotate(to_frame_.matrix, normal), -dot(normal, to_frame_.shift), half(start),
            half(start + sweep / 2)};
  }

  /// Where a good part of the region's length is beyond all near faces, the height at which they
  /// end. Otherwise the height of the middle of its profile.
  static double best_height(const CurvedRegion& region) {
    const Interval own = heights_of(region.part);
    double lowest = Bounds::huge, highest = -Bounds::huge;
    for (const NearFace* near : region.near) {
      lowest = std::min(lowest, near->along_axis.lower);
      highest = std::max(highest, near->along_axis.upper);
    }
    const double length = own.upper - own.lower, spare = 0x1p-16 * length;
    if (lowest > own.lower + length / 8 && lowest < own.upper) return lowest - spare;
    if (highest < own.upper - length / 8 && highest > own.lower) return highest + spare;
    return region.part.halves_of_profile()[0].profile().back().end.y;
  }

  /// Nothing unless the profile is monotone in z.
  std::optional<CurvedCut> cut_in_height(const CurvedRegion& region) {
    const FacePart& part = region.part;
    const double rise = part.profile().back().end.y - part.profile().front().start.y;
    const auto turns_back = [&](const ConicBezier& piece) {
      return (piece.end.y - piece.start.y) * rise <= 0;
    };
    if (std::any_of(part.profile().begin(), part.profile().end(), turns_back)) return {};
    const double z = best_height(region);
    std::vector<ConicBezier> before, after;
    for (const ConicBezier& piece : part.profile()) {
      if ((piece.start.y - z) * (piece.end.y - z) >= 0) {
        ((piece.start.y + piece.end.y - 2 * z) * rise < 0 ? before : after).push_back(piece);
        continue;
      }
      const auto [first, second] = piece.split(piece.parameter_at_height(z));
      before.push_back(first);
      after.push_back(second);
    }
    if (before.empty() || after.empty()) return {};
    if (rise < 0) std::swap(before, after);
    const double share = region.share * (z - heights_of(part).lower) / std::abs(rise);
    return CurvedCut{
        to_frame_.matrix.z, z - to_frame_.shift.z,
        region_of({std::move(before), part.angles(), part.frame()}, share, region),
        region_of({std::move(after), part.angles(), part.frame()}, region.share - share, region)};
  }

  /// The leaf for a region that no other face meets, from a point that its trim leaves visible.
  NeighbourMapNode probe(const FacePart& part) {
    const Boundary& boundary = body_.boundary();
    BoundaryFace within = face_;
    within.part = part;
    maps_.budget -= work_of_a_bound;
    const std::optional<Vec3d> point =
        body_.primitive() ? part.inner_point()
                          : boundary.visible_point(within, 0x1p12 * scene_.tables.bump_distance, 8);
    if (!point) return {};
    return probe_(placed_, to_world_.to_outer(*point),
                  to_world_.rotation * boundary.normal_at(face_, *point));
  }

  /// Makes a region a leaf, or lets it wait to be cut.
  void settle(CurvedRegion region) {
    if (region.near.empty()) {
      nodes_[region.node] = probe(region.part);
    } else if (region.share >= least_curved_share && region.idle_cuts <= max_idle_cuts) {
      regions_.push_back(std::move(region));
      std::push_heap(regions_.begin(), regions_.end());
    }
  }

  void cut(const CurvedRegion& region) {
    std::optional<CurvedCut> best = cut_in_height(region);
    if (!best || (!best->below.near.empty() && !best->above.near.empty())) {
      CurvedCut other = cut_in_angle(region);
      const auto size = [](const CurvedCut& c) {
        return c.below.part.bounds().diagonal() + c.above.part.bounds().diagonal();
      };
      if (!best || std::pair(other.cost(), size(other)) < std::pair(best->cost(), size(*best)))
        best = std::move(other);
    }
    const bool gained =
        std::min(best->below.near.size(), best->above.near.size()) < region.near.size();

    // The normal is rounded to float, so the cut may stray a little across the face.
    const double length = norm(best->normal);
    const Vec3d unit = (1 / length) * best->normal;
    const Bounds box = region.part.bounds();
    const Vec3d on_plane = fma(best->offset / length - dot(unit, box.centre()), unit, box.centre());
    const Vec3f normal = cast<float>(to_world_.rotation * unit);
    const auto below = static_cast<std::uint32_t>(nodes_.size());
    nodes_[region.node] = {
        normal, static_cast<float>(0x1p-21 * box.diagonal() + scene_.tables.bump_distance),
        dot(cast<double>(normal), to_world_.to_outer(on_plane)), below, below + 1};
    for (CurvedRegion* side : {&best->below, &best->above}) {
      side->node = static_cast<std::uint32_t>(nodes_.size());
      side->idle_cuts = gained ? 0 : region.idle_cuts + 1;
      nodes_.emplace_back();
      settle(std::move(*side));
    }
  }

  const SceneData& scene_;
  std::uint32_t placed_;
  const Body& body_;
  const Transform& to_world_;
  BoundaryFace face_;
  Affine to_frame_;  ///< from the solid's frame into that of the face's profile
  const CurvedRegionProbe& probe_;
  NeighbourMaps& maps_;
  double area_;
  std::int64_t work_ = 0, last_budget_ = 0;
  std::vector<NeighbourMapNode> nodes_;  ///< the root first; a region that waits knows nothing
  std::vector<CurvedRegion> regions_;    ///< a heap of those that wait to be cut
  std::deque<NearFace> near_faces_;
  std::vector<Vec3d> points_;
};

/// A primitive's curved face whole, although its boundary may have it in several patches.
BoundaryFace whole_face(const Body& body, const SolidFace& face) {
  const auto is_on = [&](const ExactSurface& surface) {
    return surface.kind != ExactSurface::Kind::plane &&
           std::abs(offset_from(surface, face.point).distance) <= 1e-12 * body.bounds().extent();
  };
  const Boundary& boundary = body.boundary();
  BoundaryFace whole =
      *std::find_if(boundary.faces.begin(), boundary.faces.end(),
                    [&](const BoundaryFace& patch) { return is_on(boundary.surface_of(patch)); });
  const Operands operands(as_operand(body.shape()));
  for (const OperandFace& own : operands.faces) {
    if (is_on(operands.surfaces[own.surface])) whole.part = own.part;
  }
  whole.bounds = whole.part.bounds();
  return whole;
}

/// The curved faces of a placed solid that are in contact, each with its FaceHit::number.
std::vector<std::pair<std::uint32_t, BoundaryFace>> curved_contacts(const SceneData& scene,
                                                                    std::uint32_t placed) {
  const Body& body = scene.body(placed);
  const Sides& sides = scene.tables.sides[placed];
  const bool all = (sides.bits & Sides::contact) != 0;
  std::vector<std::pair<std::uint32_t, BoundaryFace>> faces;
  for (const SolidFace& face : body.faces()) {
    if (face.is_curved() && (all || (sides.contact_faces & face_bit(face.number)) != 0) &&
        !body.boundary().faces.empty()) {
      faces.emplace_back(face.number, whole_face(body, face));
    }
  }
  const std::vector<bool>& contact = scene.nesting.contact[scene.solid(placed).shape];
  for (std::uint32_t leaf = 0; body.is_csg() && leaf < contact.size(); ++leaf) {
    const BoundaryFace& face = body.boundary().faces[leaf];
    if (!face.part.is_flat() && (all || contact[leaf])) faces.emplace_back(2 * leaf, face);
  }
  return faces;
}

/// A face whose map is being made.
struct OpenFace {
  double area;
  CurvedMap map;
  std::unique_ptr<CurvedPartitioner> partitioner;

  bool operator<(const OpenFace& other) const {
    return std::tuple(area, other.map.solid, other.map.number) <
           std::tuple(other.area, map.solid, map.number);
  }
};

}  // namespace

std::vector<CurvedMap> map_curved_faces(const SceneData& scene, const SolidTree& tree,
                                        const std::vector<std::uint32_t>& solids,
                                        const CurvedRegionProbe& probe, NeighbourMaps& maps) {
  std::vector<CurvedMap> done;
  std::vector<OpenFace> open;
  for (std::size_t next = 0; next < solids.size() || !open.empty();) {
    if (maps.budget <= 0) next = solids.size();
    if (next < solids.size() &&
        (open.empty() || open.front().area < scene.body(solids[next]).bounds().area())) {
      for (auto& [number, face] : curved_contacts(scene, solids[next])) {
        auto partitioner =
            std::make_unique<CurvedPartitioner>(scene, solids[next], std::move(face), probe, maps);
        maps.budget -= work_of_a_bound;
        open.push_back({partitioner->next_area(), {next, number, 0}, std::move(partitioner)});
        std::push_heap(open.begin(), open.end());
      }
      ++next;
      continue;
    }
    if (open.empty()) break;
    std::pop_heap(open.begin(), open.end());
    OpenFace& face = open.back();
    if (maps.budget > 0) face.partitioner->advance(tree);
    face.area = face.partitioner->next_area();
    if (face.area > 0 && maps.budget > 0) {
      std::push_heap(open.begin(), open.end());
    } else {
      face.map.root = face.partitioner->finish();
      done.push_back(face.map);
      open.pop_back();
    }
  }
  return done;
}

}  // namespace aktis
