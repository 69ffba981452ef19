// How two placed shapes lie relative to each other.
#pragma once

#include "geometry/scene/contact/face_contacts.hpp"

namespace aktis {

/// The contact tolerance that a face has beyond rounding, because facets follow a curve there.
struct FacetAllowance {
  std::uint32_t face;  ///< as FaceHit::number
  float distance;
};

/// Those of one solid in one relation. All copies with that relation share them.
using FacetAllowances = std::shared_ptr<const std::vector<FacetAllowance>>;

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
  double tolerance = 0;  ///< the largest contact tolerance; 0 if no faces can coincide
  Vec3d where;           ///< of an overlap, in the first's frame
  FacetAllowances first_allowances{}, second_allowances{};  ///< null if there are none
  /// The width of a gap that the corners of a mesh show, and that its facets would close; else 0.
  double closed_gap = 0;
};

/// Faces of exact shapes coincide within `least_tolerance`; those of meshes have their rounding
/// too.
double contact_tolerance(const Body& a, const Body& b, double least_tolerance);

/// Also flags the triangle pairs of meshes that are in contact. It is quickest with the smaller of
/// the two shapes first. With `meshes_follow_curves`, an imported mesh touches an exact curved face
/// on which its corners lie.
Relation relate(const ContactBody& first, const ContactBody& second,
                const Transform& second_to_first, double least_tolerance,
                bool meshes_follow_curves = false);

/// The part of `relate` for shapes that closed forms cannot decide. It sets only `kind` and
/// `where`. If `near` is false, the surfaces are known not to meet.
Relation sample_relation(const ContactBody& first, const ContactBody& second,
                         const Transform& second_to_first, double tolerance, bool near);

}  // namespace aktis
