// What a photon finds at the end of a ray segment.
#pragma once

#include "geometry/navigation/traversal/face_hit.hpp"

namespace aktis {

struct BoundaryCrossing {
  enum class Kind : std::uint32_t {
    none,          ///< no face within the segment
    boundary,      ///< one interface, however many faces coincide there
    graze,         ///< in and straight out again, across an edge
    inconsistent,  ///< a face that expects the photon in another medium
    escape,        ///< out of the world volume of an explicit hierarchy
  };

  Kind kind = Kind::none;
  std::uint32_t volume = 0, medium = 0;  ///< beyond it
  /// The solid whose surface applies, or else the first one crossed. In an explicit hierarchy, the
  /// solid being entered.
  std::uint32_t solid = none;
  std::uint32_t surface = none, channel = none;
  Vec3f normal{};  ///< against the ray
  /// Where along the ray a photon starts again if it is reflected, and if it is transmitted. Both
  /// points lie on the ray that was traced, so they are on the right side of every face, even in a
  /// corner.
  double before = 0, after = 0;
  Vec3f shift{};  ///< by which the ray was moved aside, to miss an edge
};

AKTIS_FUNCTION std::uint32_t medium_before(const Sides& sides, bool entering) {
  return entering ? sides.outside : sides.inside;
}

AKTIS_FUNCTION std::uint32_t medium_beyond(const Sides& sides, bool entering) {
  return entering ? sides.inside : sides.outside;
}

/// The distance `bump` before t, but never behind the ray's origin.
AKTIS_FUNCTION double short_of(double t, float bump) { return max(t - bump, max(0.5 * t, 0.0)); }

/// Sets the normal and the restart points of a crossing at one face.
AKTIS_FUNCTION void place_on_face(const FaceHit& face, float bump, BoundaryCrossing& crossing) {
  crossing.normal = face.normal;
  crossing.before = short_of(face.t, bump);
  crossing.after = max(face.t, 0.0) + bump;
}

/// The crossing of a face that no other lies near.
AKTIS_FUNCTION BoundaryCrossing cross_lone_face(const FaceHit& face, const Sides& sides, float bump,
                                                std::uint32_t volume, std::uint32_t medium) {
  const bool fits =
      (sides.bits & Sides::declared) == 0 || medium == medium_before(sides, face.entering);
  const std::uint32_t next_volume = face.entering ? sides.volume : sides.mother;
  BoundaryCrossing crossing{
      fits ? BoundaryCrossing::Kind::boundary : BoundaryCrossing::Kind::inconsistent,
      face.two_sided ? volume : next_volume,
      medium_beyond(sides, face.entering),
      face.solid,
      sides.surface,
      sides.channel};
  place_on_face(face, bump, crossing);
  if ((sides.bits & Sides::in_hierarchy) != 0 && !face.entering) {
    const bool escapes = sides.mother == world_volume;
    if (escapes) crossing.kind = BoundaryCrossing::Kind::escape;
    crossing.solid = escapes ? face.solid : sides.mother - 1;  // solid i is volume i + 1
    crossing.surface = sides.exit_surface;
    crossing.channel = sides.exit_channel;
  }
  return crossing;
}

}  // namespace aktis
