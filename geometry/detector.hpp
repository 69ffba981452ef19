// The host description of a detector. Its reader has checked all that the comments here promise.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/math/transform.hpp"
#include "core/model/run_settings.hpp"
#include "core/physics/surfaces/surface.hpp"
#include "geometry/shapes/shape.hpp"

namespace aktis {

/// Indices refer to the Detector's lists.
struct Solid {
  std::string name;  ///< never empty; several solids may share one
  std::uint32_t shape = 0;
  std::uint32_t inside = 0;
  /// If it is set, the shape is a two-sided sheet, whose normals point from inside to outside.
  /// Otherwise a mesh is closed and wound outwards.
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
  std::vector<Item> items;  ///< no item uses this part, directly or through others
};

/// A solid filled with a material, and what is placed in it. It may be placed any number of times.
struct LogicalVolume {
  std::string name;
  /// Left out for an empty solid, which no photon enters. A mesh is closed and wound outwards.
  std::optional<std::uint32_t> shape;
  Transform shape_placement;  ///< of the shape in the volume's frame; daughters do not follow it
  std::uint32_t material = 0;
  std::optional<std::uint32_t> skin;  ///< a surface
  /// The surface that every photon entering the volume meets, whatever the borders and skins.
  std::optional<std::uint32_t> sensor;
  std::vector<std::uint32_t> daughters;  ///< physical volumes; they never lead back to this volume
  /// The value of GDML's SensDet tag, by which a config may make it a sensor.
  std::optional<std::string> tag = std::nullopt;
};

/// A placement, or all those of a replica or a parameterisation. It has one mother.
struct PhysicalVolume {
  struct Copy {
    std::uint32_t logical = 0;  ///< a parameterisation may change it from copy to copy
    Transform placement;        ///< in the mother's frame; a true rotation
    std::int32_t number = 0;
  };

  std::string name;  ///< never empty; several may share one
  std::vector<Copy> copies;
  std::optional<std::uint32_t> sensor;  ///< overrides that of its logical volumes
};

/// The surface that photons meet on their way from one physical volume into another.
struct Border {
  std::uint32_t from = 0, to = 0;
  std::uint32_t surface = 0;
};

/// An explicit hierarchy: volumes whose nesting is given, as Geant4 has them. Shapes, materials and
/// surfaces are the Detector's.
struct VolumeTree {
  std::string where;
  std::vector<LogicalVolume> logical;
  std::vector<PhysicalVolume> physical;
  std::vector<Border> borders;  ///< at most one for each ordered pair
  std::uint32_t world = 0;      ///< a physical volume of one copy, whose solid is not empty
};

struct Detector {
  std::vector<Material> materials;
  std::vector<Surface> surfaces;
  std::vector<Shape> shapes;  ///< meshes are welded, not empty, and free of degenerate triangles
  std::vector<Part> parts;
  std::vector<Item> items;
  std::uint32_t world = 0;         ///< the material around everything
  std::optional<VolumeTree> tree;  ///< in place of `parts`, `items` and `world`
};

namespace limits {
inline constexpr std::uint64_t placed_solids = 50'000'000;
inline constexpr std::uint64_t triangles = 200'000'000;  ///< each mesh counted once
inline constexpr int part_depth = 100;
inline constexpr double coordinate = 1e9;        ///< mm; of any size or position
inline constexpr double rotation_error = 1e-12;  ///< of a placement, from being orthonormal
}  // namespace limits

}  // namespace aktis
