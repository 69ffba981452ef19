#include "geometry/scene/acceleration/bottom_level.hpp"

#include "geometry/scene/acceleration/entry_grids.hpp"
#include "geometry/scene/acceleration/safety_bounds.hpp"
#include "geometry/scene/acceleration/spatial_splits.hpp"

namespace aktis {
namespace {

// Bounds the rounding of a float ray in an instance's frame, as a part of the instance's size.
constexpr double local_rounding = 0x1p-19;

/// `rounding` also covers how far exact faces reach beyond their edges.
FloatPrimitive sketch_of(const Primitive& p, double rounding) {
  if (p.two_sided || p.sweep < 360) return {};
  using Kind = FloatPrimitive::Kind;
  constexpr Kind kinds[] = {Kind::box, Kind::sphere, Kind::cylinder, Kind::wires};
  const auto single = [](double x) { return static_cast<float>(x); };
  return {cast<float>(p.half),
          single(rounding),
          single(p.radius),
          single(p.inner_radius),
          single(p.pitch),
          single(p.offset),
          single(p.start.cos),
          single(p.start.sin),
          p.pitch > 0 ? single(1 / p.pitch) : 0,
          kinds[static_cast<int>(p.kind)]};
}

/// Makes the tree of one set.
class SetBuilder {
 public:
  SetBuilder(SceneData& scene, const BvhBuilder& trees, const std::vector<BvhMember>& members)
      : scene_(scene), tables_(scene.tables), trees_(trees), members_(members) {
    for (std::size_t i = 0; i + 1 < members.size(); ++i) {
      firsts_.push_back(firsts_.back() + facets(members[i]).size());
    }
  }

  BottomLevelBvh build() const {
    const Body& first = scene_.bodies[members_[0].shape];
    if (first.primitive()) return {{}, first.bounds(), {}, 0.5 * norm(first.bounds().size())};
    BottomLevelBvh shared =
        members_.size() == 1 ? BottomLevelBvh{first.facets().bvh(), first.bounds()} : merged();
    find_balls(shared);
    split(shared);
    return shared;
  }

  void store(BottomLevelBvh& shared, BvhStatistics& tally) {
    const double rounding =
        local_rounding * 0.5 * norm(shared.bounds.size()) + 2 * tables_.bump_distance;
    const double margin = world_margin(scene_) + rounding;
    shared.padded_radius = static_cast<float>(shared.radius + 4 * margin);
    shared.padded_inscribed_radius =
        static_cast<float>(std::max(shared.inscribed_radius - 4 * margin, 0.0));
    if (shared.tree.empty()) {
      shared.root = shared.split_root = add_primitive(members_[0], rounding);
      return;
    }
    const WideBvhFrame frame{LinkTarget::local_node, shared.bounds.centre(), margin};
    const std::vector<BvhLink> triangle_pairs = add_quads(shared, rounding);
    WideBvh walked = trees_.collapse(shared.tree, frame, triangle_pairs, tables_.nodes);
    shared.root = walked.root;
    if (!shared.split_tree.empty()) {
      std::vector<BvhLink> pieces;
      pieces.reserve(shared.quad_of_piece.size());
      for (const std::uint32_t item : shared.quad_of_piece) {
        const BvhLink pair = triangle_pairs[item];
        const bool again = !pieces.empty() && pieces.back().bits == pair.bits;
        if (again) tables_.triangle_pairs[pair.index()].tag.bits |= TrianglePairTag::split;
        pieces.push_back(pair);
      }
      walked = trees_.collapse(shared.split_tree, frame, pieces, tables_.nodes);
    }
    shared.split_root = tally.add(walked);
    shared.entry_grid = add_entry_grid(tables_, {walked.root, walked.leaves, shared.padded_radius,
                                                 shared.padded_inscribed_radius, margin});
  }

 private:
  const Facets& facets(const BvhMember& member) const {
    return scene_.bodies[member.shape].facets();
  }

  ExactTrianglePair corners(const BvhMember& member, std::uint32_t pair) const {
    const Facets& all = facets(member);
    return {all.corner(pair, 0), all.corner(pair, 1), all.corner(pair, 2), all.corner(pair, 3)};
  }

  /// The member that has an item of the tree, and the quad's number there.
  std::pair<BvhMember, std::uint32_t> quad_of(std::uint32_t item) const {
    const auto first = std::upper_bound(firsts_.begin(), firsts_.end(), item) - 1;
    return {members_[first - firsts_.begin()], item - *first};
  }

  BottomLevelBvh merged() const {
    std::vector<Bounds> boxes;
    for (const BvhMember& member : members_) {
      const std::vector<Bounds> own = facets(member).bvh().items();
      boxes.insert(boxes.end(), own.begin(), own.end());
    }
    const BinaryBvh tree = trees_.build(boxes);
    return {tree, tree[0].bounds};
  }

  void find_balls(BottomLevelBvh& shared) const {
    const Vec3d centre = shared.bounds.centre();
    for (const BvhMember& member : members_) {
      shared.radius = std::max(shared.radius, outer_radius(facets(member), centre));
    }
    if (members_.size() == 1 && !members_[0].two_sided) {
      shared.inscribed_radius = inscribed_radius(facets(members_[0]), centre);
    }
  }

  void split(BottomLevelBvh& shared) const {
    QuadPieces pieces = split_quads(shared.tree, [&](std::uint32_t item) {
      const auto [member, pair] = quad_of(item);
      return corners(member, pair);
    });
    if (pieces.boxes.empty()) return;
    shared.split_tree = trees_.build(pieces.boxes);
    shared.quad_of_piece = std::move(pieces.triangle_pairs);
  }

  BvhLink add_primitive(const BvhMember& member, double rounding) {
    Primitive primitive = *scene_.bodies[member.shape].primitive();
    primitive.two_sided = member.two_sided;
    primitive.sketch = sketch_of(primitive, rounding + 512 * tables_.bump_distance);
    return add_leaf(LinkTarget::primitive, tables_.primitives, primitive);
  }

  /// Stores the quads in the tree's order, and returns each item's link.
  std::vector<BvhLink> add_quads(const BottomLevelBvh& shared, double rounding) {
    std::vector<BvhLink> links(shared.tree.leaves());
    shared.tree.search([](const Bounds&) { return true; },
                       [&](std::uint32_t item) {
                         const auto [member, pair] = quad_of(item);
                         links[item] = add(member, pair, shared.bounds.centre(), rounding);
                       });
    return links;
  }

  BvhLink add(const BvhMember& member, std::uint32_t pair, const Vec3d& centre, double rounding) {
    const ExactTrianglePair q = corners(member, pair);
    const double size = std::max(
        {norm(q.b - q.a), norm(q.c - q.a), norm(q.d - q.a), norm(q.c - q.b), norm(q.d - q.c)});
    const std::uint32_t bits =
        member.offset << TrianglePairTag::member_shift |
        (facets(member).triangle_count(pair) == 1 ? TrianglePairTag::single : 0) |
        (member.two_sided ? TrianglePairTag::two_sided : 0) |
        (scene_.nesting.contact[member.shape][pair] ? TrianglePairTag::contact : 0);
    tables_.exact_triangle_pairs.push_back(q);
    return add_leaf(LinkTarget::triangle_pair, tables_.triangle_pairs,
                    {cast<float>(q.a - centre),
                     cast<float>(q.b - q.a),
                     cast<float>(q.c - q.a),
                     cast<float>(q.d - q.a),
                     {static_cast<float>(rounding * size), static_cast<float>(size), bits, pair}});
  }

  const SceneData& scene_;
  GeometryTables& tables_;
  const BvhBuilder& trees_;
  const std::vector<BvhMember>& members_;
  std::vector<std::uint32_t> firsts_{0};  ///< each member's first item
};

}  // namespace

BvhLink BvhStatistics::add(const WideBvh& tree) {
  if (tree.nodes > 0) {
    ++bvhs;
    nodes += tree.nodes;
    leaves += tree.leaves;
    depth = std::max(depth, tree.depth);
    cost += tree.cost * tree.leaves;
  }
  return tree.root;
}

void BottomLevelCache::drop_stale(SceneData& scene) {
  GeometryTables& tables = scene.tables;
  if (margin_ != world_margin(scene) || contact_ != scene.nesting.contact) {
    margin_ = world_margin(scene);
    contact_ = scene.nesting.contact;
    tally_ = {};
    nodes_ = 0;
    for (auto& entry : trees_) entry.second.root.reset();
    tables.entry_cells.clear();
    tables.triangle_pairs.clear();
    tables.exact_triangle_pairs.clear();
    tables.primitives.clear();
  }
  tables.nodes.resize(nodes_);
}

BottomLevelBvh& BottomLevelCache::get(SceneData& scene, const BvhBuilder& trees,
                                      const std::vector<BvhMember>& members) {
  auto [known, is_new] = trees_.try_emplace(members);
  BottomLevelBvh& shared = known->second;
  if (shared.root) return shared;
  SetBuilder builder(scene, trees, members);
  if (is_new) shared = builder.build();
  builder.store(shared, tally_);
  nodes_ = scene.tables.nodes.size();
  return shared;
}

}  // namespace aktis
