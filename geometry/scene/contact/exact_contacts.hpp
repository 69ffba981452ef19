// Contact between two placed shapes of which at least one is a CSG solid. Their faces are compared
// in pairs, by bounds on the exact surfaces, so no meshing error enters.
#pragma once

#include <functional>

#include "geometry/scene/contact/face_contacts.hpp"

namespace aktis {

FaceContacts find_exact_contacts(const ContactBody& first, const ContactBody& second,
                                 const Transform& second_to_first, double tolerance);

/// Calls `visit` with points of the surface of `own`, until it returns true: one of each face that
/// comes near the other body, and some on both sides of each line where their faces meet.
void sample_near_faces(const Body& own, const Body& other, const Transform& to_other,
                       double tolerance, const std::function<bool(const Vec3d&)>& visit);

}  // namespace aktis
