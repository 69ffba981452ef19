// The fast way to the end of a flight. Float tests, which err only towards a hit, single out one
// face; the exact test then confirms it. Whatever is in doubt goes to find_crossing_robustly, which
// gives the same answer by a slower road.
//
// `Primitives` is false for a scene of meshes alone, which then does not pay for their code.
#pragma once

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/navigation/traversal/safety.hpp"

namespace aktis {

/// A triangle or primitive of an instance.
struct HitCandidate {
  static constexpr std::uint32_t primitive = none;
  std::uint32_t instance = none, triangle = 0;
};

/// A straight flight, and what its search has found.
struct RaySegment {
  static constexpr float nowhere = 3e38F;

  /// The best candidate. Before the search: the triangle that the flight starts on, if any, which
  /// it cannot meet again.
  HitCandidate best;
  /// The earliest that the best candidate, and any other, can be met. Before the search: the two
  /// distances of its Outlook.
  float nearest = 0, second_nearest = 0;
  float length = 0;

  AKTIS_FUNCTION static RaySegment before_search(const HitCandidate& left,
                                                 const SafetyDistances& safety, float length) {
    return {left, safety.contents, safety.boundary, length};
  }
};

AKTIS_FUNCTION FaceHit exact_triangle(const GeometryView& geometry, const Ray& ray,
                                      const HitCandidate& candidate) {
  const Instance instance = load(geometry.instances[candidate.instance]);
  FaceHit face =
      cross_triangle(geometry, instance, LocalRay(geometry, instance, ray), candidate.triangle);
  if (!face.visible_from(instance) || !face.ahead(geometry.bump_distance)) face.solid = none;
  return face;
}

AKTIS_FUNCTION FaceHit exact_primitive(const GeometryView& geometry, const Ray& ray,
                                       std::uint32_t index, float limit) {
  const Instance instance = load(geometry.instances[index]);
  return cross_primitive(geometry, instance, LocalRay(geometry, instance, ray),
                         FaceHit::farthest_behind(geometry.bump_distance), limit,
                         [&](const FaceHit& face) {
                           return face.visible_from(instance) && face.ahead(geometry.bump_distance);
                         });
}

/// A search without what it can work out again from its ray. On a GPU, each word that waits costs
/// time, so there are eight.
struct PausedHitSearch {
  Traversal::Bookmark traversal;
  HitCandidate left;
  SafetyDistances safety;
  std::int16_t pending;
  std::int16_t tag;  ///< the caller's own
};

template <bool Primitives>
class HitSearch {
 public:
  Traversal traversal;

  HitSearch() = default;
  AKTIS_FUNCTION explicit HitSearch(const PausedHitSearch& paused)
      : left_(paused.left), safety_(paused.safety) {
    traversal.resume(paused.traversal, paused.pending);
  }

  AKTIS_FUNCTION PausedHitSearch pause(std::int16_t tag) const {
    return {traversal.bookmark(), left_, safety_, static_cast<std::int16_t>(traversal.pending),
            tag};
  }

  AKTIS_FUNCTION void begin(const Volume& volume, const Ray& ray, RaySegment& segment,
                            TraversalStack& stack) {
    left_ = segment.best;
    safety_ = {segment.nearest, segment.second_nearest};
    segment = {{}, RaySegment::nowhere, RaySegment::nowhere, segment.length};
    const bool meets_contents = safety_.contents <= segment.length;
    traversal.from = safety_.contents;
    traversal.begin(meets_contents ? volume.contents : BvhLink::to(LinkTarget::nothing),
                    volume.boundary, ray, segment.length, stack);
  }

  /// Ends the walk if only the boundary is left, and that is out of reach.
  AKTIS_FUNCTION void skip_distant_boundary() {
    if (traversal.at_boundary() && safety_.boundary > traversal.limit)
      traversal.next = BvhLink::to(LinkTarget::nothing);
  }

  /// An instance's balls tell where its faces can be met: exits beyond its core, entries before.
  AKTIS_FUNCTION void change_frame(const GeometryView& geometry, const Ray& ray,
                                   TraversalStack& stack) {
    traversal.from = safety_.contents;
    if (traversal.next.target() != LinkTarget::instance)
      return traversal.change_frame(geometry, ray);
    const BvhLink top = traversal.peek(stack);
    const Instance record = load(geometry.instances[traversal.next.index()]);
    traversal.enter_instance(record, record.split_root, ray);
    const float miss = dot(traversal.origin, traversal.origin);
    const LineSpan ball = within_ball(traversal.start, miss, record.radius);
    const LineSpan core = within_ball(traversal.start, miss, record.inscribed_radius);
    const bool within = record.own != none;
    traversal.from = within ? max(safety_.boundary, core.end) : max(traversal.from, ball.begin);
    traversal.aim();
    const float to = min(traversal.limit, within ? ball.end : min(ball.end, core.begin));
    if (traversal.from > to) traversal.pop(top);
    if (EntryGrid::may_serve(record.radius, record.inscribed_radius, to - traversal.from) &&
        traversal.next.bits == record.split_root.bits) {
      look_up(geometry, record.radius, 0.5F * (traversal.from + to));
    }
  }

  /// Makes all the moves that are left, for callers that need not pause.
  AKTIS_FUNCTION void finish(const GeometryView& geometry, const Ray& ray, RaySegment& segment,
                             TraversalStack& stack) {
    while (!traversal.done()) {
      if (traversal.at_node()) {
        traversal.visit_node(geometry, stack);
      } else if (traversal.at_leaf()) {
        test_leaf(geometry, ray, segment);
        traversal.pop(traversal.peek(stack));
      } else if (skip_distant_boundary(); !traversal.done()) {
        change_frame(geometry, ray, stack);
      }
    }
  }

  AKTIS_FUNCTION void test_leaf(const GeometryView& geometry, const Ray& ray, RaySegment& segment) {
    if (Primitives && traversal.next.target() == LinkTarget::primitive) {
      test_primitive(geometry, ray, segment);
    } else {
      test_quad(load(geometry.triangle_pairs[traversal.next.index()]), geometry.bump_distance,
                segment);
    }
  }

 private:
  /// Takes the walk to the faces around the distance t, if its instance has a directory.
  AKTIS_FUNCTION void look_up(const GeometryView& geometry, float radius, float t) {
    const EntryGrid entry_grid = geometry.instances[traversal.instance].entry_grid;
    if (entry_grid.side == 0) return;
    const Vec3f point = fma(t - traversal.start, traversal.direction, traversal.origin);
    traversal.next = geometry.entry_cells[entry_grid.cell(point, radius)];
  }

  /// A face that the ray may meet within `error` of the distance t.
  AKTIS_FUNCTION void propose(float t, float error, std::uint32_t triangle, RaySegment& segment) {
    error = std::fma(std::abs(t), 0x1p-21F, error);
    const float earliest = t - error;
    if (t + error < 0 || earliest > traversal.limit) return;
    segment.second_nearest = min(segment.second_nearest, max(earliest, segment.nearest));
    if (earliest < segment.nearest) {
      segment.nearest = earliest;
      segment.best = {traversal.instance, triangle};
      traversal.limit = min(traversal.limit, t + error);
    }
  }

  /// The exact test settles what the sketch leaves in doubt, and tells close rivals apart.
  AKTIS_FUNCTION void test_primitive(const GeometryView& geometry, const Ray& ray,
                                     RaySegment& segment) {
    if (traversal.instance == segment.best.instance) return;  // met again, in another of its boxes
    const Estimate estimate = estimate_crossing(
        load(geometry.primitives[traversal.next.index()].sketch), traversal.origin,
        traversal.direction, traversal.box_ray.slope, -traversal.start, traversal.own != none);
    if (estimate.kind == Estimate::Kind::miss) return;
    float error = 0.5F * (estimate.latest - estimate.earliest);
    float t = estimate.earliest + error + traversal.start;
    const bool rivals = t + error >= segment.nearest && t - error <= traversal.limit;
    if (estimate.kind == Estimate::Kind::doubt || rivals) {
      FaceHit face;
      spill_during(*this, [&] {
        face = exact_primitive(geometry, ray, traversal.instance, traversal.limit);
      });
      if (!face.found()) return;
      t = static_cast<float>(face.t);
      error = 4 * face.clearing(geometry.bump_distance);
    }
    propose(t, error, HitCandidate::primitive, segment);
  }

  /// A triangle's area and two of its edge functions, as the ray sees them, with the area's sign
  /// taken out.
  struct Projection {
    float area, off_diagonal, along_diagonal;
    bool hit;
  };

  /// `facing` is +1 to see entries, -1 to see exits, and 0 to see both.
  AKTIS_FUNCTION static Projection project(float area, float off_diagonal, float along_diagonal,
                                           float facing, float slack) {
    const float sign = area < 0 ? -1.F : 1.F;
    const float u = sign * off_diagonal, v = sign * along_diagonal, size = std::abs(area);
    // A triangle seen nearly edge-on may have the other sign in truth.
    const float allowed = size > slack ? -slack : -3 * slack;
    const bool inside = u >= allowed && v >= allowed && size - u - v >= allowed;
    return {size, u, v, inside && facing * area >= -slack};
  }

  /// The edge functions of cross_triangle, for both halves at once.
  AKTIS_FUNCTION void test_quad(const TrianglePair& pair, float bump_distance,
                                RaySegment& segment) {
    const Vec3f s = traversal.origin - pair.a;
    const Vec3f moment = cross(s, traversal.direction);
    const Vec3f side = cross(traversal.direction, pair.ac);
    const float diagonal = dot(pair.ac, moment);
    const float slack = pair.tag.slack;
    const float one_side = pair.tag.member() == traversal.own ? -1.F : 1.F;
    const float facing = pair.tag.has(TrianglePairTag::two_sided) ? 0.F : one_side;
    const Projection first =
        project(dot(pair.ab, side), diagonal, -dot(pair.ab, moment), facing, slack);
    const Projection second =
        project(-dot(pair.ad, side), -diagonal, dot(pair.ad, moment), facing, slack);

    const bool second_hit = second.hit && !pair.tag.has(TrianglePairTag::single);
    for (unsigned hits = (first.hit ? 1 : 0) | (second_hit ? 2 : 0); hits != 0; hits &= hits - 1) {
      const bool is_first = (hits & 1U) != 0;
      const std::uint32_t triangle = 2 * traversal.next.index() + (is_first ? 0 : 1);
      if (triangle == left_.triangle && traversal.instance == left_.instance) continue;
      if (pair.tag.has(TrianglePairTag::split) && triangle == segment.best.triangle &&
          traversal.instance == segment.best.instance) {
        continue;  // met again, in another of its boxes
      }
      const Projection p = is_first ? first : second;
      const float corner_depth = dot(is_first ? pair.ab : pair.ad, traversal.direction);
      const float diagonal_depth = dot(pair.ac, traversal.direction);
      const float inverse = approximate_reciprocal(max(p.area, slack));
      const float depth = std::fma(p.off_diagonal, corner_depth, p.along_diagonal * diagonal_depth);
      const float local = std::fma(depth, inverse, -dot(s, traversal.direction));
      const float error = std::fma(4 * pair.tag.size * slack, inverse, 64 * bump_distance);
      propose(local + traversal.start, error, triangle, segment);
    }
  }

  HitCandidate left_;
  SafetyDistances safety_;
};

/// A flight of at most `length` from the face `left`, with its search done.
template <bool Primitives>
AKTIS_FUNCTION RaySegment search_segment(const GeometryView& geometry, const Ray& ray,
                                         std::uint32_t volume, float length,
                                         const HitCandidate& left, TraversalStack& stack) {
  const Volume record = load(geometry.volumes[volume]);
  RaySegment segment = RaySegment::before_search(left, safety_distances(record, ray), length);
  HitSearch<Primitives> search;
  search.begin(record, ray, segment, stack);
  search.finish(geometry, ray, segment, stack);
  return segment;
}

/// Sets `crossing` to what a flight whose search is done has met, and leaves it alone if the search
/// found nothing. False if that is in doubt.
template <bool Primitives>
AKTIS_FUNCTION bool resolve_hit(const GeometryView& geometry, const RaySegment& segment,
                                const Ray& ray, std::uint32_t volume, std::uint32_t medium,
                                BoundaryCrossing& crossing) {
  if (segment.best.instance == none) return true;
  crossing = {};
  const FaceHit face =
      Primitives && segment.best.triangle == HitCandidate::primitive
          ? exact_primitive(geometry, ray, segment.best.instance, RaySegment::nowhere)
          : exact_triangle(geometry, ray, segment.best);
  const float clearing = face.clearing(geometry.bump_distance);
  if (!face.found() || face.t + 2 * clearing >= segment.second_nearest) return false;
  if (face.t > segment.length) return true;
  const Sides sides = load(geometry.sides[face.solid]);
  const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
  if (contact) {
    return Primitives && pass_charted_face(geometry, face, sides, ray, volume, medium, crossing);
  }
  if (face.clearance <= geometry.edge_zone()) return false;
  crossing = pass_lone_face(face, sides, clearing, volume, medium);
  return true;
}

/// For a flight that `resolve_hit` left in doubt. To miss an edge, it may move `origin` aside by a
/// few times its rounding.
AKTIS_FUNCTION BoundaryCrossing resolve_hit_robustly(const GeometryView& geometry,
                                                     const RaySegment& segment, Vec3d& origin,
                                                     const Vec3f& direction, std::uint32_t volume,
                                                     std::uint32_t medium) {
  const double from =
      segment.nearest > 0 ? segment.nearest : FaceHit::farthest_behind(geometry.bump_distance);
  const BoundaryCrossing crossing =
      find_crossing_robustly(geometry, {origin, direction}, volume, medium, from, segment.length);
  if (!(crossing.shift == Vec3f{})) origin = origin + cast<double>(crossing.shift);
  return crossing;
}

/// What a flight of `length` meets. `face` is the one that it starts on, and becomes the one that
/// it ends on, if that is known.
AKTIS_FUNCTION BoundaryCrossing trace_segment(const GeometryView& geometry, Ray& ray,
                                              std::uint32_t volume, std::uint32_t medium,
                                              float length, HitCandidate& face) {
  TraversalStack stack;
  const RaySegment segment = search_segment<true>(geometry, ray, volume, length, face, stack);
  BoundaryCrossing crossing;
  const bool sure = resolve_hit<true>(geometry, segment, ray, volume, medium, crossing);
  if (!sure)
    crossing = resolve_hit_robustly(geometry, segment, ray.origin, ray.direction, volume, medium);
  face = sure && crossing.kind != BoundaryCrossing::Kind::none ? segment.best : HitCandidate{};
  return crossing;
}

}  // namespace aktis
