// Every copy of every solid, in the order in which the items expand.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/model/process.hpp"
#include "geometry/detector.hpp"

namespace aktis {

struct PlacedSolid {
  const Item* item;
  const Solid* solid;
  std::uint32_t frame;  ///< solids that a part does not move share the part's
  std::uint32_t copy;   ///< how many copies of its item come before it
};

/// Where a placed solid of a given tree comes from.
struct Origin {
  std::uint32_t mother = none;  ///< a placed solid
  std::uint32_t physical = 0, copy = 0;
  /// Of the first solid with the same logical volume and surface.
  const Item* alike = nullptr;

  const PhysicalVolume::Copy& in(const VolumeTree& tree) const {
    return tree.physical[physical].copies[copy];
  }
};

/// It points into the Detector, and into itself. The solids of a given tree come depth first, each
/// in a frame of its own.
struct Expansion {
  static constexpr std::uint32_t world_frame = 0;

  const Detector* detector = nullptr;  ///< null for a given tree
  std::vector<Transform> frames{Transform{}};
  std::vector<PlacedSolid> solids;
  std::vector<Origin> origins;  ///< by placed solid of a given tree
  /// That stand for its physical volumes. A Solid's surface is the one most likely to detect there.
  std::vector<std::unique_ptr<Item>> items;

  const Transform& to_world(std::uint32_t placed) const { return frames[solids[placed].frame]; }
  /// Equal for copies of one thing. A given tree often has a physical volume for each of them.
  const Item* kind(std::uint32_t placed) const {
    return origins.empty() ? solids[placed].item : origins[placed].alike;
  }
  /// For messages: "crystal" or, after the first, "crystal" (copy 3).
  std::string label(std::uint32_t placed) const;
  /// For messages: the outermost item of `second` that does not place `first`, an earlier solid,
  /// in the same copy.
  const Item& item_that_separates(std::uint32_t first, std::uint32_t second) const;
};

/// Throws InputError for a given tree that is too large or too deep.
Expansion expand(const Detector& detector);

/// The frame of a given tree's volume, which its shape's may differ from.
Transform volume_to_world(const VolumeTree& tree, const Expansion& expansion, std::uint32_t placed);

/// For messages: (1.5, 0, -20) mm.
std::string position_text(const Vec3d& position);

}  // namespace aktis
