// Where the optical physics of other versions of Geant4 differs from that of 11.4, which Aktis has.
#pragma once

#include "core/base/error.hpp"

namespace aktis::compare {

/// `version` is as G4VERSION_NUMBER: 1122 for 11.2.2.
Warnings version_differences(int version);

}  // namespace aktis::compare
