// Reads a geometry that comes from GDML or a converted file, and applies the config's changes.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

bool is_imported(const Node& geometry, const Context& context);

/// Reads "geometry", and applies "materials" and "surfaces" to it.
Detector read_imported(const Node& root, Context& context);

/// Applies "skins", "borders" and "sensors". `spare` has the config's surfaces that the detector
/// lacks. Each is added to it when it is first named, and the unused ones are returned.
std::vector<Surface> apply_volume_surfaces(const Node& geometry, std::vector<Surface> spare,
                                           Context& context, Detector& detector);

/// Reads a GDML file in a child process, so that a crash of Geant4 is only an InputError.
Import import_in_child(const ImportRequest& request, Warnings& warnings);

/// Geant4 keeps its geometry in the storage of one thread. Throws InputError on any but the first
/// that calls this.
void require_geant4_thread(const std::string& where);

}  // namespace aktis::config
