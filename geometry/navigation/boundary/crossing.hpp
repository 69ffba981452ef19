// What a photon finds at the end of a straight flight.
#pragma once

#include "geometry/navigation/traversal/face_hit.hpp"

namespace aktis {

struct BoundaryCrossing {
  enum class Kind : std::uint32_t {
    none,          ///< no face within the flight
    boundary,      ///< one interface, however many faces coincide there
    graze,         ///< in and straight out again, across an edge
    inconsistent,  ///< a face that expects the photon in another medium
    escape,        ///< out of the world volume of a given tree
  };

  Kind kind = Kind::none;
  std::uint32_t volume = 0, medium = 0;  ///< beyond it
  /// That owns the surface, or else the first one crossed. In a given tree, the one being entered.
  std::uint32_t solid = none;
  std::uint32_t surface = none, channel = none;
  Vec3f normal;  ///< against the ray
  /// Where along the ray to put down a photon that turns back, and one that passes. Both points lie
  /// on the line that was traced, so they are on the right side of every face, even in a corner.
  double before = 0, after = 0;
  Vec3f shift;  ///< by which the ray was moved aside, to miss an edge
};

AKTIS_FUNCTION std::uint32_t medium_before(const Sides& sides, bool entering) {
  return entering ? sides.outside : sides.inside;
}

AKTIS_FUNCTION std::uint32_t medium_beyond(const Sides& sides, bool entering) {
  return entering ? sides.inside : sides.outside;
}

/// `clearing` before the distance t, but never behind the ray's start.
AKTIS_FUNCTION double short_of(double t, float clearing) {
  return max(t - clearing, max(0.5 * t, 0.0));
}

/// The passage through a face that no other lies near.
AKTIS_FUNCTION BoundaryCrossing pass_lone_face(const FaceHit& face, const Sides& sides,
                                               float clearing, std::uint32_t volume,
                                               std::uint32_t medium) {
  const bool fits =
      (sides.bits & Sides::declared) == 0 || medium == medium_before(sides, face.entering);
  const std::uint32_t next_volume = face.entering ? sides.volume : sides.mother;
  BoundaryCrossing crossing{
      fits ? BoundaryCrossing::Kind::boundary : BoundaryCrossing::Kind::inconsistent,
      face.two_sided ? volume : next_volume,
      medium_beyond(sides, face.entering),
      face.solid,
      sides.surface,
      sides.channel,
      face.normal,
      short_of(face.t, clearing),
      max(face.t, 0.0) + clearing,
      {}};
  if ((sides.bits & Sides::in_hierarchy) != 0 && !face.entering) {
    const bool escapes = sides.mother == world_volume;
    if (escapes) crossing.kind = BoundaryCrossing::Kind::escape;
    crossing.solid = escapes ? face.solid : sides.mother - 1;
    crossing.surface = sides.exit_surface;
    crossing.channel = sides.exit_channel;
  }
  return crossing;
}

}  // namespace aktis
