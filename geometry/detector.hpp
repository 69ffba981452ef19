// The checked host description of a detector. See core/description.hpp for what "checked" means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/description.hpp"
#include "core/transform.hpp"
#include "geometry/shapes/shape.hpp"

namespace aktis {

/// Indices refer to the Detector's lists.
struct Solid {
  std::string name;  ///< never empty; several solids may share one
  std::uint32_t shape = 0;
  std::uint32_t inside = 0;
  /// With it the shape is a two-sided sheet, whose normals point from inside to outside. Without
  /// it, a mesh is closed and wound outwards.
  std::optional<std::uint32_t> outside;
  std::optional<std::uint32_t> surface;
};

struct PartUse {
  std::uint32_t part = 0;
};

struct Item {
  std::string where;
  std::variant<Solid, PartUse> content;
  std::vector<Transform> placements{Transform{}};  ///< one for each copy; true rotations
};

struct Part {
  std::string name;
  std::vector<Item> items;  ///< never lead back to this part
};

struct Detector {
  std::vector<Material> materials;
  std::vector<Surface> surfaces;
  std::vector<Shape> shapes;  ///< meshes are welded, not empty, and free of degenerate triangles
  std::vector<Part> parts;
  std::vector<Item> items;
  std::uint32_t world = 0;  ///< the material around everything
};

namespace limits {
inline constexpr std::uint64_t placed_solids = 50'000'000;
inline constexpr std::uint64_t triangles = 200'000'000;  ///< each mesh counted once
inline constexpr int part_depth = 100;
inline constexpr double coordinate = 1e9;  ///< mm; of any size or position
}  // namespace limits

}  // namespace aktis
