// Which faces of two placed shapes may touch.
#pragma once

#include <functional>

#include "geometry/scene/body.hpp"

namespace aktis {

/// A body as one side of a relation.
struct ContactBody {
  const Body& body;
  bool closed;                 ///< it has an inside; otherwise it is a sheet
  std::vector<bool>& contact;  ///< by quad of a mesh: it is known to coincide with another solid
};

struct FaceContacts {
  struct Faces {
    std::uint32_t mask = 0;  ///< of a primitive's faces in contact, by FaceNumber
    std::vector<std::uint32_t>
        triangle_pairs{};  ///< of a mesh, in contact; known ones may be missing
    /// Quads that touch a face which is nearly, but not quite, parallel to them.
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

/// Visits the pairs of triangles of Body::facets() that lie within `margin` of each other, in those
/// pairs of quads that are `wanted`.
void for_near_triangles(const Body& first, const Body& second, const Transform& second_to_first,
                        double margin,
                        const std::function<bool(std::uint32_t, std::uint32_t)>& wanted,
                        const std::function<void(const PairTriangle&, const PairTriangle&)>& visit);

}  // namespace aktis
