// Reads a GDML file into a Detector. A build without Geant4 has a version that only refuses.
#pragma once

#include "io/config/geometry/importer.hpp"

namespace aktis {

/// Reads the request's file. Throws InputError, as it always does in a build without Geant4.
Import import_gdml(const ImportRequest& request, Warnings& warnings);

}  // namespace aktis
