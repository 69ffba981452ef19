// The fast search along a ray segment. Float tests, which err only towards a hit, find the nearest
// candidate face and a bound on the distance of all others.
//
// `Primitives` and `Patches` are false for a scene without any, which then does not pay for their
// code.
#pragma once

#include "geometry/navigation/traversal/face_hit.hpp"
#include "geometry/navigation/traversal/safety.hpp"
#include "geometry/navigation/traversal/traversal.hpp"

namespace aktis {

/// A triangle or primitive of an instance. A curved face counts as the first triangle of its leaf.
struct HitCandidate {
  static constexpr std::uint32_t primitive = none;
  std::uint32_t instance = none, triangle = 0;
};

/// A ray of limited length, and what the search along it has found.
struct RaySegment {
  static constexpr float nowhere = 3e38F;

  /// The nearest candidate. Before the search it is the triangle that the ray starts on, if any,
  /// which the ray cannot hit again.
  HitCandidate best;
  /// The earliest distances at which the best candidate, and any other, can be hit. Before the
  /// search they hold the two SafetyDistances.
  float nearest = 0, second_nearest = 0;
  float length = 0;

  AKTIS_FUNCTION static RaySegment before_search(const HitCandidate& start_face,
                                                 const SafetyDistances& safety, float length) {
    return {start_face, safety.contents, safety.boundary, length};
  }

  /// A segment that ends at its volume's boundary, unless a search of the contents finds otherwise.
  AKTIS_FUNCTION static RaySegment to_boundary(const Volume& volume, float length) {
    return {{volume.boundary.index(), HitCandidate::primitive}, nowhere, nowhere, length};
  }
};

template <bool Patches>
AKTIS_FUNCTION FaceHit exact_triangle(const GeometryView& geometry, const Ray& ray,
                                      const HitCandidate& candidate) {
  const Instance& instance = load(geometry.instances[candidate.instance]);
  const LocalRay local(geometry, instance, ray);
  FaceHit face = intersect_triangle(geometry, instance, local, candidate.triangle);
  if (Patches) trim_hit(geometry, local, candidate.triangle / 2, face);
  if (!face.visible_from(instance) || !face.ahead(geometry.bump_distance)) face.solid = none;
  return face;
}

/// As FaceHit::visible_from, for an instance whose member `own` is the volume's boundary.
AKTIS_FUNCTION Sense visible_sense(const TrianglePairTag& tag, std::uint32_t own) {
  if (tag.has(TrianglePairTag::two_sided)) return Sense::both;
  return tag.member() == own ? Sense::exits : Sense::entries;
}

template <bool Inline = false>
AKTIS_FUNCTION FaceHit exact_patch(const GeometryView& geometry, const Ray& ray,
                                   std::uint32_t index, std::uint32_t pair, float limit) {
  const Instance& instance = load(geometry.instances[index]);
  const TrianglePairTag& tag = load(geometry.triangle_pairs[pair].tag);
  const Sense sense = visible_sense(tag, instance.own);
  return intersect_patch<Inline>(
      geometry, instance, LocalRay(geometry, instance, ray), pair,
      FaceHit::farthest_behind(geometry.bump_distance), limit, sense,
      [&](const FaceHit& face) { return face.ahead(geometry.bump_distance); });
}

AKTIS_FUNCTION FaceHit exact_primitive(const GeometryView& geometry, const Ray& ray,
                                       std::uint32_t index, float limit) {
  const Instance& instance = load(geometry.instances[index]);
  return intersect_primitive(
      geometry, instance, LocalRay(geometry, instance, ray),
      FaceHit::farthest_behind(geometry.bump_distance), limit,
      instance.own == none ? Sense::entries : Sense::exits,
      [&](const FaceHit& face) { return face.ahead(geometry.bump_distance); });
}

/// The part of a search's state that cannot be worked out again from its ray. It is only eight
/// words, because on a GPU each word that is kept during a pause costs time.
struct PausedHitSearch {
  Traversal::Bookmark traversal;
  HitCandidate start_face;
  SafetyDistances safety;
  std::int16_t pending;
  std::int16_t tag;  ///< for the caller's use
};

template <bool Primitives, bool Patches = Primitives>
class HitSearch {
 public:
  Traversal traversal;

  HitSearch() = default;
  AKTIS_FUNCTION explicit HitSearch(const PausedHitSearch& paused)
      : start_face_(paused.start_face), safety_(paused.safety) {
    traversal.resume(paused.traversal, paused.pending);
  }

  AKTIS_FUNCTION PausedHitSearch pause(std::int16_t tag) const {
    return {traversal.bookmark(), start_face_, safety_,
            static_cast<std::int16_t>(traversal.pending), tag};
  }

  AKTIS_FUNCTION void begin(const GeometryView& geometry, const Volume& volume, const Ray& ray,
                            RaySegment& segment, TraversalStack& stack) {
    start_face_ = segment.best;
    safety_ = {segment.nearest, segment.second_nearest};
    const bool presumed = Primitives && volume.presumes_exit(segment.length, safety_.boundary);
    segment = presumed ? RaySegment::to_boundary(volume, segment.length)
                       : RaySegment{{}, RaySegment::nowhere, RaySegment::nowhere, segment.length};
    AKTIS_EXPECT(std::abs(dot(ray.direction, ray.direction) - 1) < 1e-3F);
    const bool meets_contents = safety_.contents <= segment.length;
    traversal.from = safety_.contents;
    traversal.template begin<Primitives>(
        geometry, meets_contents ? volume.contents : BvhLink::to(LinkTarget::nothing),
        presumed ? BvhLink::to(LinkTarget::nothing) : volume.boundary, ray, segment.length, stack);
  }

  /// Ends the traversal if only the boundary is left, and that is beyond the limit.
  AKTIS_FUNCTION void skip_distant_boundary() {
    if (traversal.at_boundary() && safety_.boundary > traversal.limit)
      traversal.next = BvhLink::to(LinkTarget::nothing);
  }

  /// Enters an instance or returns from one. Exits can be hit only beyond an instance's inscribed
  /// sphere, entries only before it, and both only within its bounding sphere.
  AKTIS_FUNCTION void change_frame(const GeometryView& geometry, const Ray& ray,
                                   TraversalStack& stack) {
    traversal.from = safety_.contents;
    if (traversal.next.target() != LinkTarget::instance)
      return traversal.template change_frame<Primitives>(geometry, ray);
    const BvhLink top = traversal.peek(stack);
    const Instance& record = load(geometry.instances[traversal.next.index()]);
    traversal.enter_instance(record, ray);
    if (Primitives && traversal.next.target() == LinkTarget::primitive) return traversal.aim();
    const float miss = dot(traversal.origin, traversal.origin);
    const LineSpan outer = within_sphere(traversal.start, miss, record.radius);
    const LineSpan inner = within_sphere(traversal.start, miss, record.inscribed_radius);
    const bool within = record.own != none;
    traversal.from = within ? max(safety_.boundary, inner.end) : max(traversal.from, outer.begin);
    traversal.aim();
    const float to = min(traversal.limit, within ? outer.end : min(outer.end, inner.begin));
    if (traversal.from > to) traversal.pop(top);
    if (EntryGrid::applies(record.radius, record.inscribed_radius, to - traversal.from) &&
        traversal.next.bits == record.root.bits) {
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
      return test_primitive(geometry, ray, segment);
    }
    const TrianglePair& pair = load(geometry.triangle_pairs[traversal.next.index()]);
    if (Patches && pair.tag.has(TrianglePairTag::curved))
      return test_patch(geometry, ray, bit_cast<CurvedLeaf>(pair), segment);
    test_pair(geometry, pair, segment);
  }

 private:
  /// Takes the traversal straight to the faces around the distance t, if the instance has an entry
  /// grid.
  AKTIS_FUNCTION void look_up(const GeometryView& geometry, float radius, float t) {
    const EntryGrid entry_grid = geometry.instances[traversal.instance].entry_grid;
    if (entry_grid.side == 0) return;
    const Vec3f point = fma(t - traversal.start, traversal.direction, traversal.origin);
    traversal.next = geometry.entry_cells[entry_grid.cell(point, radius)];
  }

  /// Records a face that the ray may hit within `error` of the distance t.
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

  /// Proposes a face by its float estimate. The `exact` test runs only if that is in doubt, or is
  /// close to another candidate.
  template <class Exact>
  AKTIS_FUNCTION void propose_estimate(const GeometryView& geometry, const HitEstimate& estimate,
                                       std::uint32_t triangle, RaySegment& segment,
                                       const Exact& exact) {
    if (estimate.kind == HitEstimate::Kind::miss) return;
    float error = 0.5F * (estimate.latest - estimate.earliest);
    float t = estimate.earliest + error + traversal.start;
    const bool is_close = t + error >= segment.nearest && t - error <= traversal.limit;
    if (estimate.kind == HitEstimate::Kind::doubt || is_close) {
      FaceHit face;
      spill_during(*this, [&] { face = exact(); });
      if (!face.found()) return;
      t = static_cast<float>(face.t);
      error = 4 * face.bump(geometry.bump_distance);
    }
    propose(t, error, triangle, segment);
  }

  AKTIS_FUNCTION void test_primitive(const GeometryView& geometry, const Ray& ray,
                                     RaySegment& segment) {
    if (traversal.instance == segment.best.instance) return;  // met again, in another leaf
    const HitEstimate estimate = estimate_hit(
        load(geometry.primitives[traversal.next.index()].estimate), traversal.origin,
        traversal.direction, traversal.box_ray.slope, -traversal.start, traversal.own != none);
    propose_estimate(geometry, estimate, HitCandidate::primitive, segment, [&] {
      return exact_primitive(geometry, ray, traversal.instance, traversal.limit);
    });
  }

  /// The margin of a trim of the current leaf, at the distance `local` from the traversal's origin.
  AKTIS_FUNCTION float trim_margin_at(const GeometryView& geometry, std::uint32_t trim,
                                      float local) const {
    return estimate_trim_margin(geometry.patch_tables.trims, geometry.float_surfaces, trim,
                                fma(local, traversal.direction, traversal.origin));
  }

  AKTIS_FUNCTION void test_patch(const GeometryView& geometry, const Ray& ray,
                                 const CurvedLeaf& leaf, RaySegment& segment) {
    const std::uint32_t pair = traversal.next.index();
    HitEstimate estimate;
    if (leaf.estimate != none) {
      const FloatPatch& patch = load(geometry.float_patches[leaf.estimate]);
      estimate = estimate_hit(
          patch, leaf.to_own * traversal.origin + leaf.shift, leaf.to_own * traversal.direction,
          -traversal.start, traversal.limit - traversal.start,
          visible_sense({0, 0, leaf.bits, 0}, traversal.own),
          start_face_.triangle == 2 * pair && start_face_.instance == traversal.instance,
          [&](float local) { return trim_margin_at(geometry, patch.trim, local); });
    }
    propose_estimate(geometry, estimate, 2 * pair, segment, [&] {
      return exact_patch(geometry, ray, traversal.instance, pair, traversal.limit);
    });
  }

  /// Whether the trim of the current leaf hides all points within `error` of the ray's point at the
  /// distance `local` from the traversal's origin.
  AKTIS_FUNCTION bool is_trimmed_away(const GeometryView& geometry, float local, float error) {
    const SurfacePatch& patch =
        geometry.patch_tables.patches[geometry.patch_of_pair[traversal.next.index()]];
    return trim_margin_at(geometry, patch.trim, local) + patch.radius < -error;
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

  /// The test of intersect_triangle in float, for both triangles of a pair at once.
  AKTIS_FUNCTION void test_pair(const GeometryView& geometry, const TrianglePair& pair,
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
    for (unsigned hit_mask = (first.hit ? 1 : 0) | (second_hit ? 2 : 0); hit_mask != 0;
         hit_mask &= hit_mask - 1) {
      const bool is_first = (hit_mask & 1U) != 0;
      const std::uint32_t triangle = 2 * traversal.next.index() + (is_first ? 0 : 1);
      if (triangle == start_face_.triangle && traversal.instance == start_face_.instance) continue;
      const Projection p = is_first ? first : second;
      const float corner_depth = dot(is_first ? pair.ab : pair.ad, traversal.direction);
      const float diagonal_depth = dot(pair.ac, traversal.direction);
      const float inverse = approximate_reciprocal(max(p.area, slack));
      const float depth = std::fma(p.off_diagonal, corner_depth, p.along_diagonal * diagonal_depth);
      const float local = std::fma(depth, inverse, -dot(s, traversal.direction));
      const float error = std::fma(4 * pair.tag.size * slack, inverse, 64 * geometry.bump_distance);
      if (Patches && pair.tag.has(TrianglePairTag::trimmed) &&
          is_trimmed_away(geometry, local, error))
        continue;
      propose(local + traversal.start, error, triangle, segment);
    }
  }

  HitCandidate start_face_;
  SafetyDistances safety_;
};

/// Searches a ray segment of `length` to its end.
template <bool Primitives>
AKTIS_FUNCTION RaySegment search_segment(const GeometryView& geometry, const Ray& ray,
                                         std::uint32_t volume, float length,
                                         const HitCandidate& start_face, TraversalStack& stack) {
  const Volume& record = load(geometry.volumes[volume]);
  RaySegment segment = RaySegment::before_search(start_face, safety_distances(record, ray), length);
  HitSearch<Primitives> search;
  search.begin(geometry, record, ray, segment, stack);
  search.finish(geometry, ray, segment, stack);
  return segment;
}

}  // namespace aktis
