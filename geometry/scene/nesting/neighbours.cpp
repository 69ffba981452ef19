#include "geometry/scene/nesting/neighbours.hpp"

#include <string_view>
#include <unordered_map>

#include "geometry/scene/nesting/obb_tree.hpp"
#include "geometry/scene/placement/stacking_check.hpp"

namespace aktis {
namespace {

/// A few consecutive solids in one frame, such as a PMT's. One test often settles all of them.
struct Cluster {
  std::uint32_t first, last;
  Bounds bounds;  ///< in their frame, with room for their tolerances
};

/// Two shapes, their roles and their relative placement, rounded far below any tolerance. Copies
/// that agree in these lie alike.
using PairKey = std::array<std::int64_t, 14>;

struct PairHash {
  std::size_t operator()(const PairKey& key) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(key.data()), sizeof key});
  }
};

}  // namespace

struct NeighbourFinder::Memory {
  const std::vector<Body>& bodies;
  double least_tolerance;
  std::vector<std::uint32_t> copies{};  ///< by shape
  std::vector<std::vector<bool>> contact{};
  std::unordered_map<PairKey, Relation, PairHash> known{};
};

namespace {

class Finder {
 public:
  Finder(const Expansion& expansion, const std::vector<bool>& closed,
         NeighbourFinder::Memory& memory)
      : expansion_(expansion),
        bodies_(memory.bodies),
        closed_(closed),
        least_(memory.least_tolerance),
        memory_(memory),
        piles_(expansion, memory.bodies) {}

  Neighbours run() {
    const std::vector<Cluster> clusters = make_clusters();
    std::vector<OrientedBox> boxes;
    boxes.reserve(clusters.size());
    for (const Cluster& c : clusters)
      boxes.push_back(oriented(c.bounds, expansion_.to_world(c.first)));
    for_overlapping_pairs(boxes, [&](std::uint32_t a, std::uint32_t b) {
      if (clusters[a].bounds.area() > clusters[b].bounds.area()) std::swap(a, b);
      between(clusters[a], clusters[b]);
    });
    for (const Cluster& cluster : clusters) {
      for (std::uint32_t a = cluster.first; a < cluster.last; ++a) {
        for (std::uint32_t b = a + 1; b < cluster.last; ++b) compare(a, b);
      }
    }
    std::sort(result_.near_pairs.begin(), result_.near_pairs.end(),
              [](const auto& a, const auto& b) {
                return std::minmax(a.first, a.second) < std::minmax(b.first, b.second);
              });
    return std::move(result_);
  }

 private:
  std::uint32_t shape(std::uint32_t placed) const { return expansion_.solids[placed].solid->shape; }
  const Body& body(std::uint32_t placed) const { return bodies_[shape(placed)]; }
  double reach(std::uint32_t placed) const {
    return least_ + 4 * body(placed).rounding() + 2 * body(placed).facet_error();
  }

  Transform from_to(std::uint32_t from, std::uint32_t to) const {
    if (expansion_.solids[from].frame == expansion_.solids[to].frame) return {};
    return inverse(expansion_.to_world(to)) * expansion_.to_world(from);
  }

  std::vector<Cluster> make_clusters() const {
    constexpr std::uint32_t largest = 8;
    std::vector<Cluster> clusters;
    for (std::uint32_t i = 0; i < expansion_.solids.size(); ++i) {
      const std::uint32_t frame = expansion_.solids[i].frame;
      if (i == 0 || frame == Expansion::world_frame || frame != expansion_.solids[i - 1].frame ||
          i - clusters.back().first == largest) {
        clusters.push_back({i, i, {}});
      }
      clusters.back().last = i + 1;
      clusters.back().bounds.add(body(i).bounds().padded(reach(i)));
    }
    return clusters;
  }

  void between(const Cluster& small, const Cluster& large) {
    const Transform to_large = from_to(small.first, large.first);
    for (std::uint32_t b = large.first; b < large.last; ++b) {
      const bool clear = body(b).clear_of(small.bounds.padded(reach(b)), to_large);
      const bool holds = clear && closed_[b] &&
                         body(b).side(to_large.to_outer(small.bounds.centre()), 0) == Side::inside;
      for (std::uint32_t a = small.first; a < small.last; ++a) {
        if (!clear) compare(a, b);
        if (holds) hold(a, b, expansion_.to_world(a).to_outer(small.bounds.centre()));
      }
    }
  }

  void hold(std::uint32_t inner, std::uint32_t outer, const Vec3d& where) {
    constexpr std::uint8_t all_faces = 0x3f;
    if (body(outer).is_wires()) {
      result_.near_pairs.push_back(
          {inner, outer, {Relation::Kind::overlap, true, all_faces, all_faces, least_, where}});
    } else {
      result_.containments.push_back({inner, outer});
    }
  }

  /// Copies that lie alike are related once.
  Relation relation_of(std::uint32_t a, std::uint32_t b, const Transform& b_to_a) {
    const auto afresh = [&] {
      return relate({body(a), closed_[a], memory_.contact[shape(a)]},
                    {body(b), closed_[b], memory_.contact[shape(b)]}, b_to_a, least_);
    };
    if (memory_.copies[shape(a)] == 1 || memory_.copies[shape(b)] == 1) return afresh();
    PairKey key{2 * std::int64_t{shape(a)} + (closed_[a] ? 1 : 0),
                2 * std::int64_t{shape(b)} + (closed_[b] ? 1 : 0)};
    const double turn_scale = std::min(1e15, 32 * body(b).bounds().extent() / least_);
    for (int i = 0; i < 3; ++i) {
      key[2 + i] = std::llround(32 * b_to_a.position[i] / least_);
      key[5 + i] = std::llround(turn_scale * b_to_a.rotation.x[i]);
      key[8 + i] = std::llround(turn_scale * b_to_a.rotation.y[i]);
      key[11 + i] = std::llround(turn_scale * b_to_a.rotation.z[i]);
    }
    auto [known, is_new] = memory_.known.try_emplace(key);
    if (is_new) known->second = afresh();
    return known->second;
  }

  void compare(std::uint32_t a, std::uint32_t b) {
    if (body(a).bounds().area() > body(b).bounds().area()) std::swap(a, b);
    const Transform b_to_a = from_to(b, a);
    const Bounds around = body(a).bounds().padded(reach(a) + reach(b));
    if (!around.overlaps(body(b).bounds().transformed(b_to_a))) return;

    Relation relation = relation_of(a, b, b_to_a);
    relation.where = expansion_.to_world(a).to_outer(relation.where);
    using Kind = Relation::Kind;
    if (relation.kind == Kind::first_inside) hold(a, b, relation.where);
    if (relation.kind == Kind::second_inside) hold(b, a, relation.where);
    const bool overlap = relation.kind == Kind::overlap || relation.kind == Kind::identical;
    if (relation.near || overlap) result_.near_pairs.push_back({a, b, relation});
    if (closed_[a] == closed_[b] && (closed_[a] ? overlap : relation.near)) {
      piles_.add(a, b, b_to_a, closed_[a]);
    }
  }

  const Expansion& expansion_;
  const std::vector<Body>& bodies_;
  const std::vector<bool>& closed_;
  double least_;
  NeighbourFinder::Memory& memory_;
  PileCheck piles_;
  Neighbours result_;
};

}  // namespace

NeighbourFinder::NeighbourFinder(const Expansion& all, const std::vector<Body>& bodies,
                                 double least_tolerance)
    : memory_(std::make_unique<Memory>(Memory{bodies, least_tolerance})) {
  memory_->copies.resize(bodies.size());
  for (const PlacedSolid& placed : all.solids) ++memory_->copies[placed.solid->shape];
  for (const Body& body : bodies) {
    memory_->contact.emplace_back(body.primitive() ? 0 : body.facets().size());
    if (!body.inner_walls().empty()) memory_->contact.back() = body.inner_walls();
  }
}

NeighbourFinder::~NeighbourFinder() = default;

Neighbours NeighbourFinder::find(const Expansion& solids, const std::vector<bool>& closed) {
  return Finder(solids, closed, *memory_).run();
}

std::vector<std::vector<bool>>& NeighbourFinder::contact() { return memory_->contact; }

}  // namespace aktis
