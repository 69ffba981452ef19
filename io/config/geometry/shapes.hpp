// Reads the shapes of a detector, and holds each once however many items use it.
#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "io/config/context.hpp"
#include "io/meshes/mesh_file.hpp"

namespace aktis::config {

/// Makes a shape whose keys have been read. It throws InputError if they do not fit together.
using ShapeFactory = std::function<Shape()>;

struct MeshRequest {
  std::filesystem::path file;
  double unit_mm = 1;
  MeshUse use = MeshUse::solid;
  std::shared_ptr<const Mesh> in_memory;  ///< replaces the file, if it is set
};

/// The consecutive shapes of a fibre's core and claddings, each of which holds those before it.
struct FibreShapes {
  std::uint32_t core = 0;
  Transform placement;  ///< of each, in the frame of the fibre's path
};

/// Nothing is loaded or evaluated before `make`, so a mistake anywhere in a config is reported at
/// once. Each file is read when its first mesh is made, and kept only until its last.
class ShapeList {
 public:
  explicit ShapeList(Context& context) : context_(&context) {}

  /// The index of the item's "mesh" or "shape".
  std::uint32_t add_item(const Node& item, MeshUse use);
  /// The first of the consecutive indices of a PMT's glass, cathode, mirror and any cone.
  std::uint32_t add_pmt(const Node& pmt);
  FibreShapes add_fibre(const Node& fibre);

  /// Reads the keys "mesh" and "unit" of `owner`.
  MeshRequest read_mesh(const Node& owner, MeshUse use);
  /// Call the result at most once, and only after all meshes have been deferred.
  ShapeFactory defer_mesh(const Node& owner, const MeshRequest& request);

  std::vector<Shape> make();

 private:
  struct MeshFile {
    std::size_t pending = 0;  ///< deferred meshes that are still to be made
    std::optional<Mesh> raw;
  };

  std::uint32_t next() const { return static_cast<std::uint32_t>(factories_.size()); }

  Context* context_;
  std::map<std::filesystem::path, MeshFile> files_;
  std::vector<std::pair<Node, ShapeFactory>> factories_;
  std::map<std::string, std::uint32_t> by_text_;
  std::map<std::tuple<std::filesystem::path, double, MeshUse>, std::uint32_t> by_file_;
};

}  // namespace aktis::config
