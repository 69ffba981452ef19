// Takes the place of gltf.cpp in a build without assimp.
#include "core/base/error.hpp"
#include "io/meshes/mesh_formats.hpp"

namespace aktis {

Mesh parse_gltf(const std::string& /*bytes*/, const std::filesystem::path& file) {
  throw InputError(file.string(),
                   "glTF needs assimp, which this build lacks; build with "
                   "-DAKTIS_ENABLE_ASSIMP=ON, or export the mesh as STL, OBJ or PLY");
}

}  // namespace aktis
