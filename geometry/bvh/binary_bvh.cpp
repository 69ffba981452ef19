// Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007.
#include "geometry/bvh/binary_bvh.hpp"

#include <array>

#include "geometry/bvh/executor.hpp"

namespace aktis {
namespace {

constexpr int max_bins = 32;

struct BuildItem {
  Bounds bounds;
  std::uint32_t item;
};

struct BuildRange {
  BuildItem *first, *last;

  BuildItem* begin() const { return first; }
  BuildItem* end() const { return last; }
  std::ptrdiff_t size() const { return last - first; }
};

/// Equal bins along one axis, over the centres of the entries.
struct Binning {
  int axis = 0;
  int bins = 0;
  double origin = 0, scale = 0;

  int operator()(const BuildItem& entry) const {
    return std::min(bins - 1, static_cast<int>((entry.bounds.centre()[axis] - origin) * scale));
  }
};

struct SahSplit {
  Binning binning;
  int first_right_bin = 0;
  double cost = Bounds::huge;
};

void try_binned_splits(SahSplit& best, const BuildRange& range, const Binning& binning) {
  std::array<Bounds, max_bins> boxes;
  std::array<double, max_bins> counts{};
  for (const BuildItem& entry : range) {
    const int bin = binning(entry);
    boxes[bin].add(entry.bounds);
    ++counts[bin];
  }
  std::array<double, max_bins> right_cost;  // NOLINT(*-member-init): written before it is read
  Bounds side;
  double count = 0;
  for (int bin = binning.bins - 1; bin > 0; --bin) {
    side.add(boxes[bin]);
    count += counts[bin];
    right_cost[bin] = count > 0 ? count * side.area() : Bounds::huge;
  }
  side = {};
  count = 0;
  for (int bin = 1; bin < binning.bins; ++bin) {
    side.add(boxes[bin - 1]);
    count += counts[bin - 1];
    const double cost = count * side.area() + right_cost[bin];
    if (count > 0 && cost < best.cost) best = {binning, bin, cost};
  }
}

/// Reorders the entries into two groups, neither empty, and returns the start of the second.
/// If the SAH finds no split, or one that would make the BVH too deep, the median is used.
BuildItem* split_range(const BuildRange& range, std::uint32_t depth,
                       BinaryBvh::SplitMethod method) {
  const bool use_sah = method == BinaryBvh::SplitMethod::sah;
  if (use_sah && range.size() == 2) return range.first + 1;
  Bounds centres;
  for (const BuildItem& entry : range) centres.add(entry.bounds.centre());
  const Vec3d size = centres.size();
  const int bins = static_cast<int>(std::min<std::ptrdiff_t>(max_bins, 2 * range.size()));
  SahSplit best;
  for (int axis = 0; axis < 3; ++axis) {
    if (use_sah && size[axis] > 1e-100)
      try_binned_splits(best, range, {axis, bins, centres.lower[axis], bins / size[axis]});
  }
  if (best.cost < Bounds::huge) {
    BuildItem* middle = std::partition(range.first, range.last, [&](const BuildItem& entry) {
      return best.binning(entry) < best.first_right_bin;
    });
    if (BinaryBvh::fits(std::max(middle - range.first, range.last - middle), depth + 1))
      return middle;
  }
  const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
  BuildItem* middle = range.first + range.size() / 2;
  std::nth_element(range.first, middle, range.last, [axis](const BuildItem& a, const BuildItem& b) {
    return a.bounds.centre()[axis] < b.bounds.centre()[axis];
  });
  return middle;
}

/// Writes a subtree's root to `node`, and its other nodes depth first from `children` on.
void build_subtree(BinaryBvh::Node* nodes, std::uint32_t node, std::uint32_t children,
                   const BuildRange& range, std::uint32_t depth, BinaryBvh::SplitMethod method) {
  if (range.size() == 1) {
    nodes[node] = {range.first->bounds, 0, range.first->item};
    return;
  }
  BuildItem* middle = split_range(range, depth, method);
  const auto left_leaves = static_cast<std::uint32_t>(middle - range.first);
  build_subtree(nodes, children, children + 2, {range.first, middle}, depth + 1, method);
  build_subtree(nodes, children + 1, children + 2 * left_leaves, {middle, range.last}, depth + 1,
                method);
  nodes[node] = {nodes[children].bounds, children};
  nodes[node].bounds.add(nodes[children + 1].bounds);
}

}  // namespace

BinaryBvh::BinaryBvh(const std::vector<Bounds>& items, SplitMethod method)
    : leaves_(static_cast<std::uint32_t>(items.size())) {
  if (items.empty()) return;
  std::vector<BuildItem> entries;
  entries.reserve(items.size());
  for (const Bounds& item : items) {
    entries.push_back({item, static_cast<std::uint32_t>(entries.size())});
  }
  const ExecutorArray<Node> nodes = HostExecutor::make_array<Node>(size());
  build_subtree(nodes.get(), 0, 1, {entries.data(), entries.data() + entries.size()}, 0, method);
  nodes_ = nodes;
  AKTIS_ENSURE(is_valid());
}

bool BinaryBvh::is_valid() const {
  std::vector<std::uint32_t> depths(size());
  std::vector<bool> seen(leaves_);
  for (std::uint32_t i = 0; i < size(); ++i) {
    const Node& node = nodes_[i];
    if (node.is_leaf()) {
      if (node.item >= leaves_ || seen[node.item] || depths[i] > max_height) return false;
      seen[node.item] = true;
      continue;
    }
    for (const std::uint32_t child : {node.child(0), node.child(1)}) {
      if (child <= i || child >= size() || !node.bounds.contains(nodes_[child].bounds))
        return false;
      depths[child] = depths[i] + 1;
    }
  }
  return true;
}

std::vector<Bounds> BinaryBvh::items() const {
  std::vector<Bounds> result(leaves_);
  for (std::uint32_t i = 0; i < size(); ++i) {
    if (nodes_[i].is_leaf()) result[nodes_[i].item] = nodes_[i].bounds;
  }
  return result;
}

double BinaryBvh::cost() const {
  double area = 0;
  for (std::uint32_t i = 0; i < size(); ++i) {
    if (!nodes_[i].is_leaf()) area += nodes_[i].bounds.area();
  }
  return area > 0 ? area / nodes_[0].bounds.area() : 0;
}

}  // namespace aktis
