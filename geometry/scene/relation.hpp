// How two placed shapes lie to each other.
#pragma once

#include "geometry/scene/body.hpp"

namespace aktis {

struct Relation {
  enum class Kind {
    apart,  ///< neither holds any of the other
    first_inside,
    second_inside,
    same,     ///< both fill one space
    overlap,  ///< one is partly inside the other
  };

  Kind kind = Kind::apart;
  bool near = false;     ///< their surfaces may touch or cross
  double tolerance = 0;  ///< within which their faces coincide; 0 if none can
  Vec3d where;           ///< of an overlap, in the first's frame
};

/// A body as one side of a relation.
struct Party {
  const Body& body;
  bool closed;                 ///< it has an inside; otherwise it is a sheet
  std::vector<bool>& contact;  ///< by quad of a mesh: set where it coincides with the other
};

/// Faces of exact shapes coincide within `least_tolerance`; those of meshes have their rounding
/// too.
double contact_tolerance(const Body& a, const Body& b, double least_tolerance);

/// It is quickest with the smaller of the two first.
Relation relate(const Party& first, const Party& second, const Transform& second_to_first,
                double least_tolerance);

}  // namespace aktis
