#include "geometry/scene/trees.hpp"

#include <map>
#include <tuple>

#include "geometry/scene/cores.hpp"
#include "geometry/scene/hull.hpp"
#include "geometry/scene/slices.hpp"

namespace aktis {
namespace {

// Bounds on the rounding of the float ray, as parts of the scene's and of an instance's size.
constexpr double world_rounding = 0x1p-20;
constexpr double local_rounding = 0x1p-19;

// Small meshes that share a frame and a volume, such as a PMT's, share one tree. Their quads are
// then stored again for each set that they belong to, hence these limits.
constexpr std::uint32_t most_merged_quads = 16384;
constexpr std::uint32_t most_merged_listings = 3;

// A refitted tree is built anew when its cost has grown by more than this factor.
constexpr double most_decay = 1.2;

struct Member {
  std::uint32_t shape;
  std::uint32_t offset;  ///< from the first placed solid of the set
  bool two_sided;

  bool operator<(const Member& other) const {
    return std::tie(shape, offset, two_sided) <
           std::tie(other.shape, other.offset, other.two_sided);
  }
};

struct SharedTree {
  BinaryTree tree;           ///< over the members' quads, one member after another
  Bounds bounds;             ///< in the solids' frame
  std::optional<Link> root;  ///< once it is in the tables
  Hull hull{};
  double radius = 0, core_radius = 0;  ///< about the centre of the bounds
};

struct VolumeContents {
  BinaryTree tree;
  double first_cost = 0;  ///< before any refit
};

struct Tally {
  std::uint64_t trees = 0, nodes = 0, leaves = 0;
  std::uint32_t depth = 0;
  double cost = 0;  ///< times the leaves
};

}  // namespace

/// The tables hold the shared trees first, and those stay there while the margins and the contacts
/// are the same.
struct KeptTrees {
  std::map<std::vector<Member>, SharedTree> shared;
  std::vector<VolumeContents> volumes;
  Tally of_shared;
  double margin = 0;
  std::vector<std::vector<bool>> contact;
};

namespace {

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

/// The greatest dot product of a vertex with `direction`, or `least` if that is more.
double reach(const Facets& facets, const Vec3d& direction, double least) {
  const auto bound = [&](const Bounds& box) {
    return -dot(box.centre(), direction) - 0.5 * dot(box.size(), absolute(direction));
  };
  return -facets.tree().minimise(-least, bound, [&](std::uint32_t quad) {
    double most = least;
    for (int i = 0; i < 4; ++i) most = std::max(most, dot(facets.corner(quad, i), direction));
    return -most;
  });
}

class Builder {
 public:
  Builder(SceneData& scene, const TreeBuilder& trees)
      : scene_(scene),
        tables_(scene.tables),
        trees_(trees),
        kept_(*scene.trees),
        margin_(world_rounding * scene.world.extent()),
        listings_(scene.expansion.solids.size()) {
    for (const Nesting::OfVolume& volume : scene.nesting.volumes) {
      for (const std::uint32_t placed : volume.contents) ++listings_[placed];
    }
  }

  void run() {
    keep_what_holds();
    std::vector<std::vector<Link>> links(tables_.volumes.size());
    for (std::uint32_t i = 0; i < links.size(); ++i) links[i] = list_contents(i);
    Tally tally = kept_.of_shared;
    for (std::uint32_t i = 0; i < links.size(); ++i) {
      tables_.volumes[i].contents =
          append(kept_.volumes[i].tree, {Target::world_node, {}, margin_}, links[i], tally);
    }
    if (tally.nodes == 0) return;
    SceneFigures& figures = scene_.figures;
    figures.trees = tally.trees;
    figures.nodes = tally.nodes;
    figures.depth = tally.depth;
    figures.cost = tally.cost / static_cast<double>(tally.leaves);
    figures.fan_out = static_cast<double>(tally.leaves + tally.nodes - tally.trees) /
                      static_cast<double>(tally.nodes);
  }

 private:
  using Set = std::vector<std::uint32_t>;

  void keep_what_holds() {
    if (kept_.margin != margin_ || kept_.contact != scene_.nesting.contact) {
      kept_.margin = margin_;
      kept_.contact = scene_.nesting.contact;
      kept_.of_shared = {};
      for (auto& entry : kept_.shared) entry.second.root.reset();
      tables_.quads.clear();
      tables_.exact_quads.clear();
      tables_.primitives.clear();
    }
    tables_.nodes.resize(kept_.of_shared.nodes);
    kept_.volumes.resize(tables_.volumes.size());
  }

  bool may_merge(std::uint32_t placed) const {
    const Body& body = scene_.body(placed);
    return !body.primitive() && body.facets().size() <= most_merged_quads &&
           listings_[placed] <= most_merged_listings;
  }

  std::vector<Set> sets_of(const Nesting::OfVolume& volume) const {
    std::vector<std::uint32_t> all = volume.contents;
    if (volume.solid != none) {
      all.insert(std::lower_bound(all.begin(), all.end(), volume.solid), volume.solid);
    }
    std::vector<Set> sets;
    std::map<std::uint32_t, std::size_t> set_of_frame;
    for (const std::uint32_t placed : all) {
      const std::uint32_t frame = scene_.expansion.solids[placed].frame;
      std::size_t set = sets.size();
      if (may_merge(placed) && frame != Expansion::world_frame) {
        set = set_of_frame.try_emplace(frame, set).first->second;
      }
      if (set == sets.size()) sets.emplace_back();
      sets[set].push_back(placed);
    }
    return sets;
  }

  /// Links a volume to its boundary, and returns the leaves of the binary tree over its contents.
  std::vector<Link> list_contents(std::uint32_t index) {
    const Nesting::OfVolume& volume = scene_.nesting.volumes[index];
    Volume& record = tables_.volumes[index];
    std::vector<Link> links;
    std::vector<Bounds> boxes;
    record.boundary = Link::to(Target::nothing);
    for (const Set& set : sets_of(volume)) {
      const bool is_boundary = std::binary_search(set.begin(), set.end(), volume.solid);
      SharedTree& shared = shared_tree(set);
      const Instance instance =
          instance_of(set, shared, is_boundary ? volume.solid - set[0] : none);
      if (is_boundary) {
        record.boundary = add(instance);
      } else {
        const std::vector<Bounds> own =
            sliced_bounds(scene_, set[0], world_bounds(set, shared), margin_);
        boxes.insert(boxes.end(), own.begin(), own.end());
        links.resize(boxes.size(), add(instance));
      }
    }
    enclose(boxes, kept_.volumes[index]);
    if (!boxes.empty()) {
      const Bounds all = kept_.volumes[index].tree[0].bounds.padded(4 * margin_);
      record.contents_centre = cast<float>(all.centre());
      record.contents_half = cast<float>(0.5 * all.size());
    }
    return links;
  }

  void enclose(const std::vector<Bounds>& boxes, VolumeContents& contents) const {
    if (contents.tree.leaves() == boxes.size()) {
      contents.tree = trees_.refit(contents.tree, boxes);
      if (contents.tree.cost() <= most_decay * contents.first_cost) return;
    }
    contents.tree = trees_.build(boxes);
    contents.first_cost = contents.tree.cost();
  }

  Bounds world_bounds(const Set& set, SharedTree& shared) const {
    const Transform& to_world = scene_.expansion.to_world(set[0]);
    if (const std::optional<Primitive>& primitive = scene_.body(set[0]).primitive()) {
      return primitive->kind == Primitive::Kind::sphere ? shared.bounds.shifted(to_world.position)
                                                        : scene_.world_bounds(set[0]);
    }
    return shared.hull.placed(to_world, [&](const Vec3d& direction) {
      double most = -Bounds::huge;
      for (const std::uint32_t placed : set)
        most = reach(scene_.body(placed).facets(), direction, most);
      return most;
    });
  }

  Link add(const Instance& instance) {
    tables_.instances.push_back(instance);
    return Link::to(Target::instance, static_cast<std::uint32_t>(tables_.instances.size() - 1));
  }

  SharedTree& shared_tree(const Set& set) {
    std::vector<Member> members;
    members.reserve(set.size());
    for (const std::uint32_t placed : set) {
      members.push_back({scene_.solid(placed).shape, placed - set[0],
                         scene_.nesting.solids[placed].volume == none});
    }
    auto [known, is_new] = kept_.shared.try_emplace(members);
    SharedTree& shared = known->second;
    if (is_new) {
      shared = build(members);
      find_balls(members, shared);
    }
    if (!shared.root)
      shared.root = shared.tree.empty() ? add_primitive(members[0]) : add_quads(members, shared);
    return shared;
  }

  Instance instance_of(const Set& set, const SharedTree& shared, std::uint32_t own) const {
    const Transform& to_world = scene_.expansion.to_world(set[0]);
    const Rotation<double> axes = inverse(to_world.rotation);
    const double pad = 4 * (margin_ + rounding_in(shared.bounds));
    return {to_world.to_outer(shared.bounds.centre()),
            static_cast<float>(shared.radius + pad),
            static_cast<float>(std::max(shared.core_radius - pad, 0.0)),
            cast<float>(axes.x),
            cast<float>(axes.y),
            *shared.root,
            own,
            scene_.expansion.solids[set[0]].frame,
            set[0]};
  }

  void find_balls(const std::vector<Member>& members, SharedTree& shared) const {
    const Body& first = scene_.bodies[members[0].shape];
    if (first.primitive()) {
      shared.radius = 0.5 * norm(shared.bounds.size());
      return;
    }
    const Vec3d centre = shared.bounds.centre();
    for (const Member& member : members) {
      shared.radius =
          std::max(shared.radius, outer_radius(scene_.bodies[member.shape].facets(), centre));
    }
    if (members.size() == 1 && !members[0].two_sided) {
      shared.core_radius = core_radius(first.facets(), centre);
    }
  }

  double rounding_in(const Bounds& bounds) const {
    return local_rounding * 0.5 * norm(bounds.size()) + 2 * tables_.standoff;
  }

  SharedTree build(const std::vector<Member>& members) const {
    const Body& first = scene_.bodies[members[0].shape];
    if (first.primitive()) return {{}, first.bounds(), {}};
    if (members.size() == 1) return {first.facets().tree(), first.bounds(), {}};
    std::vector<Bounds> boxes;
    for (const Member& member : members) {
      const std::vector<Bounds> own = scene_.bodies[member.shape].facets().tree().items();
      boxes.insert(boxes.end(), own.begin(), own.end());
    }
    const BinaryTree merged = trees_.build(boxes);
    return {merged, merged[0].bounds, {}};
  }

  Link add_primitive(const Member& member) {
    const Body& body = scene_.bodies[member.shape];
    Primitive& primitive = tables_.primitives.emplace_back(*body.primitive());
    primitive.two_sided = member.two_sided;
    primitive.sketch = sketch_of(primitive, rounding_in(body.bounds()) + 512 * tables_.standoff);
    return Link::to(Target::primitive, static_cast<std::uint32_t>(tables_.primitives.size() - 1));
  }

  /// Stores the quads in the tree's order.
  Link add_quads(const std::vector<Member>& members, const SharedTree& shared) {
    std::vector<std::uint32_t> firsts{0};
    for (const Member& member : members) {
      firsts.push_back(firsts.back() + scene_.bodies[member.shape].facets().size());
    }
    const Vec3d centre = shared.bounds.centre();
    const double rounding = rounding_in(shared.bounds);
    std::vector<Link> links(shared.tree.leaves());
    shared.tree.search([](const Bounds&) { return true; },
                       [&](std::uint32_t item) {
                         const auto i = std::upper_bound(firsts.begin(), firsts.end(), item) -
                                        firsts.begin() - 1;
                         links[item] = add(members[i], item - firsts[i], centre, rounding);
                       });
    return append(shared.tree, {Target::local_node, centre, margin_ + rounding}, links,
                  kept_.of_shared);
  }

  Link add(const Member& member, std::uint32_t quad, const Vec3d& centre, double rounding) {
    const Facets& facets = scene_.bodies[member.shape].facets();
    const ExactQuad q{facets.corner(quad, 0), facets.corner(quad, 1), facets.corner(quad, 2),
                      facets.corner(quad, 3)};
    const double size = std::max(
        {norm(q.b - q.a), norm(q.c - q.a), norm(q.d - q.a), norm(q.c - q.b), norm(q.d - q.c)});
    const std::uint32_t bits = member.offset << QuadTag::member_shift |
                               (facets.halves(quad) == 1 ? QuadTag::single : 0) |
                               (member.two_sided ? QuadTag::two_sided : 0) |
                               (scene_.nesting.contact[member.shape][quad] ? QuadTag::contact : 0);
    tables_.exact_quads.push_back(q);
    tables_.quads.push_back(
        {cast<float>(q.a - centre),
         cast<float>(q.b - q.a),
         cast<float>(q.c - q.a),
         cast<float>(q.d - q.a),
         {static_cast<float>(rounding * size), static_cast<float>(size), bits, quad}});
    return Link::to(Target::quad, static_cast<std::uint32_t>(tables_.quads.size() - 1));
  }

  Link append(const BinaryTree& binary, const WideTreeFrame& frame, const std::vector<Link>& leaves,
              Tally& tally) {
    const WideTree tree = trees_.collapse(binary, frame, leaves, tables_.nodes);
    if (std::max(tables_.quads.size(), tables_.instances.size()) >> Link::shift != 0) {
      throw InputError("", "the geometry is too large: its trees would have over 2^29 leaves");
    }
    if (tree.nodes > 0) {
      ++tally.trees;
      tally.nodes += tree.nodes;
      tally.leaves += tree.leaves;
      tally.depth = std::max(tally.depth, tree.depth);
      tally.cost += tree.cost * tree.leaves;
    }
    return tree.root;
  }

  SceneData& scene_;
  GeometryTables& tables_;
  const TreeBuilder& trees_;
  KeptTrees& kept_;
  double margin_;
  std::vector<std::uint32_t> listings_;  ///< by placed solid: in how many volumes
};

}  // namespace

void build_trees(SceneData& scene, const TreeBuilder& trees) {
  if (!scene.trees) scene.trees = std::make_shared<KeptTrees>();
  Builder(scene, trees).run();
}

}  // namespace aktis
