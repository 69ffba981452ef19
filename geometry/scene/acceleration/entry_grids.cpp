// Builds the entry grids of round meshes. See geometry/navigation/traversal/entry_grid.hpp.
#include "core/math/voxel_grid.hpp"
#include "geometry/bvh/quantise.hpp"
#include "geometry/scene/acceleration/bottom_level.hpp"

namespace aktis {
namespace {

constexpr std::uint32_t min_side = 8, max_side = 64;
constexpr double pairs_by_side_squared = 8;  // about two pairs in each cell that has any

struct Branch {
  BvhLink link;
  Bounds box;
};

/// Appends the children of a node that reach into `region`, with their boxes cut down to it.
void open(const BvhNode& node, const Bounds& region, std::vector<Branch>& branches) {
  for (unsigned i = 0; i < BvhNode::width; ++i) {
    const Bounds box = child_bounds(node, i);
    if (box.empty() || !box.overlaps(region)) continue;
    branches.push_back(
        {node.children[i], {highest(box.lower, region.lower), lowest(box.upper, region.upper)}});
  }
}

/// The subtrees that hold all of a BVH's faces in `region`, as deep as one node has room for.
std::vector<Branch> branches_in(const std::vector<BvhNode>& nodes, BvhLink root,
                                const Bounds& region) {
  std::vector<Branch> branches{{root, region}};
  for (std::size_t i = 0; i < branches.size();) {
    const std::size_t before = branches.size();
    const BvhLink link = branches[i].link;
    const bool is_node = link.target() == LinkTarget::local_node;
    if (is_node) open(nodes[link.index()], region, branches);
    if (is_node && branches.size() - 1 <= BvhNode::width) {
      branches.erase(branches.begin() + static_cast<std::ptrdiff_t>(i));
      i = 0;  // there may be more room now
    } else {
      branches.resize(before);
      ++i;
    }
  }
  return branches;
}

BvhLink link_to(std::vector<BvhNode>& nodes, BvhLink root, const Bounds& region, double margin) {
  const std::vector<Branch> branches = branches_in(nodes, root, region);
  if (branches.size() < 2) return branches.empty() ? root : branches[0].link;
  BvhNodeBuilder contents{};
  for (const Branch& branch : branches) contents.add(branch.link, branch.box.padded(margin));
  nodes.push_back(contents.node());
  return BvhLink::to(LinkTarget::local_node, static_cast<std::uint32_t>(nodes.size() - 1));
}

}  // namespace

EntryGrid add_entry_grid(GeometryTables& tables, const BottomLevelBvh& mesh, const WideBvh& bvh,
                         double margin) {
  const float radius = mesh.padded_radius, inscribed = mesh.padded_inscribed_radius;
  const double reach = EntryGrid::reach * radius;
  const auto side =
      std::min(static_cast<std::uint32_t>(std::sqrt(bvh.leaves / pairs_by_side_squared)), max_side);
  if (side < min_side || !EntryGrid::is_round(radius, inscribed)) return {};
  if (tables.entry_cells.size() >= EntryGrid::max_cells) return {};

  const EntryGrid entry_grid{static_cast<std::uint32_t>(tables.entry_cells.size()), side};
  const Vec3d corner{radius, radius, radius};
  const VoxelGrid grid{-corner, corner, {side, side, side}};
  for (std::uint32_t i = 0; i < grid.voxels(); ++i) {
    const Bounds cell{grid.corner(i), grid.corner(i) + grid.voxel_size()};
    const Bounds region = cell.padded(reach + 4 * margin);
    const bool in_shell = region.distance({}) <= radius &&
                          norm(absolute(region.centre()) + 0.5 * region.size()) >= inscribed;
    tables.entry_cells.push_back(in_shell ? link_to(tables.nodes, bvh.root, region, margin)
                                          : bvh.root);
  }
  return entry_grid;
}

}  // namespace aktis
