// Meshes and tables that a program passes in memory, in place of the files that a config names.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/math/transform.hpp"
#include "geometry/mesh/mesh.hpp"
#include "io/sources/column_file.hpp"

namespace aktis {

/// Each entry replaces the file of its name, and gets the same checks as a file.
struct InMemoryInputs {
  template <class T>
  using Named = std::map<std::string, std::shared_ptr<const T>>;

  Named<Mesh> meshes;                        ///< for "mesh", in the item's "unit"
  Named<ColumnFile> tables;                  ///< for the "file" of a source of steps or photons
  Named<std::vector<Transform>> placements;  ///< for "placements"

  bool empty() const { return meshes.empty() && tables.empty() && placements.empty(); }
};

}  // namespace aktis
