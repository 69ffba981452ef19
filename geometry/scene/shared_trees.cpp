#include "geometry/scene/shared_trees.hpp"

#include "geometry/scene/cores.hpp"
#include "geometry/scene/directories.hpp"
#include "geometry/scene/splits.hpp"

namespace aktis {
namespace {

// Bounds the rounding of a float ray in an instance's frame, as a part of the instance's size.
constexpr double local_rounding = 0x1p-19;

/// `rounding` also covers how far exact faces reach beyond their edges.
Sketch sketch_of(const Primitive& p, double rounding) {
  if (p.two_sided || p.sweep < 360) return {};
  using Kind = Sketch::Kind;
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
  SetBuilder(SceneData& scene, const TreeBuilder& trees, const std::vector<Member>& members)
      : scene_(scene), tables_(scene.tables), trees_(trees), members_(members) {
    for (std::size_t i = 0; i + 1 < members.size(); ++i) {
      firsts_.push_back(firsts_.back() + facets(members[i]).size());
    }
  }

  SharedTree build() const {
    const Body& first = scene_.bodies[members_[0].shape];
    if (first.primitive()) return {{}, first.bounds(), {}, 0.5 * norm(first.bounds().size())};
    SharedTree shared =
        members_.size() == 1 ? SharedTree{first.facets().tree(), first.bounds()} : merged();
    find_balls(shared);
    split(shared);
    return shared;
  }

  void store(SharedTree& shared, TreeTally& tally) {
    const double rounding =
        local_rounding * 0.5 * norm(shared.bounds.size()) + 2 * tables_.standoff;
    const double margin = world_margin(scene_) + rounding;
    shared.padded_radius = static_cast<float>(shared.radius + 4 * margin);
    shared.padded_core_radius = static_cast<float>(std::max(shared.core_radius - 4 * margin, 0.0));
    if (shared.tree.empty()) {
      shared.root = shared.split_root = add_primitive(members_[0], rounding);
      return;
    }
    const WideTreeFrame frame{Target::local_node, shared.bounds.centre(), margin};
    const std::vector<Link> quads = add_quads(shared, rounding);
    WideTree walked = trees_.collapse(shared.tree, frame, quads, tables_.nodes);
    shared.root = walked.root;
    if (!shared.split_tree.empty()) {
      std::vector<Link> pieces;
      pieces.reserve(shared.quad_of_piece.size());
      for (const std::uint32_t item : shared.quad_of_piece) {
        const Link quad = quads[item];
        const bool again = !pieces.empty() && pieces.back().bits == quad.bits;
        if (again) tables_.quads[quad.index()].tag.bits |= QuadTag::split;
        pieces.push_back(quad);
      }
      walked = trees_.collapse(shared.split_tree, frame, pieces, tables_.nodes);
    }
    shared.split_root = tally.add(walked);
    shared.directory = add_directory(tables_, {walked.root, walked.leaves, shared.padded_radius,
                                               shared.padded_core_radius, margin});
  }

 private:
  const Facets& facets(const Member& member) const { return scene_.bodies[member.shape].facets(); }

  ExactQuad corners(const Member& member, std::uint32_t quad) const {
    const Facets& all = facets(member);
    return {all.corner(quad, 0), all.corner(quad, 1), all.corner(quad, 2), all.corner(quad, 3)};
  }

  /// The member that has an item of the tree, and the quad's number there.
  std::pair<Member, std::uint32_t> quad_of(std::uint32_t item) const {
    const auto first = std::upper_bound(firsts_.begin(), firsts_.end(), item) - 1;
    return {members_[first - firsts_.begin()], item - *first};
  }

  SharedTree merged() const {
    std::vector<Bounds> boxes;
    for (const Member& member : members_) {
      const std::vector<Bounds> own = facets(member).tree().items();
      boxes.insert(boxes.end(), own.begin(), own.end());
    }
    const BinaryTree tree = trees_.build(boxes);
    return {tree, tree[0].bounds};
  }

  void find_balls(SharedTree& shared) const {
    const Vec3d centre = shared.bounds.centre();
    for (const Member& member : members_) {
      shared.radius = std::max(shared.radius, outer_radius(facets(member), centre));
    }
    if (members_.size() == 1 && !members_[0].two_sided) {
      shared.core_radius = core_radius(facets(members_[0]), centre);
    }
  }

  void split(SharedTree& shared) const {
    QuadPieces pieces = split_quads(shared.tree, [&](std::uint32_t item) {
      const auto [member, quad] = quad_of(item);
      return corners(member, quad);
    });
    if (pieces.boxes.empty()) return;
    shared.split_tree = trees_.build(pieces.boxes);
    shared.quad_of_piece = std::move(pieces.quads);
  }

  Link add_primitive(const Member& member, double rounding) {
    Primitive primitive = *scene_.bodies[member.shape].primitive();
    primitive.two_sided = member.two_sided;
    primitive.sketch = sketch_of(primitive, rounding + 512 * tables_.standoff);
    return add_leaf(Target::primitive, tables_.primitives, primitive);
  }

  /// Stores the quads in the tree's order, and returns each item's link.
  std::vector<Link> add_quads(const SharedTree& shared, double rounding) {
    std::vector<Link> links(shared.tree.leaves());
    shared.tree.search([](const Bounds&) { return true; },
                       [&](std::uint32_t item) {
                         const auto [member, quad] = quad_of(item);
                         links[item] = add(member, quad, shared.bounds.centre(), rounding);
                       });
    return links;
  }

  Link add(const Member& member, std::uint32_t quad, const Vec3d& centre, double rounding) {
    const ExactQuad q = corners(member, quad);
    const double size = std::max(
        {norm(q.b - q.a), norm(q.c - q.a), norm(q.d - q.a), norm(q.c - q.b), norm(q.d - q.c)});
    const std::uint32_t bits = member.offset << QuadTag::member_shift |
                               (facets(member).halves(quad) == 1 ? QuadTag::single : 0) |
                               (member.two_sided ? QuadTag::two_sided : 0) |
                               (scene_.nesting.contact[member.shape][quad] ? QuadTag::contact : 0);
    tables_.exact_quads.push_back(q);
    return add_leaf(Target::quad, tables_.quads,
                    {cast<float>(q.a - centre),
                     cast<float>(q.b - q.a),
                     cast<float>(q.c - q.a),
                     cast<float>(q.d - q.a),
                     {static_cast<float>(rounding * size), static_cast<float>(size), bits, quad}});
  }

  const SceneData& scene_;
  GeometryTables& tables_;
  const TreeBuilder& trees_;
  const std::vector<Member>& members_;
  std::vector<std::uint32_t> firsts_{0};  ///< each member's first item
};

}  // namespace

Link TreeTally::add(const WideTree& tree) {
  if (tree.nodes > 0) {
    ++trees;
    nodes += tree.nodes;
    leaves += tree.leaves;
    depth = std::max(depth, tree.depth);
    cost += tree.cost * tree.leaves;
  }
  return tree.root;
}

void SharedTrees::keep_what_holds(SceneData& scene) {
  GeometryTables& tables = scene.tables;
  if (margin_ != world_margin(scene) || contact_ != scene.nesting.contact) {
    margin_ = world_margin(scene);
    contact_ = scene.nesting.contact;
    tally_ = {};
    nodes_ = 0;
    for (auto& entry : trees_) entry.second.root.reset();
    tables.cells.clear();
    tables.quads.clear();
    tables.exact_quads.clear();
    tables.primitives.clear();
  }
  tables.nodes.resize(nodes_);
}

SharedTree& SharedTrees::of(SceneData& scene, const TreeBuilder& trees,
                            const std::vector<Member>& members) {
  auto [known, is_new] = trees_.try_emplace(members);
  SharedTree& shared = known->second;
  if (shared.root) return shared;
  SetBuilder builder(scene, trees, members);
  if (is_new) shared = builder.build();
  builder.store(shared, tally_);
  nodes_ = scene.tables.nodes.size();
  return shared;
}

}  // namespace aktis
