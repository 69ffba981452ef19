// Flattens a detector's items, parts or hierarchy of volumes into a list of placed solids: every
// copy of every solid, with its transform to the world.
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
  std::uint32_t frame;  ///< in Expansion::frames; solids at a part's origin share the part's
  std::uint32_t copy;   ///< how many copies of its item come before it
};

/// Where a placed solid of an explicit hierarchy comes from.
struct VolumeOrigin {
  std::uint32_t mother = none;  ///< a placed solid
  std::uint32_t physical = 0, copy = 0;
  /// The item of the first solid with the same logical volume and surface.
  const Item* prototype = nullptr;

  const PhysicalVolume::Copy& in(const VolumeTree& tree) const {
    return tree.physical[physical].copies[copy];
  }
};

/// The placed solids of a Detector, which must outlive them. Those of an explicit hierarchy are
/// listed depth first, each in a frame of its own.
struct Expansion {
  static constexpr std::uint32_t world_frame = 0;

  const Detector* detector = nullptr;  ///< null for an explicit hierarchy
  std::vector<Transform> frames{Transform{}};
  std::vector<PlacedSolid> solids;
  std::vector<VolumeOrigin> origins;  ///< by placed solid; empty without an explicit hierarchy
  /// Items made for the physical volumes of an explicit hierarchy. Of the surfaces that may apply
  /// to a volume, its Solid has the one most likely to detect.
  std::vector<std::unique_ptr<Item>> items;

  const Transform& to_world(std::uint32_t placed) const { return frames[solids[placed].frame]; }
  /// An item that is the same for all copies of one solid, even if an explicit hierarchy has a
  /// physical volume for each.
  const Item* prototype(std::uint32_t placed) const {
    return origins.empty() ? solids[placed].item : origins[placed].prototype;
  }
  /// For messages: "crystal" or, after the first, "crystal" (copy 3).
  std::string label(std::uint32_t placed) const;
  /// For messages: the item whose placements set two solids apart. It is the outermost item above
  /// `second` whose copy does not also contain `first`, which must be the earlier solid.
  const Item& separating_item(std::uint32_t first, std::uint32_t second) const;
};

/// Throws InputError for an explicit hierarchy that is too large or too deep.
Expansion expand(const Detector& detector);

/// The frame of a volume in an explicit hierarchy. Its shape may be displaced within it.
Transform volume_to_world(const VolumeTree& tree, const Expansion& expansion, std::uint32_t placed);

/// For messages: (1.5, 0, -20) mm.
std::string position_text(const Vec3d& position);

}  // namespace aktis
