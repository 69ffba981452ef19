// How two placed shapes lie relative to each other.
#pragma once

#include "geometry/scene/contact/face_contacts.hpp"

namespace aktis {

struct Relation {
  enum class Kind : std::uint8_t {
    disjoint,  ///< neither holds any of the other
    first_inside,
    second_inside,
    identical,  ///< both fill one space
    overlap,    ///< one is partly inside the other
  };

  Kind kind = Kind::disjoint;
  bool near = false;                           ///< their surfaces may touch or cross
  FaceMask first_faces = 0, second_faces = 0;  ///< of primitives: those in contact
  double tolerance = 0;  ///< the contact tolerance; 0 if no faces can coincide
  Vec3d where;           ///< of an overlap, in the first's frame
};

/// Faces of exact shapes coincide within `least_tolerance`; those of meshes have their rounding
/// too.
double contact_tolerance(const Body& a, const Body& b, double least_tolerance);

/// Also flags the triangle pairs of meshes that are in contact. It is quickest with the smaller of
/// the two shapes first.
Relation relate(const ContactBody& first, const ContactBody& second,
                const Transform& second_to_first, double least_tolerance);

/// The part of `relate` for shapes that closed forms cannot decide. It sets only `kind` and
/// `where`. If `near` is false, the surfaces are known not to meet.
Relation sample_relation(const ContactBody& first, const ContactBody& second,
                         const Transform& second_to_first, double tolerance, bool near);

}  // namespace aktis
