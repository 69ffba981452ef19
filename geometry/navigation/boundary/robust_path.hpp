// The robust path, for where faces coincide, solids overlap, or the ray meets an edge. It gathers
// all the hits that lie together on the ray into one boundary crossing.
#pragma once

#include "geometry/navigation/boundary/coincident_hits.hpp"
#include "geometry/navigation/boundary/explicit_interface.hpp"
#include "geometry/navigation/boundary/neighbour_map.hpp"
#include "geometry/navigation/traversal/nearest_face.hpp"

namespace aktis {

/// The winding number of a solid about the ray's point at the distance t: its exits less its
/// entries from there on. The coincident hits at hand count as still to come, except for the
/// entries of a solid that the ray has `entered` already.
struct Winding {
  double t = 0;
  bool entered = false;
  int turns = 0;
  bool doubtful = false;  ///< the ray passes through an edge, which may be counted twice
};

/// The only search that the robust path makes, so that its code exists once. It finds the ray's
/// first hit while `hits` is empty, and then the next that belongs to them. With `winding`, it
/// instead counts the hits on the volume's own solid.
AKTIS_COLD_FUNCTION FaceHit next_face(const GeometryView& geometry, std::uint32_t volume,
                                      const Ray& ray, double after, double before,
                                      const CoincidentHits* hits, Winding* winding = nullptr) {
  const Volume& record = geometry.volumes[volume];
  const BvhLink contents = winding == nullptr ? record.contents : BvhLink::to(LinkTarget::nothing);
  const auto belongs = [&](const FaceHit& face) {
    if (hits->strict) {
      const bool is_probed = winding == nullptr && face.can_be_probed();
      if (is_probed ? !hits->skipped.precedes(face) : face.clearance < 0) return false;
    }
    if (hits->count == 0) return face.ahead(geometry.bump_distance);
    return hits->admit(geometry, face);
  };
  const auto accept = [&](const FaceHit& face, const Instance& instance) {
    const bool wanted = hits != nullptr && belongs(face);
    if (winding == nullptr) return wanted && face.visible_from(instance);
    if (face.solid != record.solid || face.t <= after) return false;
    if (face.t > winding->t || (wanted && !(face.entering && winding->entered))) {
      winding->turns += face.entering ? -1 : 1;
    }
    if (face.clearance <= 2 * geometry.rounding()) winding->doubtful = true;
    return false;
  };
  return nearest_face(geometry, contents, record.boundary, ray, after, before, accept);
}

/// Whether the solid of `volume` holds the ray's point at `winding.t`.
AKTIS_FUNCTION bool is_inside_solid(const GeometryView& geometry, std::uint32_t volume,
                                    const Ray& ray, double from, const CoincidentHits* hits,
                                    Winding& winding) {
  winding.turns = 0;
  next_face(geometry, volume, ray, from, 1e30, hits, &winding);
  return winding.turns > 0;
}

/// Steps of irrational size scatter these directions evenly, and none is along an axis.
AKTIS_FUNCTION Vec3f scattered_direction(int index) {
  const Vec3f turns = static_cast<float>(index) * Vec3f{0.8191725F, 0.6710436F, 0.5497005F};
  return normalized(turns - Vec3f{std::rint(turns.x), std::rint(turns.y), std::rint(turns.z)});
}

/// Whether the ray is on the other side of the face's solid at the point one bump beyond the hit.
/// Rays that lead away from the face probe that point. If each meets an edge, the face's edges
/// decide.
AKTIS_FUNCTION bool is_crossed(const GeometryView& geometry, const Ray& ray, const FaceHit& face) {
  Ray probe{ray.at(face.t + face.bump(geometry.bump_distance)), {}};
  AKTIS_NO_UNROLL
  for (int index = 1; index <= 8; ++index) {
    const Vec3f direction = scattered_direction(index);
    probe.direction = dot(direction, face.normal) > 0 ? -direction : direction;
    Winding winding;
    const bool inside =
        is_inside_solid(geometry, geometry.sides[face.solid].volume, probe, 0, nullptr, winding);
    if (!winding.doubtful) return inside == face.entering;
  }
  return face.clearance >= 0;
}

/// The volume that a ray is in after leaving `volume`: that of the smallest solid around the point.
/// A daughter may protrude from its mother by the tolerance, so if the ray `may_be_out` there, the
/// mother is tested too.
AKTIS_FUNCTION std::uint32_t volume_beyond(const GeometryView& geometry, std::uint32_t volume,
                                           const Ray& ray, const CoincidentHits& hits,
                                           bool may_be_out, Winding& winding) {
  winding.t = hits.last;
  for (std::uint32_t i = 0;;) {
    const Volume& record = geometry.volumes[volume];
    const bool is_overlapping = i < record.overlapping_count;
    const std::uint32_t around = is_overlapping
                                     ? geometry.overlapping_volumes[record.first_overlapping + i]
                                     : geometry.sides[record.solid].mother;
    winding.entered = !is_overlapping;
    if ((!is_overlapping && !may_be_out) || around == world_volume ||
        is_inside_solid(geometry, around, ray, hits.first - hits.reach(), &hits, winding)) {
      return around;
    }
    i = is_overlapping ? i + 1 : 0;
    if (!is_overlapping) volume = around;
  }
}

/// In an explicit hierarchy: the last daughter of `volume` that holds the ray's point at
/// `winding.t`, or else `volume` itself.
AKTIS_COLD_FUNCTION std::uint32_t daughter_at(const GeometryView& geometry, std::uint32_t volume,
                                              const Ray& ray, Winding& winding) {
  TraversalStack stack;
  Traversal traversal;
  traversal.begin(geometry, geometry.volumes[volume].contents, BvhLink::to(LinkTarget::nothing),
                  {ray.at(winding.t), ray.direction}, geometry.bump_distance, stack);
  while (!traversal.done()) {
    if (traversal.at_node()) {
      traversal.visit_node(geometry, stack);
      continue;
    }
    const std::uint32_t daughter = geometry.instances[traversal.next.index()].first + 1;
    if (daughter > volume &&
        is_inside_solid(geometry, daughter, ray, winding.t, nullptr, winding)) {
      volume = daughter;
    }
    traversal.pop(traversal.peek(stack));
  }
  return volume;
}

/// The volume of an explicit hierarchy at the ray's origin, as Geant4 finds it: from the world
/// down, the last daughter that holds the point. If the ray meets an edge, `doubtful` is set, and
/// the caller should try another direction.
AKTIS_FUNCTION std::uint32_t volume_at(const GeometryView& geometry, const Ray& ray,
                                       bool& doubtful) {
  Winding winding;
  std::uint32_t volume = world_volume;
  for (std::uint32_t above = none; above != volume;) {
    above = volume;
    volume = daughter_at(geometry, above, ray, winding);
  }
  doubtful = winding.doubtful;
  return volume;
}

/// In an explicit hierarchy: the volume beyond a face in contact, where that face alone would lead
/// to `volume`. Like Geant4, it looks again for whatever else holds the point.
AKTIS_FUNCTION std::uint32_t relocate(const GeometryView& geometry, const Sides& sides,
                                      std::uint32_t volume, const Ray& ray,
                                      const CoincidentHits& hits, Winding& winding) {
  const bool entering = volume == sides.volume, overlaps = (sides.bits & Sides::overlaps) != 0;
  winding.t = hits.last + 2 * hits.bump;
  winding.entered = false;
  const auto holds = [&](std::uint32_t which) {
    return which != world_volume &&
           is_inside_solid(geometry, which, ray, winding.t, nullptr, winding);
  };
  // A daughter that touches its mother from outside cannot be entered.
  if (entering && (sides.bits & Sides::protrudes) != 0 && !holds(sides.mother)) return sides.mother;
  // If the ray also enters the mother here, the last of the siblings that share this face wins.
  if (entering && overlaps && hits.count > 1) {
    volume = max(volume, daughter_at(geometry, sides.mother, ray, winding));
  }
  if (!overlaps && (entering || volume == sides.mother)) return volume;
  // An exit or an entry that belongs to these hits is handled when the search reaches it.
  if (!entering && !holds(volume)) return volume;
  for (;;) {
    const std::uint32_t daughter = daughter_at(geometry, volume, ray, winding);
    if (daughter == volume ||
        !is_inside_solid(geometry, daughter, ray, hits.first - hits.reach(), &hits, winding)) {
      return volume;
    }
    volume = daughter;
  }
}

/// Sets `passed` for the last entry, when the search goes on in another volume and so cannot find
/// the matching exit.
AKTIS_FUNCTION void check_last_entry(const GeometryView& geometry, const Ray& ray,
                                     CoincidentHits& hits, Winding& winding) {
  CoincidentHits::Entry& entry = hits.entries[hits.count - 1];
  winding.t = hits.entries[0].t - 2 * hits.bump;
  entry.passed = !is_inside_solid(geometry, geometry.sides[entry.solid].volume, ray, winding.t,
                                  nullptr, winding);
  hits.leave_out_passed();
}

/// Of two faces that coincide, a surface beats a bare face, one that detects beats one that does
/// not, and otherwise the later solid wins.
AKTIS_FUNCTION bool outranks(const GeometryView& geometry, std::uint32_t solid,
                             std::uint32_t other) {
  const auto rank = [&](std::uint32_t which) {
    const Sides& sides = geometry.sides[which];
    return (sides.surface != none ? 1 : 0) + (sides.channel != none ? 1 : 0);
  };
  return rank(solid) != rank(other) ? rank(solid) > rank(other) : rank(solid) > 0 && solid > other;
}

/// For derived nesting: chooses the interface's surface. Then, starting from the medium that the
/// closed solids lead to, it crosses the sheets in whichever order fits their media.
AKTIS_FUNCTION void resolve_derived_interface(const GeometryView& geometry, CoincidentHits& hits,
                                              std::uint32_t medium, BoundaryCrossing& crossing) {
  bool declared = false, fits = false;
  AKTIS_NO_UNROLL
  for (int i = 0; i < hits.count; ++i) {
    const CoincidentHits::Entry& entry = hits.entries[i];
    if (entry.cancelled) continue;
    const Sides& sides = geometry.sides[entry.solid];
    const bool its_declared = (sides.bits & Sides::declared) != 0;
    declared = declared || its_declared;
    fits = fits || medium_before(sides, entry.entering) == medium;
    if (crossing.solid == none || outranks(geometry, entry.solid, crossing.solid)) {
      crossing.solid = entry.solid;
      crossing.surface = sides.surface;
      crossing.channel = sides.channel;
    }
  }
  AKTIS_NO_UNROLL
  for (int i = 0; i < hits.count; ++i) {
    CoincidentHits::Entry& entry = hits.entries[i];
    const Sides& sides = geometry.sides[entry.solid];
    if (entry.two_sided && !entry.cancelled &&
        medium_before(sides, entry.entering) == crossing.medium) {
      crossing.medium = medium_beyond(sides, entry.entering);
      entry.cancelled = true;
      i = -1;
    }
  }
  if (crossing.solid == none) crossing.medium = medium;
  crossing.kind = crossing.solid == none ? BoundaryCrossing::Kind::graze
                  : declared && !fits    ? BoundaryCrossing::Kind::inconsistent
                                         : BoundaryCrossing::Kind::boundary;
}

/// Gathers the first hit in (from, length] and all that belong to it into `crossing`, which comes
/// with the ray's volume and medium. Returns false for a ray within rounding of an edge, unless
/// this is the `last_try`, which probes the side beyond each hit instead.
AKTIS_FUNCTION bool gather_hits(const GeometryView& geometry, const Ray& ray, double from,
                                double length, bool last_try, BoundaryCrossing& crossing) {
  const std::uint32_t volume = crossing.volume, medium = crossing.medium;
  CoincidentHits hits;
  hits.strict = last_try;
  for (double to = length;;) {
    const FaceHit face = next_face(geometry, crossing.volume, ray, from, to, &hits);
    if (!face.found()) break;
    if (face.clearance <= 2 * geometry.rounding() && !last_try) return false;
    if (face.number == FaceHit::edge_only) {
      from = face.t;
      continue;
    }
    if (last_try && face.can_be_probed() && !is_crossed(geometry, ray, face)) {
      hits.skipped = face;
      continue;
    }
    if (hits.count == CoincidentHits::capacity) {
      crossing.kind = BoundaryCrossing::Kind::inconsistent;
      return true;
    }
    const Sides& sides = geometry.sides[face.solid];
    const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
    if (hits.count == 0) {
      if (contact && cross_mapped_face(geometry, face, sides, ray, volume, medium, crossing)) {
        return true;
      }
      crossing.normal = face.normal;
    }
    Winding winding{face.t};
    const bool inner = contact && (sides.bits & Sides::bodies) != 0 &&
                       is_inside_solid(geometry, sides.volume, ray, face.t - geometry.bump_distance,
                                       nullptr, winding) != face.entering;
    hits.add(face, inner, face.bump(geometry.bump_distance), contact ? sides.tolerance : 0);
    from = hits.first - hits.reach();
    to = hits.last + hits.reach();
    if (!face.two_sided && !inner) {
      const bool may_be_out =
          contact && (face.clearance < Sides::rim * sides.tolerance || face.cosine < 0x1p-12F ||
                      (sides.bits & Sides::protrudes) != 0);
      crossing.volume = face.entering
                            ? sides.volume
                            : volume_beyond(geometry, sides.volume, ray, hits, may_be_out, winding);
      crossing.medium = face.entering || crossing.volume == sides.mother
                            ? medium_beyond(sides, face.entering)
                            : geometry.volumes[crossing.volume].medium;
      if (geometry.explicit_hierarchy && contact) {
        crossing.volume = relocate(geometry, sides, crossing.volume, ray, hits, winding);
        if (face.entering && crossing.volume != sides.volume && hits.is_behind(face)) {
          check_last_entry(geometry, ray, hits, winding);
        }
      }
    }
    if (winding.doubtful && !last_try) return false;
  }
  if (hits.count == 0) return true;
  crossing.before = short_of(hits.first, hits.bump);
  crossing.after = max(hits.last, 0.0) + hits.bump;
  if (geometry.explicit_hierarchy) {
    resolve_explicit_interface(geometry, volume, crossing);
  } else {
    resolve_derived_interface(geometry, hits, medium, crossing);
  }
  return true;
}

/// A move of the given size that passes through no face, or else `fallback`.
AKTIS_FUNCTION Vec3f move_aside(const GeometryView& geometry, std::uint32_t volume,
                                const Vec3d& origin, float size, int& tries,
                                const Vec3f& fallback) {
  CoincidentHits none_yet;
  AKTIS_NO_UNROLL
  for (const int last = tries + 24; ++tries < last;) {
    const Vec3f aside = scattered_direction(tries);
    const FaceHit face =
        next_face(geometry, volume, {origin, aside},
                  FaceHit::farthest_behind(geometry.bump_distance), 1.25 * size, &none_yet);
    if (!face.found()) return size * aside;
  }
  return fallback;
}

/// Finds the first boundary within `length` of a ray that hits nothing before the distance `from`.
///
/// A ray through an edge or a corner is moved aside and traced again, so that the order of its hits
/// is beyond doubt. Half the bump distance is nearly always enough. A ray that runs along an edge
/// may need as much as the rounding of its direction moves it, up to 2^-21 of the scene's extent.
/// Where two faces are tangent, the doubt may cover a wider zone than any move leaves.
AKTIS_COLD_FUNCTION BoundaryCrossing find_crossing_robustly(GeometryView geometry, Ray ray,
                                                            std::uint32_t volume,
                                                            std::uint32_t medium, double from,
                                                            double length) {
  constexpr int small_moves = 3, moves = 13;
  const Vec3d origin = ray.origin;
  Vec3f shift;
  float size = geometry.bump_distance / 2;
  AKTIS_NO_UNROLL
  for (int move = 0, tries = 0;; ++move) {
    BoundaryCrossing crossing;
    crossing.volume = volume;
    crossing.medium = medium;
    crossing.shift = shift;
    if (gather_hits(geometry, ray, from, length, move == moves, crossing)) return crossing;
    if (move >= small_moves) size *= 4;
    shift = move_aside(geometry, volume, origin, size, tries, shift);
    ray.origin = origin + cast<double>(shift);
    from = FaceHit::farthest_behind(geometry.bump_distance);
  }
}

}  // namespace aktis
