// A GDML file as a detector, in builds with Geant4 and without.
#pragma once

#include "io/config/geometry/importer.hpp"

namespace aktis {

/// Reads the request's file. Throws InputError, as it always does in a build without Geant4.
Import import_gdml(const ImportRequest& request, Warnings& warnings);

}  // namespace aktis
