// What a program hands to a config in memory, in place of files.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/math/transform.hpp"
#include "geometry/mesh/mesh.hpp"
#include "io/sources/column_file.hpp"

namespace aktis {

/// Each stands for the file that the config calls by this name, and is checked as that would be.
struct InMemoryInputs {
  template <class T>
  using Named = std::map<std::string, std::shared_ptr<const T>>;

  Named<Mesh> meshes;                        ///< for "mesh", in the item's "unit"
  Named<ColumnFile> tables;                  ///< for the "file" of a source of steps or photons
  Named<std::vector<Transform>> placements;  ///< for "placements"

  bool empty() const { return meshes.empty() && tables.empty() && placements.empty(); }
};

}  // namespace aktis
