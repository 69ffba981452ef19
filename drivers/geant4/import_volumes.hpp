// Gives the config reader a geometry that Geant4 already has in memory.
#pragma once

#include "io/config/geometry/importer.hpp"
#include "io/gdml/convert.hpp"

namespace aktis::geant4 {

/// Converts `world` as `request` asks, and keeps in `conversion` the detector before the config's
/// changes, with the Geant4 object behind each volume, material and surface.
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
