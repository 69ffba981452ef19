// Looks for faults in a detector and its light. docs/methods/check.md explains the methods.
#pragma once

#include <map>

#include "geometry/check/finding.hpp"
#include "geometry/detector.hpp"

namespace aktis {

/// For each shape that came from a mesh file, the length of the file's unit in mm.
using MeshUnits = std::map<std::uint32_t, double>;

/// Returns the findings, faults first; the same on every call. Unlike a Scene, it accepts solids
/// without `outside` whose meshes are not closed.
Findings check_detector(Detector detector, const std::vector<Source>& sources,
                        const MeshUnits& mesh_units = {});

}  // namespace aktis
