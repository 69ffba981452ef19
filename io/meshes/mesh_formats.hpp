// The parser of each mesh format. Each gives the triangles as written, with finite coordinates and
// Mesh::rounding in the file's unit, or throws InputError. `name` is for messages.
#pragma once

#include <filesystem>
#include <string>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// The message for a face that add_face rejects.
inline constexpr const char* face_refusal =
    "the face has fewer than three corners, crosses itself or is too intricate to split; export "
    "the mesh as triangles";

Mesh parse_stl(std::string bytes, const std::string& name);
Mesh parse_obj(std::string bytes, const std::string& name);
Mesh parse_ply(std::string bytes, const std::string& name);
/// glTF 2, as JSON or GLB. Its buffers are looked for beside `file`.
Mesh parse_gltf(const std::string& bytes, const std::filesystem::path& file);

}  // namespace aktis
