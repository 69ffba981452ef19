// Finds the relation of two shapes that closed forms cannot decide, by testing points on the
// surface of each against the other.
#pragma once

#include "geometry/scene/contact/relation.hpp"

namespace aktis {

/// Sets `kind` and `where` of the result. If `near` is false, the surfaces are known not to meet.
Relation weigh_evidence(const ContactBody& first, const ContactBody& second,
                        const Transform& second_to_first, double tolerance, bool near);

}  // namespace aktis
