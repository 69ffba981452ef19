// Hands Geant4's live volumes to the reader of a config.
#pragma once

#include "io/config/geometry/importer.hpp"
#include "io/gdml/convert.hpp"

namespace aktis::geant4 {

/// Converts `world` as `request` asks, and keeps in `conversion` the detector as Geant4 has it,
/// with the way back to Geant4's objects.
inline Import import_volumes(const G4VPhysicalVolume& world, ConvertOptions options,
                             const ImportRequest& request, Conversion& conversion,
                             Warnings& warnings) {
  options.segments = request.segments;
  options.own_materials = request.materials;
  options.own_surfaces = request.surfaces;
  conversion = convert_volumes(world, options, warnings);
  Import import{conversion.detector, {}};
  conversion.detector.shapes.clear();
  return import;
}

}  // namespace aktis::geant4
