#include "geometry/scene/placement/expansion.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "core/base/assert.hpp"
#include "core/base/error.hpp"
#include "core/base/format.hpp"

namespace aktis {
namespace {

bool is_identity(const Transform& t) {
  const Transform identity;
  return t.position == identity.position && t.rotation.x == identity.rotation.x &&
         t.rotation.y == identity.rotation.y && t.rotation.z == identity.rotation.z;
}

struct ItemExpander {
  const Detector& detector;
  Expansion result{};
  std::unordered_map<const Item*, std::uint32_t> copies{};

  void add(const std::vector<Item>& items, std::uint32_t outer) {
    for (const Item& item : items) {
      for (const Transform& placement : item.placements) {
        std::uint32_t frame = outer;
        if (!is_identity(placement)) {
          frame = static_cast<std::uint32_t>(result.frames.size());
          result.frames.push_back(result.frames[outer] * placement);
        }
        if (const auto* solid = std::get_if<Solid>(&item.content)) {
          result.solids.push_back({&item, solid, frame, copies[&item]++});
        } else {
          add(detector.parts[std::get<PartUse>(item.content).part].items, frame);
        }
      }
    }
  }
};

/// The number of placed solids in one copy of an item. `known` caches it by part.
std::uint64_t solids_in(const Item& item, const Detector& detector,
                        std::vector<std::uint64_t>& known) {
  const auto* use = std::get_if<PartUse>(&item.content);
  if (use == nullptr) return 1;
  if (known[use->part] > 0) return known[use->part];
  std::uint64_t sum = 0;
  for (const Item& inner : detector.parts[use->part].items) {
    sum += inner.placements.size() * solids_in(inner, detector, known);
  }
  return known[use->part] = sum;
}

class HierarchyExpander {
 public:
  explicit HierarchyExpander(const Detector& detector)
      : hierarchy_(*detector.tree),
        sizes_(hierarchy_.logical.size()),
        detecting_borders_(hierarchy_.physical.size()) {
    for (const Border& border : hierarchy_.borders) {
      if (can_detect(detector.surfaces[border.surface]))
        detecting_borders_[border.to] = border.surface;
    }
  }

  Expansion run() && {
    result_.solids.reserve(size_of(hierarchy_.physical[hierarchy_.world].copies[0].logical, 0));
    add(hierarchy_.world, none, {}, 0);
    return std::move(result_);
  }

 private:
  using IndexPair = std::pair<std::uint32_t, std::uint32_t>;
  struct Copies {
    const Item* item = nullptr;
    std::uint32_t count = 0;
  };

  void check_depth(int depth) const {
    if (depth <= limits::part_depth) return;
    throw InputError(hierarchy_.where,
                     fmt::format("its volumes are nested more than {} deep", limits::part_depth));
  }

  /// The number of placed solids in one copy of a logical volume.
  std::uint64_t size_of(std::uint32_t logical, int depth) {
    if (!hierarchy_.logical[logical].shape || sizes_[logical] > 0) return sizes_[logical];
    check_depth(depth);
    std::uint64_t size = 1;
    for (const std::uint32_t daughter : hierarchy_.logical[logical].daughters) {
      for (const auto& copy : hierarchy_.physical[daughter].copies)
        size += size_of(copy.logical, depth + 1);
      if (size > limits::placed_solids) {
        throw InputError(hierarchy_.where,
                         fmt::format("it places more than {} volumes", limits::placed_solids));
      }
    }
    return sizes_[logical] = size;
  }

  const Item* make_item(std::uint32_t index, const LogicalVolume& logical) {
    const PhysicalVolume& physical = hierarchy_.physical[index];
    std::optional<std::uint32_t> surface = logical.skin;
    for (const auto& preferred : {detecting_borders_[index], logical.sensor, physical.sensor}) {
      if (preferred) surface = preferred;
    }
    const Solid solid{physical.name, logical.shape.value_or(0), logical.material, {}, surface};
    return result_.items.emplace_back(std::make_unique<Item>(Item{hierarchy_.where, solid, {}}))
        .get();
  }

  void add(std::uint32_t physical, std::uint32_t mother, const Transform& outer, int depth) {
    const std::vector<PhysicalVolume::Copy>& all = hierarchy_.physical[physical].copies;
    for (std::uint32_t copy = 0; copy < all.size(); ++copy) {
      const LogicalVolume& logical = hierarchy_.logical[all[copy].logical];
      if (!logical.shape) continue;
      check_depth(depth);
      Copies& copies = copies_[{physical, all[copy].logical}];
      if (copies.item == nullptr) copies.item = make_item(physical, logical);
      const auto placed = static_cast<std::uint32_t>(result_.solids.size());
      AKTIS_ASSERT(mother == none ? placed == 0 : mother < placed);
      const Transform to_world = outer * all[copy].placement;
      result_.solids.push_back({copies.item, &std::get<Solid>(copies.item->content),
                                static_cast<std::uint32_t>(result_.frames.size()), copies.count++});
      result_.frames.push_back(to_world * logical.shape_placement);
      const std::pair kind(all[copy].logical, result_.solids.back().solid->surface.value_or(none));
      result_.origins.push_back(
          {mother, physical, copy, prototypes_.try_emplace(kind, copies.item).first->second});
      for (const std::uint32_t daughter : logical.daughters) {
        add(daughter, placed, to_world, depth + 1);
      }
    }
  }

  const VolumeTree& hierarchy_;
  std::vector<std::uint64_t> sizes_;  ///< by logical volume; 0 until known
  std::vector<std::optional<std::uint32_t>> detecting_borders_;  ///< by physical volume entered
  std::map<IndexPair, Copies> copies_;                           ///< by physical and logical volume
  std::map<IndexPair, const Item*> prototypes_;                  ///< by logical volume and surface
  Expansion result_;
};

}  // namespace

Transform volume_to_world(const VolumeTree& tree, const Expansion& expansion,
                          std::uint32_t placed) {
  const LogicalVolume& logical = tree.logical[expansion.origins[placed].in(tree).logical];
  return expansion.to_world(placed) * inverse(logical.shape_placement);
}

Expansion expand(const Detector& detector) {
  if (detector.tree) return HierarchyExpander(detector).run();
  ItemExpander expander{detector};
  expander.result.detector = &detector;
  expander.add(detector.items, Expansion::world_frame);
  return std::move(expander.result);
}

std::string Expansion::label(std::uint32_t placed) const {
  const PlacedSolid& which = solids[placed];
  // The name is never abridged, since long ones often differ only at their ends.
  return fmt::format(R"("{}"{})", which.solid->name,
                     which.copy == 0 ? "" : fmt::format(" (copy {})", which.copy));
}

const Item& Expansion::separating_item(std::uint32_t first, std::uint32_t second) const {
  AKTIS_EXPECT(first < second && second < solids.size());
  if (detector == nullptr) return *solids[second].item;
  std::vector<std::uint64_t> known(detector->parts.size());
  std::uint64_t start = 0;  // the first solid of `item`
  for (const Item* item = detector->items.data();;) {
    const std::uint64_t size = solids_in(*item, *detector, known);
    if (second >= start + size * item->placements.size()) {
      start += size * item->placements.size();
      ++item;
      continue;
    }
    start += (second - start) / size * size;
    if (first < start) return *item;
    item = detector->parts[std::get<PartUse>(item->content).part].items.data();
  }
}

std::string position_text(const Vec3d& position) {
  const auto text = [](double x) { return format_number(std::abs(x) < 1e-9 ? 0 : x, 6); };
  return fmt::format("({}, {}, {}) mm", text(position.x), text(position.y), text(position.z));
}

}  // namespace aktis
