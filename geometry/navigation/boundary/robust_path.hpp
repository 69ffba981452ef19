// The careful way through a boundary: where faces coincide, solids overlap, or the ray meets an
// edge. All the crossings that lie together on the ray are gathered into one interface.
#pragma once

#include "geometry/navigation/boundary/explicit_interface.hpp"
#include "geometry/navigation/boundary/neighbour_map.hpp"
#include "geometry/navigation/traversal/nearest_face.hpp"

namespace aktis {

/// The faces that a ray crosses at one place, in the order in which they were found.
struct Crossings {
  static constexpr int capacity = 24;

  struct Entry {
    double t;
    std::uint32_t solid, serial;
    bool entering, two_sided;
    bool undone;  ///< it changes nothing: a wall within a solid, or one of a pair that cancel
    bool bygone;  ///< the ray had been through its solid before it came to the first of these
  };

  Entry entries[capacity];  // NOLINT(*-member-init): only `count` are read
  int count = 0;
  double first = FirstCrossing::far, last = -FirstCrossing::far;
  float clearing = 0;
  float tolerance = 0;
  float cosine = 1;  ///< the least
  /// Faces end at their edges. Their overhang is wide for a ray that runs along one.
  bool strict = false;

  /// How far beyond these, along the ray, another face may still belong to them. The tolerance runs
  /// along the normal, and holds down to a cosine of 2^-12.
  AKTIS_FUNCTION double reach() const { return max(2 * clearing, 0x1p12F * tolerance); }

  /// The face lies before the first that was found, by more than their rounding.
  AKTIS_FUNCTION bool is_behind(const FaceHit& face) const {
    return count > 0 && face.t + 2 * clearing < entries[0].t;
  }

  /// Where the interface begins. A thin layer behind it is no part of it, however near.
  AKTIS_FUNCTION double start() const {
    double t = entries[0].t;
    AKTIS_NO_UNROLL
    for (int i = 1; i < count; ++i) t = entries[i].bygone ? t : min(t, entries[i].t);
    return t;
  }

  AKTIS_FUNCTION int latest_of(std::uint32_t solid) const {
    int i = count - 1;
    while (i >= 0 && entries[i].solid != solid) --i;
    return i;
  }

  /// A closed solid is entered and left in turn. A sheet may be folded, so that several of its
  /// layers lie together in any order.
  AKTIS_FUNCTION static bool follows(const FaceHit& face, const Entry& entry) {
    if (face.two_sided) return face.t != entry.t ? face.t > entry.t : face.serial > entry.serial;
    return entry.undone ? face.t > entry.t : face.t >= entry.t && face.entering != entry.entering;
  }

  /// The latest crossing of the same solid the other way, if it still stands; else -1.
  AKTIS_FUNCTION int undone_by(const FaceHit& face) const {
    int i = count - 1;
    while (i >= 0 && (entries[i].solid != face.solid || entries[i].undone ||
                      entries[i].entering == face.entering)) {
      --i;
    }
    return i;
  }

  /// A face belongs to these if they lie within the tolerance of it. One behind also does if it
  /// lies within the tolerance of them: the ray entered it unseen, where two solids sink together.
  /// A solid's own faces come in order, and its thickness is never taken for contact, but in a
  /// pleat.
  AKTIS_FUNCTION bool admit(const FaceHit& face, const Sides& sides) const {
    if (face.two_sided && face.t < 0) return false;
    const double gap = max(first - face.t, face.t - last);
    // Those of a given tree that sink together are found by their hold on the point instead.
    const bool unseen = face.t < first && (sides.bits & (Sides::overlaps | Sides::protrudes)) == 0;
    const float slope = unseen ? min(cosine, face.cosine) : face.cosine;
    bool touches = gap * slope <= min(tolerance, sides.tolerance);
    const int earlier = latest_of(face.solid);
    if (earlier >= 0) {
      if (!follows(face, entries[earlier])) return false;
      touches = touches && face.contact &&
                (face.entering || face.two_sided || (sides.bits & Sides::folds) != 0);
    }
    return touches || gap <= 2 * clearing;
  }

  /// An `inner` wall has its solid on both sides.
  AKTIS_FUNCTION void add(const FaceHit& face, bool inner, float its_clearing,
                          float its_tolerance) {
    const int earlier = undone_by(face);
    const bool undoes = !inner && earlier >= 0;
    const bool bygone = undoes && is_behind(face);
    if (undoes) entries[earlier].undone = true;
    if (bygone) entries[earlier].bygone = true;
    entries[count++] = {face.t,         face.solid,      face.serial, face.entering,
                        face.two_sided, undoes || inner, bygone};
    cosine = min(cosine, face.cosine);
    first = min(first, face.t);
    last = max(last, face.t);
    clearing = max(clearing, its_clearing);
    tolerance = max(tolerance, its_tolerance);
  }
};

/// How many times a solid wraps the ray's point at the distance t: its exits less its entries from
/// there on. Faces that belong to the crossings at hand count as still to come, but for the entries
/// of a solid that the ray has `entered` already.
struct Winding {
  double t = 0;
  bool entered = false;
  int turns = 0;
  bool doubtful = false;  ///< the ray passes through an edge, which may be counted twice
};

/// The one search that the careful path makes: for a flight's first face while `crossings` is
/// empty, then for the next that belongs to them. With `winding`, it only counts the faces of the
/// volume's own solid.
AKTIS_COLD_FUNCTION FaceHit next_face(const GeometryView& geometry, std::uint32_t volume,
                                      const Ray& ray, double after, double before,
                                      const Crossings* crossings, Winding* winding = nullptr) {
  const Volume& record = geometry.volumes[volume];
  const BvhLink contents = winding == nullptr ? record.contents : BvhLink::to(LinkTarget::nothing);
  const auto belongs = [&](const FaceHit& face) {
    if (crossings->strict && face.clearance < 0) return false;
    if (crossings->count == 0) return face.ahead(geometry.bump_distance);
    return crossings->admit(face, geometry.sides[face.solid]);
  };
  const auto accept = [&](const FaceHit& face, const Instance& instance) {
    const bool wanted = crossings != nullptr && belongs(face);
    if (winding == nullptr) return wanted && face.visible_from(instance);
    if (face.solid != record.solid || face.t <= after) return false;
    if (face.t > winding->t || (wanted && !(face.entering && winding->entered))) {
      winding->turns += face.entering ? -1 : 1;
    }
    if (face.clearance <= 2 * geometry.noise()) winding->doubtful = true;
    return false;
  };
  return nearest_face(geometry, contents, record.boundary, ray, after, before, accept);
}

AKTIS_FUNCTION bool is_inside_solid(const GeometryView& geometry, std::uint32_t volume,
                                    const Ray& ray, double from, const Crossings* crossings,
                                    Winding& winding) {
  winding.turns = 0;
  next_face(geometry, volume, ray, from, 1e30, crossings, &winding);
  return winding.turns > 0;
}

/// Where a ray is on leaving `volume`: in the smallest solid around that point. A daughter may jut
/// out of its mother by the tolerance; if the ray `may_be_out` there, the mother is tested too.
AKTIS_FUNCTION std::uint32_t volume_beyond(const GeometryView& geometry, std::uint32_t volume,
                                           const Ray& ray, const Crossings& crossings,
                                           bool may_be_out, Winding& winding) {
  winding.t = crossings.last;
  for (std::uint32_t i = 0;;) {
    const Volume& record = geometry.volumes[volume];
    const bool is_rival = i < record.overlapping_count;
    const std::uint32_t around = is_rival
                                     ? geometry.overlapping_volumes[record.first_overlapping + i]
                                     : geometry.sides[record.solid].mother;
    winding.entered = !is_rival;
    if ((!is_rival && !may_be_out) || around == world_volume ||
        is_inside_solid(geometry, around, ray, crossings.first - crossings.reach(), &crossings,
                        winding)) {
      return around;
    }
    i = is_rival ? i + 1 : 0;
    if (!is_rival) volume = around;
  }
}

/// In a given tree: the last daughter of `volume` that holds the ray's point at `winding.t`, or
/// else `volume` itself.
AKTIS_COLD_FUNCTION std::uint32_t daughter_at(const GeometryView& geometry, std::uint32_t volume,
                                              const Ray& ray, Winding& winding) {
  TraversalStack stack;
  Traversal traversal;
  traversal.begin(geometry.volumes[volume].contents, BvhLink::to(LinkTarget::nothing),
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

/// The volume of a given tree at the ray's origin, as Geant4 finds it: from the world down, the
/// last daughter that holds the point. If the ray meets an edge, `doubtful` is set: try another.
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

/// In a given tree: where a ray is beyond a face in contact, if the face alone leads to `volume`.
/// Like Geant4, it looks again for whatever else holds the point.
AKTIS_FUNCTION std::uint32_t relocate(const GeometryView& geometry, const Sides& sides,
                                      std::uint32_t volume, const Ray& ray,
                                      const Crossings& crossings, Winding& winding) {
  const bool entering = volume == sides.volume, overlaps = (sides.bits & Sides::overlaps) != 0;
  winding.t = crossings.last + 2 * crossings.clearing;
  winding.entered = false;
  const auto holds = [&](std::uint32_t which) {
    return which != world_volume &&
           is_inside_solid(geometry, which, ray, winding.t, nullptr, winding);
  };
  // A daughter that touches its mother from outside cannot be entered.
  if (entering && (sides.bits & Sides::protrudes) != 0 && !holds(sides.mother)) return sides.mother;
  // If the ray comes to the mother here too, the last of the siblings that share this face wins.
  if (entering && overlaps && crossings.count > 1) {
    volume = max(volume, daughter_at(geometry, sides.mother, ray, winding));
  }
  if (!overlaps && (entering || volume == sides.mother)) return volume;
  // An exit or an entry that belongs to these crossings is left for its turn.
  if (!entering && !holds(volume)) return volume;
  for (;;) {
    const std::uint32_t daughter = daughter_at(geometry, volume, ray, winding);
    if (daughter == volume ||
        !is_inside_solid(geometry, daughter, ray, crossings.first - crossings.reach(), &crossings,
                         winding)) {
      return volume;
    }
    volume = daughter;
  }
}

/// Finds whether the last entry is bygone, for a search that goes on in another volume and so
/// cannot come upon its exit.
AKTIS_FUNCTION void check_last_entry(const GeometryView& geometry, const Ray& ray,
                                     Crossings& crossings, Winding& winding) {
  Crossings::Entry& entry = crossings.entries[crossings.count - 1];
  winding.t = crossings.entries[0].t - 2 * crossings.clearing;
  entry.bygone = !is_inside_solid(geometry, geometry.sides[entry.solid].volume, ray, winding.t,
                                  nullptr, winding);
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

/// Finds the interface's surface, and lets sheets, in whichever order fits, carry on from the
/// medium that the closed solids lead to.
AKTIS_FUNCTION void settle(const GeometryView& geometry, Crossings& crossings, std::uint32_t medium,
                           BoundaryCrossing& crossing) {
  bool declared = false, fits = false;
  AKTIS_NO_UNROLL
  for (int i = 0; i < crossings.count; ++i) {
    const Crossings::Entry& entry = crossings.entries[i];
    if (entry.undone) continue;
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
  for (int i = 0; i < crossings.count; ++i) {
    Crossings::Entry& entry = crossings.entries[i];
    const Sides& sides = geometry.sides[entry.solid];
    if (entry.two_sided && !entry.undone &&
        medium_before(sides, entry.entering) == crossing.medium) {
      crossing.medium = medium_beyond(sides, entry.entering);
      entry.undone = true;
      i = -1;
    }
  }
  if (crossing.solid == none) crossing.medium = medium;
  crossing.kind = crossing.solid == none ? BoundaryCrossing::Kind::graze
                  : declared && !fits    ? BoundaryCrossing::Kind::inconsistent
                                         : BoundaryCrossing::Kind::boundary;
}

/// False, if `insist` is not set, for a ray within rounding of an edge.
AKTIS_FUNCTION bool gather(const GeometryView& geometry, const Ray& ray, double from, double length,
                           bool insist, BoundaryCrossing& crossing) {
  const std::uint32_t volume = crossing.volume, medium = crossing.medium;
  Crossings crossings;
  crossings.strict = insist;
  for (double to = length;;) {
    const FaceHit face = next_face(geometry, crossing.volume, ray, from, to, &crossings);
    if (!face.found()) break;
    if (face.clearance <= 2 * geometry.noise() && !insist) return false;
    if (face.serial == FaceHit::only_an_edge) {
      from = face.t;
      continue;
    }
    if (crossings.count == Crossings::capacity) {
      crossing.kind = BoundaryCrossing::Kind::inconsistent;
      return true;
    }
    const Sides& sides = geometry.sides[face.solid];
    const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
    if (crossings.count == 0) {
      if (contact && pass_charted_face(geometry, face, sides, ray, volume, medium, crossing)) {
        return true;
      }
      crossing.normal = face.normal;
    }
    Winding winding{face.t};
    const bool inner = contact && (sides.bits & Sides::bodies) != 0 &&
                       is_inside_solid(geometry, sides.volume, ray, face.t - geometry.bump_distance,
                                       nullptr, winding) != face.entering;
    crossings.add(face, inner, face.clearing(geometry.bump_distance),
                  contact ? sides.tolerance : 0);
    from = crossings.first - crossings.reach();
    to = crossings.last + crossings.reach();
    if (!face.two_sided && !inner) {
      const bool may_be_out =
          contact && (face.clearance < Sides::rim * sides.tolerance || face.cosine < 0x1p-12F ||
                      (sides.bits & Sides::protrudes) != 0);
      crossing.volume = face.entering ? sides.volume
                                      : volume_beyond(geometry, sides.volume, ray, crossings,
                                                      may_be_out, winding);
      crossing.medium = face.entering || crossing.volume == sides.mother
                            ? medium_beyond(sides, face.entering)
                            : geometry.volumes[crossing.volume].medium;
      if (geometry.explicit_hierarchy && contact) {
        crossing.volume = relocate(geometry, sides, crossing.volume, ray, crossings, winding);
        if (face.entering && crossing.volume != sides.volume && crossings.is_behind(face)) {
          check_last_entry(geometry, ray, crossings, winding);
        }
      }
    }
    if (winding.doubtful && !insist) return false;
  }
  if (crossings.count == 0) return true;
  crossing.before = short_of(crossings.start(), crossings.clearing);
  crossing.after = max(crossings.last, 0.0) + crossings.clearing;
  if (geometry.explicit_hierarchy) {
    join_volumes(geometry, volume, crossing);
  } else {
    settle(geometry, crossings, medium, crossing);
  }
  return true;
}

/// A move of the given size that passes through no face, or else `fallback`.
AKTIS_FUNCTION Vec3f move_aside(const GeometryView& geometry, std::uint32_t volume,
                                const Vec3d& origin, float size, int& tries,
                                const Vec3f& fallback) {
  Crossings none_yet;
  AKTIS_NO_UNROLL
  for (const int last = tries + 24; ++tries < last;) {
    // Steps of irrational size scatter the directions evenly, and none is along an axis.
    const Vec3f turns = static_cast<float>(tries) * Vec3f{0.8191725F, 0.6710436F, 0.5497005F};
    const Vec3f aside =
        normalized(turns - Vec3f{std::rint(turns.x), std::rint(turns.y), std::rint(turns.z)});
    const FaceHit face =
        next_face(geometry, volume, {origin, aside},
                  FaceHit::farthest_behind(geometry.bump_distance), 1.25 * size, &none_yet);
    if (!face.found()) return size * aside;
  }
  return fallback;
}

/// What a flight of `length` meets, given that it meets nothing before the distance `from`.
///
/// A ray through an edge or a corner is moved aside and traced again, so that the order of its
/// crossings is beyond doubt. Half the standoff nearly always does. A ray that runs along an edge
/// may need as much as the rounding of its direction moves it, up to 2^-21 of the scene's extent.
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
    if (gather(geometry, ray, from, length, move == moves, crossing)) return crossing;
    if (move >= small_moves) size *= 4;
    shift = move_aside(geometry, volume, origin, size, tries, shift);
    ray.origin = origin + cast<double>(shift);
    from = FaceHit::farthest_behind(geometry.bump_distance);
  }
}

}  // namespace aktis
