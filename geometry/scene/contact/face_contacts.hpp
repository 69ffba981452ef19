// Which faces of two placed shapes may touch.
#pragma once

#include <functional>

#include "geometry/scene/body.hpp"

namespace aktis {

/// One of the two bodies whose contact is examined.
struct ContactBody {
  const Body& body;
  bool closed;                 ///< it has an inside; otherwise it is a sheet
  std::vector<bool>& contact;  ///< by leaf: known to coincide with another solid
};

struct FaceContacts {
  struct Faces {
    FaceMask mask = 0;  ///< of a primitive: its faces in contact
    /// Of a mesh or a CSG solid: its leaves in contact. Those that are already known may be
    /// missing.
    std::vector<std::uint32_t> triangle_pairs{};
    /// Triangle pairs that touch a face which is nearly, but not quite, parallel to them.
    std::vector<std::uint32_t> nearly_parallel{};
  };

  bool near = false;     ///< the surfaces may touch or cross
  bool contact = false;  ///< and one may be mistaken for the other there
  Faces first{}, second{};
};

/// A primitive's face that touches only with its rim is not in the mask: navigation takes care
/// within Sides::rim tolerances of every edge.
FaceContacts find_face_contacts(const ContactBody& first, const ContactBody& second,
                                const Transform& second_to_first, double tolerance);

struct PairTriangle {
  std::uint32_t pair;
  Triangle triangle;  ///< in the first body's frame
};

/// Visits every two triangles of the bodies' facets() that lie within `margin` of each other. It
/// skips those whose triangle pairs are not `wanted`.
void for_near_triangles(const Body& first, const Body& second, const Transform& second_to_first,
                        double margin,
                        const std::function<bool(std::uint32_t, std::uint32_t)>& wanted,
                        const std::function<void(const PairTriangle&, const PairTriangle&)>& visit);

}  // namespace aktis
