// Builds a tree from the bottom: clusters in Morton order merge where each is the other's best
// neighbour. Meister and Bittner, "Parallel locally-ordered clustering for bounding volume
// hierarchy construction", 2018.
#pragma once

#include "geometry/bvh/editable_bvh.hpp"
#include "geometry/bvh/morton.hpp"

namespace aktis {

/// The leaf of Morton rank r is node 2r. A cluster's first rank is r until it merges with one on
/// its left, and that merge makes node 2r - 1.
struct alignas(32) Cluster {
  DraftBox box;
  std::uint32_t node, first_rank;
};

struct SeedCluster {
  const Bounds* items;
  const KeyedItem* order;
  Vec3d origin;
  DraftNode* nodes;
  Cluster* clusters;

  AKTIS_FUNCTION void operator()(std::uint32_t rank) const {
    const DraftBox box = DraftBox::of(items[order[rank].item], origin);
    const std::uint32_t node = 2 * rank;
    nodes[node] = {box, {none, order[rank].item}};
    clusters[rank] = {box, node, rank};
  }
};

struct FindPartner {
  static constexpr std::uint32_t radius = 8;

  const Cluster* clusters;
  std::uint32_t* partners;
  std::uint32_t count;
  unsigned blur;  ///< low bits of an area that do not count

  /// Both of a pair rate it alike. Among equals, 0 takes 1, 2 takes 3, and so on.
  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const DraftBox own = clusters[i].box;
    std::uint64_t best = ~std::uint64_t{0};
    std::uint32_t partner = i;
    for (std::uint32_t j = i - min(i, radius); j <= min(i + radius, count - 1); ++j) {
      const std::uint32_t first = min(i, j), gap = max(i, j) - first;
      const std::uint64_t area =
          (bit_cast<std::uint32_t>(own.with(clusters[j].box).area()) & 0x7fffffffU) >> blur;
      const std::uint64_t rating = area << 32U | gap << 1U | (first & 1U);
      if (j == i || rating >= best) continue;
      best = rating;
      partner = j;
    }
    partners[i] = partner;
  }
};

struct MergePartners {
  const Cluster* clusters;
  const std::uint32_t* partners;
  DraftNode* nodes;
  Cluster* next;

  AKTIS_FUNCTION bool merges(std::uint32_t i) const { return partners[partners[i]] == i; }
  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    return merges(i) && partners[i] < i ? 0 : 1;
  }
  AKTIS_FUNCTION void put(std::uint32_t i, std::uint32_t offset) const {
    if (size(i) == 0) return;
    Cluster cluster = clusters[i];
    if (merges(i)) {
      const Cluster other = clusters[partners[i]];
      const std::uint32_t node = 2 * other.first_rank - 1;
      cluster.box = cluster.box.with(other.box);
      nodes[node] = {cluster.box, {cluster.node, other.node}};
      cluster.node = node;
    }
    next[offset] = cluster;
  }
};

/// `items` is in the machine's memory, and not empty.
template <class Machine>
Draft cluster(Machine& machine, const Bounds* items, std::uint32_t count) {
  Draft draft{machine.template make<DraftNode>(2 * count - 1), count};
  auto clusters = machine.template make<Cluster>(count);
  const Bounds centres = bound_centres(machine, items, count);
  machine.each(count, SeedCluster{items, morton_order(machine, items, count, centres).get(),
                                  centres.centre(), draft.nodes.get(), clusters.get()});
  auto next = machine.template make<Cluster>(count);
  const auto partners = machine.template make<std::uint32_t>(count);
  // A row of ever larger boxes yields one pair a round. More blur then makes equals of them.
  constexpr unsigned least_blur = 11, most_blur = 31;
  for (unsigned blur = least_blur; count > 1; std::swap(clusters, next)) {
    machine.each(count, FindPartner{clusters.get(), partners.get(), count, blur});
    const std::uint32_t left = machine.pack(
        count, MergePartners{clusters.get(), partners.get(), draft.nodes.get(), next.get()});
    blur = count - left < count / 32 ? std::min(blur + 5, most_blur) : least_blur;
    count = left;
  }
  draft.root = machine.bring(clusters, 1)[0].node;
  return draft;
}

}  // namespace aktis
