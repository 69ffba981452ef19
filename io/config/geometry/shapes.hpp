// Reads the shapes of a detector, and holds each once however many items use it.
#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "io/config/geometry/mesh_files.hpp"

namespace aktis::config {

/// Makes a shape whose keys have been read. It throws InputError if they do not fit together.
using ShapeFactory = std::function<Shape()>;

/// Nothing is loaded or meshed before `make`, so a mistake anywhere in a config is reported at
/// once.
class ShapeList {
 public:
  explicit ShapeList(Context& context) : context_(&context), meshes_(context) {}

  /// The index of the item's "mesh" or "shape".
  std::uint32_t add_item(const Node& item, MeshUse use);
  /// The first of the consecutive indices of a PMT's glass, cathode, mirror and any cone.
  std::uint32_t add_pmt(const Node& pmt);

  std::vector<Shape> make();

 private:
  std::uint32_t next() const { return static_cast<std::uint32_t>(factories_.size()); }

  Context* context_;
  MeshFiles meshes_;
  std::vector<std::pair<Node, ShapeFactory>> factories_;
  std::map<std::string, std::uint32_t> by_text_;
  std::map<std::tuple<std::filesystem::path, double, MeshUse>, std::uint32_t> by_file_;
};

}  // namespace aktis::config
