// Contact and crossings between two placed shapes, from their exact faces.
#pragma once

#include <functional>

#include "geometry/scene/contact/face_contacts.hpp"

namespace aktis {

FaceContacts find_exact_contacts(const ContactBody& first, const ContactBody& second,
                                 const Transform& second_to_first, double tolerance);

/// Calls `visit(on_first, point)` with points of the two surfaces, each in its own body's frame,
/// until it returns true: one of each face that comes near the other body, and some on both sides
/// of each line where two faces cross.
void sample_near_faces(const Body& first, const Body& second, const Transform& to_second,
                       double tolerance, const std::function<bool(bool, const Vec3d&)>& visit);

}  // namespace aktis
