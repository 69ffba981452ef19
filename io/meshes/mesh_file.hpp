// Reads STL, OBJ, PLY and glTF files, which may be compressed. Every failure is an InputError.
#pragma once

#include <filesystem>
#include <string>

#include "core/base/error.hpp"
#include "geometry/mesh/mesh.hpp"

namespace aktis {

enum class MeshUse {
  solid,         ///< must be closed; is wound outwards
  faulty_solid,  ///< is repaired as a solid, but kept even if it is not closed
  sheet,         ///< has `outside`: may be open, and keeps its winding
};

/// The file's name without a final ".gz" or ".bz2".
std::filesystem::path uncompressed_name(const std::filesystem::path& file);

/// "m" for glTF, as its standard has it, and "mm" for the formats that have no unit.
const char* default_mesh_unit(const std::filesystem::path& file);

/// The file's triangles as they are written, in its own unit, with finite coordinates.
Mesh read_raw_mesh(const std::filesystem::path& file);

/// Scales, welds and repairs a raw mesh, and warns of the repairs. The result is in mm, not empty
/// and free of degenerate triangles. `unit_mm` is the raw mesh's unit, and `name` is for messages.
Mesh prepare_mesh(Mesh mesh, const std::string& name, double unit_mm, MeshUse use,
                  Warnings& warnings);

}  // namespace aktis
