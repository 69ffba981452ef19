// Builds a BVH bottom-up (PLOC): clusters in Morton order merge where each is the other's best
// neighbour. Meister and Bittner, "Parallel locally-ordered clustering for bounding volume
// hierarchy construction", 2018.
#pragma once

#include "geometry/bvh/editable_bvh.hpp"
#include "geometry/bvh/morton.hpp"

namespace aktis {

/// The leaf of Morton rank r is node 2r. A cluster's first rank is r until it merges with one on
/// its left, and that merge makes node 2r - 1.
struct alignas(32) Cluster {
  FloatBounds box;
  std::uint32_t node, first_rank;
};

struct SeedCluster {
  const Bounds* items;
  const KeyedItem* order;
  Vec3d origin;
  EditableNode* nodes;
  Cluster* clusters;

  AKTIS_FUNCTION void operator()(std::uint32_t rank) const {
    const FloatBounds box = FloatBounds::of(items[order[rank].item], origin);
    const std::uint32_t node = 2 * rank;
    nodes[node] = {box, {none, order[rank].item}};
    clusters[rank] = {box, node, rank};
  }
};

/// Finds the nearby cluster with which each makes the smallest box.
struct FindPartner {
  static constexpr std::uint32_t radius = 8;

  const Cluster* clusters;
  std::uint32_t* partners;
  std::uint32_t count;
  unsigned ignored_bits;  ///< the low bits of an area that do not count

  /// The rating is symmetric, so the best pair always merges. Ties pair 0 with 1, 2 with 3, etc.
  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const FloatBounds own = clusters[i].box;
    std::uint64_t best = ~std::uint64_t{0};
    std::uint32_t partner = i;
    for (std::uint32_t j = i - min(i, radius); j <= min(i + radius, count - 1); ++j) {
      const std::uint32_t first = min(i, j), gap = max(i, j) - first;
      const std::uint64_t area =
          (bit_cast<std::uint32_t>(own.merged(clusters[j].box).area()) & 0x7fffffffU) >>
          ignored_bits;
      const std::uint64_t rating = area << 32U | gap << 1U | (first & 1U);
      if (j == i || rating >= best) continue;
      best = rating;
      partner = j;
    }
    partners[i] = partner;
  }
};

/// A scan that merges the clusters which chose each other, and compacts the list.
struct MergePartners {
  const Cluster* clusters;
  const std::uint32_t* partners;
  EditableNode* nodes;
  Cluster* next;

  AKTIS_FUNCTION bool merges(std::uint32_t i) const { return partners[partners[i]] == i; }
  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    return merges(i) && partners[i] < i ? 0 : 1;
  }
  AKTIS_FUNCTION void write(std::uint32_t i, std::uint32_t offset) const {
    if (size(i) == 0) return;
    Cluster cluster = clusters[i];
    if (merges(i)) {
      const Cluster other = clusters[partners[i]];
      const std::uint32_t node = 2 * other.first_rank - 1;
      cluster.box = cluster.box.merged(other.box);
      nodes[node] = {cluster.box, {cluster.node, other.node}};
      cluster.node = node;
    }
    next[offset] = cluster;
  }
};

/// `items` is in the executor's memory.
template <class Executor>
EditableBvh build_ploc(Executor& executor, const Bounds* items, std::uint32_t count) {
  AKTIS_EXPECT(count > 0);
  EditableBvh editable{executor.template make_array<EditableNode>(2 * count - 1), count};
  auto clusters = executor.template make_array<Cluster>(count);
  const Bounds centres = bound_centres(executor, items, count);
  executor.for_each(count, SeedCluster{items, morton_order(executor, items, count, centres).get(),
                                       centres.centre(), editable.nodes.get(), clusters.get()});
  auto next = executor.template make_array<Cluster>(count);
  const auto partners = executor.template make_array<std::uint32_t>(count);
  // A row of ever larger boxes yields one pair a round. Ignoring more bits turns them into ties.
  constexpr unsigned min_ignored_bits = 11, max_ignored_bits = 31;
  for (unsigned ignored_bits = min_ignored_bits; count > 1; std::swap(clusters, next)) {
    executor.for_each(count, FindPartner{clusters.get(), partners.get(), count, ignored_bits});
    const std::uint32_t remaining = executor.scan(
        count, MergePartners{clusters.get(), partners.get(), editable.nodes.get(), next.get()});
    ignored_bits = count - remaining < count / 32 ? std::min(ignored_bits + 5, max_ignored_bits)
                                                  : min_ignored_bits;
    AKTIS_ASSERT(remaining < count);
    count = remaining;
  }
  editable.root = executor.download(clusters, 1)[0].node;
  return editable;
}

}  // namespace aktis
