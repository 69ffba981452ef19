#include "geometry/scene/nesting/nesting.hpp"

#include <cmath>

#include "core/base/assert.hpp"

namespace aktis {
namespace {

using Kind = Relation::Kind;

/// Of two closed solids that cross, one that has an `outside` is treated as an open sheet.
void open_crossing_sheets(const Expansion& expansion, const std::vector<NearPair>& near_pairs,
                          std::vector<bool>& closed) {
  for (const NearPair& pair : near_pairs) {
    if (pair.relation.kind != Kind::overlap && pair.relation.kind != Kind::identical) continue;
    for (const std::uint32_t placed : {pair.first, pair.second}) {
      const bool both = closed[pair.first] && closed[pair.second];
      if (both && expansion.solids[placed].solid->outside) closed[placed] = false;
    }
  }
}

/// The volumes of the solids, rounded so that near ties go by order. A solid counts as larger than
/// any that it contains, however thin the layer or coarse the facets.
std::vector<double> ranking_sizes(const Expansion& expansion, const std::vector<Body>& bodies,
                                  const std::vector<Containment>& containments) {
  std::vector<double> sizes;
  sizes.reserve(expansion.solids.size());
  for (const PlacedSolid& placed : expansion.solids) {
    sizes.push_back(static_cast<float>(bodies[placed.solid->shape].volume()));
  }
  // The bound only matters if solids, within their tolerances, contain each other in a cycle.
  constexpr int max_rounds = 1000;
  bool changed = true;
  for (int round = 0; changed && round < max_rounds; ++round) {
    changed = false;
    for (const auto& [inner, outer] : containments) {
      if (sizes[outer] > sizes[inner]) continue;
      sizes[outer] = std::nextafter(sizes[inner], Bounds::huge);
      changed = true;
    }
  }
  return sizes;
}

void number_volumes(const std::vector<double>& sizes, const std::vector<bool>& closed,
                    Nesting& nesting) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t i = 0; i < closed.size(); ++i) {
    if (closed[i]) order.emplace_back(-sizes[i], i);
  }
  std::sort(order.begin(), order.end());
  nesting.volumes.resize(order.size() + 1);
  for (std::uint32_t volume = 1; volume < nesting.volumes.size(); ++volume) {
    nesting.volumes[volume].solid = order[volume - 1].second;
    nesting.solids[order[volume - 1].second].volume = volume;
  }
}

/// Makes `outer` the mother of `inner`, unless that has a smaller one already. Smaller volumes have
/// higher numbers, and a sheet, whose volume is `none`, has the highest.
void offer_mother(Nesting& nesting, std::uint32_t inner, std::uint32_t outer) {
  const std::uint32_t volume = nesting.solids[outer].volume;
  Nesting::SolidInfo& daughter = nesting.solids[inner];
  if (volume < daughter.volume) daughter.mother = std::max(daughter.mother, volume);
}

/// Puts the larger of the two first.
void order_by_volume(const Nesting& nesting, NearPair& pair) {
  if (nesting.solids[pair.first].volume > nesting.solids[pair.second].volume) {
    std::swap(pair.first, pair.second);
    std::swap(pair.relation.first_faces, pair.relation.second_faces);
    std::swap(pair.relation.first_allowances, pair.relation.second_allowances);
  }
}

void record_contact(const NearPair& pair, Passage passage, double least_tolerance,
                    Nesting& nesting) {
  Nesting::SolidInfo& larger = nesting.solids[pair.first];
  Nesting::SolidInfo& smaller = nesting.solids[pair.second];
  AKTIS_EXPECT(larger.volume <= smaller.volume);
  const Relation& relation = pair.relation;
  larger.add_contact(relation.tolerance, relation.first_faces, relation.first_allowances);
  smaller.add_contact(relation.tolerance, relation.second_faces, relation.second_allowances);
  if (larger.volume == none) return;
  if (smaller.volume == none) {
    nesting.volumes[larger.volume].contents.push_back(pair.second);
    nesting.volumes[larger.mother].contents.push_back(pair.second);
    return;
  }
  if (relation.kind == Kind::overlap || relation.kind == Kind::identical) {
    nesting.overlaps.push_back({pair.second, pair.first, relation.where,
                                relation.kind == Kind::identical, false, passage});
  }
  if (relation.kind == Kind::overlap && larger.volume > smaller.mother) {
    nesting.volumes[larger.volume].contents.push_back(pair.second);
    nesting.volumes[smaller.volume].overlapping_volumes.push_back(larger.volume);
    smaller.all_faces_in_contact = true;
    smaller.tolerance = std::max(smaller.tolerance, least_tolerance);
  }
}

template <class Order>
void sort_without_repeats(std::vector<std::uint32_t>& values, Order order) {
  std::sort(values.begin(), values.end(), order);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

void sort_overlaps(Nesting& nesting) {
  std::sort(nesting.overlaps.begin(), nesting.overlaps.end(), [](const auto& a, const auto& b) {
    return std::pair(a.smaller, a.larger) < std::pair(b.smaller, b.larger);
  });
}

Nesting nest(const Expansion& expansion, const std::vector<Body>& bodies, double least_tolerance) {
  std::vector<bool> closed;
  closed.reserve(expansion.solids.size());
  for (const PlacedSolid& placed : expansion.solids) {
    closed.push_back(!placed.solid->outside || bodies[placed.solid->shape].encloses());
  }
  NeighbourFinder finder(expansion, bodies, least_tolerance);
  Neighbours neighbours = finder.find(expansion, closed);
  open_crossing_sheets(expansion, neighbours.near_pairs, closed);

  Nesting nesting;
  nesting.solids.resize(closed.size());
  nesting.contact = std::move(finder.contact());
  std::vector<Containment> precedences = neighbours.containments;
  const std::vector<Passage> passages =
      find_passages(expansion, bodies, closed, neighbours.near_pairs, least_tolerance, precedences);
  number_volumes(ranking_sizes(expansion, bodies, precedences), closed, nesting);
  for (const Containment& pair : neighbours.containments) {
    offer_mother(nesting, pair.inner, pair.outer);
  }
  for (NearPair& pair : neighbours.near_pairs) {
    order_by_volume(nesting, pair);
    if (pair.relation.kind == Kind::identical) offer_mother(nesting, pair.second, pair.first);
  }
  for (std::size_t i = 0; i < passages.size(); ++i) {
    record_contact(neighbours.near_pairs[i], passages[i], least_tolerance, nesting);
  }
  for (std::uint32_t i = 0; i < closed.size(); ++i) {
    Nesting::SolidInfo& solid = nesting.solids[i];
    nesting.volumes[solid.mother].contents.push_back(i);
    const Body& body = bodies[expansion.solids[i].solid->shape];
    if (body.has_bodies()) solid.tolerance = std::max(solid.tolerance, body.wall_tolerance());
  }
  for (Nesting::VolumeInfo& volume : nesting.volumes) {
    sort_without_repeats(volume.contents, std::less<>{});
    sort_without_repeats(volume.overlapping_volumes, std::greater<>{});
  }
  sort_overlaps(nesting);
  return nesting;
}

}  // namespace aktis
