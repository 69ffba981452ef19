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
  std::shared_ptr<const Mesh> supply;  ///< in place of the file
};

/// Reads each file once, when its first mesh is made, and keeps it only until its last.
class MeshFiles {
 public:
  explicit MeshFiles(Context& context) : context_(&context) {}

  /// From the keys "mesh" and "unit" of `owner`.
  MeshRequest request(const Node& owner, MeshUse use);
  /// A function to call at most once, after all other promises have been made.
  std::function<Shape()> defer(const Node& owner, const MeshRequest& request);

 private:
  struct File {
    std::size_t promises = 0;
    std::optional<Mesh> raw;
  };

  Mesh make(const MeshRequest& request);

  Context* context_;
  std::map<std::filesystem::path, File> files_;
};

}  // namespace aktis::config
