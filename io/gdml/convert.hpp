// Converts a hierarchy of Geant4 volumes in memory into a Detector.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

class G4LogicalVolume;
class G4Material;
class G4SurfaceProperty;
class G4VPhysicalVolume;

namespace aktis {

struct ConvertOptions {
  std::string where;                ///< what messages call the geometry, such as its file
  int segments = default_segments;  ///< facets to a circle, for twisted solids
  /// The time profiles of the shifters, which Geant4 keeps in G4OpticalParameters.
  bool exponential_wls = false, exponential_wls2 = false;
  std::map<const G4LogicalVolume*, std::string> sensor_tags;
  /// The materials and surfaces that the caller will replace. Only their names are converted.
  std::set<std::string> own_materials, own_surfaces;
};

/// A detector with a volume tree, and the Geant4 object behind each entry of its lists. Several
/// entries may stand for one object, as when a parameterisation changes a volume's size.
struct Conversion {
  Detector detector;
  std::vector<const G4VPhysicalVolume*> physical;
  std::vector<const G4LogicalVolume*> logical;
  std::vector<const G4Material*> materials;
  std::vector<const G4SurfaceProperty*> surfaces;
};

/// Daughters keep Geant4's order, and a replica's copies follow their numbers. As any navigator
/// does, this leaves the solids and placements of parameterised volumes at their last copy.
/// Throws InputError.
Conversion convert_volumes(const G4VPhysicalVolume& world, const ConvertOptions& options,
                           Warnings& warnings);

}  // namespace aktis
