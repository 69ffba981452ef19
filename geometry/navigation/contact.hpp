// The careful way through a boundary: where faces coincide, solids overlap, or the ray meets an
// edge. All the crossings that lie together on the ray are gathered into one interface.
#pragma once

#include "core/elementary.hpp"
#include "geometry/navigation/exact_search.hpp"
#include "geometry/navigation/passage.hpp"

namespace aktis {

/// The faces that a ray crosses at one place, in the order in which they were found.
struct Crossings {
  static constexpr int capacity = 24;

  struct Entry {
    double t;
    std::uint32_t solid;
    bool entering, two_sided;
    bool undone;  ///< by a later crossing of the same solid, or itself undoing an earlier one
  };

  Entry entries[capacity];  // NOLINT(*-member-init): only `count` are read
  int count = 0;
  double first = FirstCrossing::far, last = -FirstCrossing::far;
  float clearing = 0;
  float tolerance = 0;

  /// How far beyond these, along the ray, another face may still belong to them. The tolerance runs
  /// along the normal, and holds down to a cosine of 2^-12.
  AKTIS_FUNCTION double reach() const { return max(2 * clearing, 0x1p12F * tolerance); }

  AKTIS_FUNCTION int latest_of(std::uint32_t solid) const {
    int i = count - 1;
    while (i >= 0 && entries[i].solid != solid) --i;
    return i;
  }

  AKTIS_FUNCTION bool admit(const Face& face, float its_tolerance) const {
    const double gap = max(first - face.t, face.t - last);
    const int earlier = latest_of(face.solid);
    if (earlier >= 0) {
      return face.entering != entries[earlier].entering && face.t > entries[earlier].t &&
             gap <= 2 * clearing;
    }
    return gap <= 2 * clearing || gap * face.cosine <= min(tolerance, its_tolerance);
  }

  AKTIS_FUNCTION void add(const Face& face, float its_clearing, float its_tolerance) {
    const int earlier = latest_of(face.solid);
    const bool undoes = earlier >= 0 && !entries[earlier].undone;
    if (undoes) entries[earlier].undone = true;
    entries[count++] = {face.t, face.solid, face.entering, face.two_sided, undoes};
    first = min(first, face.t);
    last = max(last, face.t);
    clearing = max(clearing, its_clearing);
    tolerance = max(tolerance, its_tolerance);
  }
};

/// The one search that the careful path makes: for a flight's first face while `crossings` is
/// empty, then for the next that belongs to them, or without them for either side of a boundary.
AKTIS_COLD_FUNCTION Face next_face(const GeometryView& geometry, std::uint32_t volume,
                                   const Ray& ray, double after, double before,
                                   const Crossings* crossings) {
  const Volume& record = geometry.volumes[volume];
  const Link contents = crossings != nullptr ? record.contents : Link::to(Target::nothing);
  return nearest_face(geometry, contents, record.boundary, ray, after, before,
                      [&](const Face& face, const Instance& instance) {
                        if (crossings == nullptr) return face.solid == record.solid;
                        if (!face.visible_from(instance)) return false;
                        if (crossings->count == 0) return face.ahead(geometry.standoff);
                        return crossings->admit(face, geometry.sides[face.solid].tolerance);
                      });
}

/// Where a ray is on leaving `volume` at the distance t: in the smallest solid around that point.
AKTIS_FUNCTION std::uint32_t volume_beyond(const GeometryView& geometry, std::uint32_t volume,
                                           const Ray& ray, double t) {
  const Volume& record = geometry.volumes[volume];
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < record.rivals; ++i) {
    const std::uint32_t rival = geometry.rivals[record.first_rival + i];
    const Face face = next_face(geometry, rival, ray, t, 1e30, nullptr);
    if (face.found() && !face.entering) return rival;
  }
  return geometry.sides[record.solid].mother;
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
                           Passage& passage) {
  bool declared = false, fits = false;
  AKTIS_NO_UNROLL
  for (int i = 0; i < crossings.count; ++i) {
    const Crossings::Entry& entry = crossings.entries[i];
    if (entry.undone) continue;
    const Sides& sides = geometry.sides[entry.solid];
    const bool its_declared = (sides.bits & Sides::declared) != 0;
    declared = declared || its_declared;
    fits = fits || medium_before(sides, entry.entering) == medium;
    if (passage.solid == none || outranks(geometry, entry.solid, passage.solid)) {
      passage.solid = entry.solid;
      passage.surface = sides.surface;
      passage.channel = sides.channel;
    }
  }
  AKTIS_NO_UNROLL
  for (int i = 0; i < crossings.count; ++i) {
    Crossings::Entry& entry = crossings.entries[i];
    const Sides& sides = geometry.sides[entry.solid];
    if (entry.two_sided && !entry.undone &&
        medium_before(sides, entry.entering) == passage.medium) {
      passage.medium = medium_beyond(sides, entry.entering);
      entry.undone = true;
      i = -1;
    }
  }
  if (passage.solid == none) passage.medium = medium;
  passage.kind = passage.solid == none ? Passage::Kind::graze
                 : declared && !fits   ? Passage::Kind::inconsistent
                                       : Passage::Kind::boundary;
}

/// False, if `insist` is not set, for a ray within rounding of an edge.
AKTIS_FUNCTION bool gather(const GeometryView& geometry, const Ray& ray, double from, double length,
                           bool insist, Passage& passage) {
  const std::uint32_t medium = passage.medium;
  Crossings crossings;
  for (double to = length;;) {
    const Face face = next_face(geometry, passage.volume, ray, from, to, &crossings);
    if (!face.found()) break;
    const bool on_edge = face.clearance <= 2 * geometry.noise();
    if (on_edge && !insist) return false;
    if (crossings.count == Crossings::capacity) {
      passage.kind = Passage::Kind::inconsistent;
      return true;
    }
    const Sides& sides = geometry.sides[face.solid];
    const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
    if (crossings.count == 0) passage.normal = face.normal;
    crossings.add(face, face.clearing(geometry.standoff), contact ? sides.tolerance : 0);
    if (!face.two_sided) {
      passage.volume =
          face.entering ? sides.volume : volume_beyond(geometry, sides.volume, ray, face.t);
      passage.medium = face.entering || passage.volume == sides.mother
                           ? medium_beyond(sides, face.entering)
                           : geometry.volumes[passage.volume].medium;
    }
    from = crossings.first - crossings.reach();
    to = crossings.last + crossings.reach();
  }
  if (crossings.count == 0) return true;
  passage.before = short_of(crossings.first, crossings.clearing);
  passage.after = max(crossings.last, 0.0) + crossings.clearing;
  settle(geometry, crossings, medium, passage);
  return true;
}

/// What a flight of `length` meets, given that it meets nothing before the distance `from`.
///
/// A ray through an edge or a corner is moved aside by a few times the rounding and traced again,
/// so that the order of its crossings is beyond doubt.
AKTIS_COLD_FUNCTION Passage find_passage(GeometryView geometry, Ray ray, std::uint32_t volume,
                                         std::uint32_t medium, double from, double length) {
  constexpr int attempts = 8;
  const Vec3d origin = ray.origin;
  const Tangents<float> aside = tangents(ray.direction);
  Vec3f shift;
  AKTIS_NO_UNROLL
  for (int attempt = 1;; ++attempt) {
    Passage passage;
    passage.volume = volume;
    passage.medium = medium;
    passage.shift = shift;
    if (gather(geometry, ray, from, length, attempt == attempts, passage)) return passage;
    // Successive shifts turn by the golden angle, so none keeps to an edge's own direction.
    const Azimuth turn = azimuth(static_cast<float>((attempt * 382 + 71) % 1000) * 1e-3F);
    shift = (static_cast<float>(8 + attempt) * geometry.noise()) *
            fma(turn.cos, aside.u, turn.sin * aside.v);
    ray.origin = origin + cast<double>(shift);
    from = Face::farthest_behind(geometry.standoff);
  }
}

}  // namespace aktis
