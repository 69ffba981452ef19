#include "geometry/scene/nesting/neighbours.hpp"

#include <fmt/format.h>

#include <string_view>

#include "core/base/assert.hpp"
#include "core/base/error.hpp"
#include "geometry/scene/nesting/obb_tree.hpp"
#include "geometry/scene/placement/stacking_check.hpp"

namespace aktis {

class NeighbourFinder::Search {
 public:
  Search(const Expansion& expansion, const std::vector<bool>& closed, NeighbourFinder& finder)
      : expansion_(expansion),
        closed_(closed),
        least_(finder.least_tolerance_),
        finder_(finder),
        stacking_(expansion, finder.bodies_) {}

  Neighbours run() {
    const std::vector<SolidGroup> groups = make_groups();
    std::vector<OrientedBox> boxes;
    boxes.reserve(groups.size());
    for (const SolidGroup& c : groups)
      boxes.push_back(oriented(c.bounds, expansion_.to_world(c.first)));
    for_overlapping_pairs(boxes, [&](std::uint32_t a, std::uint32_t b) {
      if (groups[a].bounds.area() > groups[b].bounds.area()) std::swap(a, b);
      compare_groups(groups[a], groups[b]);
    });
    for (const SolidGroup& group : groups) {
      for (std::uint32_t a = group.first; a < group.last; ++a) {
        for (std::uint32_t b = a + 1; b < group.last; ++b) compare(a, b);
      }
    }
    std::sort(result_.near_pairs.begin(), result_.near_pairs.end(),
              [](const auto& a, const auto& b) {
                return std::minmax(a.first, a.second) < std::minmax(b.first, b.second);
              });
    return std::move(result_);
  }

 private:
  /// A few consecutive solids in one frame, such as a PMT's. One test often settles all of them.
  struct SolidGroup {
    std::uint32_t first, last;
    Bounds bounds;  ///< in their frame, with room for their tolerances
  };

  std::uint32_t shape(std::uint32_t placed) const { return expansion_.solids[placed].solid->shape; }
  const Body& body(std::uint32_t placed) const { return finder_.bodies_[shape(placed)]; }
  double reach(std::uint32_t placed) const {
    return least_ + 4 * body(placed).rounding() + 2 * body(placed).facet_error();
  }

  Transform from_to(std::uint32_t from, std::uint32_t to) const {
    if (expansion_.solids[from].frame == expansion_.solids[to].frame) return {};
    return inverse(expansion_.to_world(to)) * expansion_.to_world(from);
  }

  std::vector<SolidGroup> make_groups() const {
    constexpr std::uint32_t max_size = 8;
    std::vector<SolidGroup> groups;
    for (std::uint32_t i = 0; i < expansion_.solids.size(); ++i) {
      const std::uint32_t frame = expansion_.solids[i].frame;
      if (i == 0 || frame == Expansion::world_frame || frame != expansion_.solids[i - 1].frame ||
          i - groups.back().first == max_size) {
        groups.push_back({i, i, {}});
      }
      groups.back().last = i + 1;
      groups.back().bounds.add(body(i).bounds().padded(reach(i)));
    }
    return groups;
  }

  void compare_groups(const SolidGroup& small, const SolidGroup& large) {
    const Transform to_large = from_to(small.first, large.first);
    for (std::uint32_t b = large.first; b < large.last; ++b) {
      const bool clear = body(b).clear_of(small.bounds.padded(reach(b)), to_large);
      const bool contains =
          clear && closed_[b] &&
          body(b).side(to_large.to_outer(small.bounds.centre()), 0) == Side::inside;
      for (std::uint32_t a = small.first; a < small.last; ++a) {
        if (!clear) compare(a, b);
        if (contains) add_containment(a, b, expansion_.to_world(a).to_outer(small.bounds.centre()));
      }
    }
  }

  void add_containment(std::uint32_t inner, std::uint32_t outer, const Vec3d& where) {
    if (body(outer).is_wires()) {
      result_.near_pairs.push_back(
          {inner, outer, {Relation::Kind::overlap, true, all_faces, all_faces, least_, where}});
    } else {
      result_.containments.push_back({inner, outer});
    }
  }

  /// Computes the relation once for all pairs of copies with the same relative placement.
  Relation relation_of(std::uint32_t a, std::uint32_t b, const Transform& b_to_a) {
    const auto compute = [&] {
      return relate({body(a), closed_[a], finder_.contact_[shape(a)]},
                    {body(b), closed_[b], finder_.contact_[shape(b)]}, b_to_a, least_,
                    finder_.derived_);
    };
    if (finder_.copies_[shape(a)] == 1 || finder_.copies_[shape(b)] == 1) return compute();
    PairKey key{2 * std::int64_t{shape(a)} + (closed_[a] ? 1 : 0),
                2 * std::int64_t{shape(b)} + (closed_[b] ? 1 : 0)};
    const double rotation_scale = std::min(1e15, 32 * body(b).bounds().extent() / least_);
    for (int i = 0; i < 3; ++i) {
      key[2 + i] = std::llround(32 * b_to_a.position[i] / least_);
      key[5 + i] = std::llround(rotation_scale * b_to_a.rotation.x[i]);
      key[8 + i] = std::llround(rotation_scale * b_to_a.rotation.y[i]);
      key[11 + i] = std::llround(rotation_scale * b_to_a.rotation.z[i]);
    }
    auto [known, is_new] = finder_.relations_.try_emplace(key);
    if (is_new) known->second = compute();
    return known->second;
  }

  [[noreturn]] void refuse_closed_gap(std::uint32_t mesh, std::uint32_t exact, double gap) const {
    if (!body(mesh).is_mesh()) std::swap(mesh, exact);
    throw InputError(
        expansion_.solids[mesh].item->where,
        fmt::format(
            "the corners of {0} lie {2:.3g} mm from a curved face of {1}, but its flat facets "
            "cut through that face, so the gap or layer between them would be lost. Export {0} "
            "with facets that stray less than that, build it from shapes, or make the two "
            "touch.",
            expansion_.label(mesh), expansion_.label(exact), gap));
  }

  void compare(std::uint32_t a, std::uint32_t b) {
    if (body(a).bounds().area() > body(b).bounds().area()) std::swap(a, b);
    const Transform b_to_a = from_to(b, a);
    const Bounds around = body(a).bounds().padded(reach(a) + reach(b));
    if (!around.overlaps(body(b).bounds().transformed(b_to_a))) return;

    Relation relation = relation_of(a, b, b_to_a);
    if (relation.closed_gap > 0) refuse_closed_gap(a, b, relation.closed_gap);
    relation.where = expansion_.to_world(a).to_outer(relation.where);
    using Kind = Relation::Kind;
    if (relation.kind == Kind::first_inside) add_containment(a, b, relation.where);
    if (relation.kind == Kind::second_inside) add_containment(b, a, relation.where);
    const bool overlap = relation.kind == Kind::overlap || relation.kind == Kind::identical;
    if (relation.near || overlap) result_.near_pairs.push_back({a, b, relation});
    if (closed_[a] == closed_[b] && (closed_[a] ? overlap : relation.near)) {
      stacking_.add(a, b, b_to_a, closed_[a]);
    }
  }

  const Expansion& expansion_;
  const std::vector<bool>& closed_;
  double least_;
  NeighbourFinder& finder_;
  StackingCheck stacking_;
  Neighbours result_;
};

std::size_t NeighbourFinder::PairHash::operator()(const PairKey& key) const {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(key.data()), sizeof key});
}

NeighbourFinder::NeighbourFinder(const Expansion& all, const std::vector<Body>& bodies,
                                 double least_tolerance)
    : bodies_(bodies),
      least_tolerance_(least_tolerance),
      derived_(all.origins.empty()),
      copies_(bodies.size()) {
  for (const PlacedSolid& placed : all.solids) ++copies_[placed.solid->shape];
  for (const Body& body : bodies) {
    contact_.emplace_back(body.leaves().leaves());
    if (!body.inner_walls().empty()) contact_.back() = body.inner_walls();
  }
}

Neighbours NeighbourFinder::find(const Expansion& solids, const std::vector<bool>& closed) {
  AKTIS_EXPECT(closed.size() == solids.solids.size());
  return Search(solids, closed, *this).run();
}

}  // namespace aktis
