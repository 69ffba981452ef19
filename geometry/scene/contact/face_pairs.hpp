// Pairs of faces of two placed shapes. They are compared by bounds on their exact surfaces, so no
// meshing error enters.
#pragma once

#include <functional>

#include "geometry/scene/body.hpp"

namespace aktis {

/// A face of one body, as that body and the other one see it.
struct PlacedFace {
  std::uint32_t leaf;
  const Boundary& boundary;
  const BoundaryFace& face;
  const Transform& to_other;
  ExactSurface surface;     ///< in its own body's frame
  ExactSurface from_other;  ///< the same, in the other's

  PlacedFace(std::uint32_t index, const Body& body, const BoundaryFace& own, const Transform& there,
             const Transform& back)
      : leaf(index),
        boundary(body.boundary()),
        face(own),
        to_other(there),
        surface(boundary.surface_of(own)),
        from_other(seen_from(surface, back)) {}

  /// A flat face without a trim.
  bool is_polygon() const { return face.patch == BoundaryFace::no_patch; }
};

/// Calls `visit(a, b)` for the faces of the two bodies that may come within `tolerance`, until it
/// returns true.
void for_near_faces(const Body& first, const Body& second, const Transform& to_second,
                    double tolerance,
                    const std::function<bool(const PlacedFace&, const PlacedFace&)>& visit);

/// A part of a face.
struct PartOf {
  const PlacedFace& owner;
  const FacePart& part;
};

/// False only if the parts are further apart than the tolerance. Strips along the edges of their
/// trims, of these widths, are left out. Each surface of a trim that it tests takes one from
/// `trim_budget`.
bool may_meet(const PartOf& a, const PartOf& b, double tolerance, double rim_of_a = 0,
              double rim_of_b = 0, std::int64_t* trim_budget = nullptr);

/// Whether `test(a, b)` holds for either half of the larger part.
bool either_half(const PartOf& a, const PartOf& b,
                 const std::function<bool(const PartOf&, const PartOf&)>& test);

}  // namespace aktis
