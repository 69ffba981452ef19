// The mesh files that a config names.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "io/config/context.hpp"
#include "io/meshes/mesh_file.hpp"

namespace aktis::config {

struct MeshRequest {
  std::filesystem::path file;
  double unit_mm = 1;
  MeshUse use = MeshUse::solid;
  std::shared_ptr<const Mesh> in_memory;  ///< replaces the file, if it is set
};

/// Reads each file once, when its first mesh is made, and keeps it only until its last.
class MeshFiles {
 public:
  explicit MeshFiles(Context& context) : context_(&context) {}

  /// Reads the keys "mesh" and "unit" of `owner`.
  MeshRequest request(const Node& owner, MeshUse use);
  /// A function that makes the mesh. Call it at most once, and only after all calls of defer().
  std::function<Shape()> defer(const Node& owner, const MeshRequest& request);

 private:
  struct File {
    std::size_t pending = 0;  ///< deferred meshes that are still to be made
    std::optional<Mesh> raw;
  };

  Mesh make(const MeshRequest& request);

  Context* context_;
  std::map<std::filesystem::path, File> files_;
};

}  // namespace aktis::config
