// Looks for faults in a detector and its light. docs/methods/check.md explains the methods.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "geometry/detector.hpp"

namespace aktis {

/// What a check says about a detector. docs/reference/check.md describes each kind.
struct Finding {
  enum class Severity { fault, note };
  /// Findings are listed in this order, which puts causes before their effects.
  enum class Kind {
    units,
    hole,
    no_volume,
    flipped_edges,
    nonmanifold_edges,
    self_crossing,
    inside_out,
    overlap,
    contradiction,
    opaque_source,
    ambiguous_source,
    unreachable_sensor,
    beyond_table,
    incomplete,
  };

  Severity severity = Severity::fault;
  Kind kind = Kind::hole;
  std::string message, remedy;
  std::vector<std::string> solids{};
  std::uint64_t count = 1;          ///< of the copies or sources that it stands for
  std::optional<Vec3d> position{};  ///< in the world
  std::string where{};              ///< the place in the config; empty for the whole of it
};

using Findings = std::vector<Finding>;

const char* name_of(Finding::Severity severity);
const char* name_of(Finding::Kind kind);

/// For each shape that came from a mesh file, the length of the file's unit in mm.
using MeshUnits = std::map<std::uint32_t, double>;

/// Returns the findings, faults first; the same on every call. Unlike a Scene, it accepts solids
/// without `outside` whose meshes are not closed.
Findings check_detector(Detector detector, const std::vector<Source>& sources,
                        const MeshUnits& mesh_units = {});

}  // namespace aktis
