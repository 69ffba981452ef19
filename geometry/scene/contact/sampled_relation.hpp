// Tells how two shapes lie to each other from points of their surfaces.
#pragma once

#include "geometry/scene/contact/relation.hpp"

namespace aktis {

/// Gives `kind` and `where`. Without `near`, the surfaces are known not to meet.
Relation weigh_evidence(const ContactBody& first, const ContactBody& second,
                        const Transform& second_to_first, double tolerance, bool near);

}  // namespace aktis
