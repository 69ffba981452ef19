// The interface through which a config gets the volumes that Geant4 builds.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

/// What a config's "geometry" asks for.
struct ImportRequest {
  std::optional<std::filesystem::path> gdml;
  int segments = default_segments;
  /// The names that the config defines. Their definitions replace those of the import.
  std::set<std::string> materials, surfaces;
};

struct Import {
  Detector detector;                          ///< with a volume tree
  std::vector<std::filesystem::path> inputs;  ///< the files that were read
};

/// Reads the request's file. Throws InputError, as it always does in a build without Geant4.
Import import_gdml(const ImportRequest& request, Warnings& warnings);

/// Takes the place of the GDML reader, for a caller that holds Geant4's volumes itself; "geometry"
/// then needs no "gdml". The config's changes keep every index of the detector's lists.
using Importer = std::function<Import(const ImportRequest&, Warnings&)>;

}  // namespace aktis
