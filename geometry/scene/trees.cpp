#include "geometry/scene/trees.hpp"

#include <map>
#include <tuple>

#include "geometry/bvh/wide_tree.hpp"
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
  Link root;
  Bounds bounds;  ///< in the solids' frame
};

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

class Builder {
 public:
  explicit Builder(SceneData& scene)
      : scene_(scene),
        tables_(scene.tables),
        margin_(world_rounding * scene.world.extent()),
        listings_(scene.expansion.solids.size()) {
    for (const Nesting::OfVolume& volume : scene.nesting.volumes) {
      for (const std::uint32_t placed : volume.contents) ++listings_[placed];
    }
  }

  void run() {
    for (std::uint32_t i = 0; i < tables_.volumes.size(); ++i) {
      link_volume(scene_.nesting.volumes[i], tables_.volumes[i]);
    }
    SceneFigures& figures = scene_.figures;
    figures.nodes = tables_.nodes.size();
    if (figures.nodes == 0) return;
    figures.cost /= leaves_;
    figures.fan_out = (leaves_ + static_cast<double>(figures.nodes - figures.trees)) /
                      static_cast<double>(figures.nodes);
  }

 private:
  using Set = std::vector<std::uint32_t>;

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

  void link_volume(const Nesting::OfVolume& volume, Volume& record) {
    std::vector<Link> links;
    std::vector<Bounds> boxes;
    record.boundary = Link::to(Target::nothing);
    for (const Set& set : sets_of(volume)) {
      const bool is_boundary = std::binary_search(set.begin(), set.end(), volume.solid);
      const Instance instance = instance_of(set, is_boundary ? volume.solid - set[0] : none);
      if (is_boundary) {
        record.boundary = add(instance);
      } else {
        const std::vector<Bounds> own = sliced_bounds(scene_, set[0], world_bounds(set), margin_);
        boxes.insert(boxes.end(), own.begin(), own.end());
        links.resize(boxes.size(), add(instance));
      }
    }
    record.contents = append(BinaryTree(boxes), {Target::world_node, {}, margin_},
                             [&](std::uint32_t item) { return links[item]; });
  }

  /// Tighter than the turned box of the whole: the turned boxes a few levels down.
  Bounds world_bounds(const Set& set) const {
    Bounds result;
    for (const std::uint32_t placed : set) {
      const Body& body = scene_.body(placed);
      const Transform& to_world = scene_.expansion.to_world(placed);
      if (!body.primitive()) {
        add_turned(body.facets().tree(), 0, 4, to_world, result);
      } else if (body.primitive()->kind == Primitive::Kind::sphere) {
        result.add(body.bounds().shifted(to_world.position));
      } else {
        result.add(scene_.world_bounds(placed));
      }
    }
    return result;
  }

  static void add_turned(const BinaryTree& tree, std::uint32_t node, int levels,
                         const Transform& to_world, Bounds& result) {
    if (levels == 0 || tree[node].is_leaf())
      return result.add(tree[node].bounds.transformed(to_world));
    add_turned(tree, tree[node].children, levels - 1, to_world, result);
    add_turned(tree, tree[node].children + 1, levels - 1, to_world, result);
  }

  Link add(const Instance& instance) {
    tables_.instances.push_back(instance);
    return Link::to(Target::instance, static_cast<std::uint32_t>(tables_.instances.size() - 1));
  }

  Instance instance_of(const Set& set, std::uint32_t own) {
    std::vector<Member> members;
    members.reserve(set.size());
    for (const std::uint32_t placed : set) {
      members.push_back({scene_.solid(placed).shape, placed - set[0],
                         scene_.nesting.solids[placed].volume == none});
    }
    auto [known, is_new] = shared_.try_emplace(members);
    if (is_new) known->second = build(members);
    const Transform& to_world = scene_.expansion.to_world(set[0]);
    const Rotation<double> axes = inverse(to_world.rotation);
    return {to_world.to_outer(known->second.bounds.centre()),
            cast<float>(axes.x),
            cast<float>(axes.y),
            known->second.root,
            scene_.expansion.solids[set[0]].frame,
            set[0],
            own};
  }

  double rounding_in(const Bounds& bounds) const {
    return local_rounding * 0.5 * norm(bounds.size()) + 2 * tables_.standoff;
  }

  SharedTree build(const std::vector<Member>& members) {
    const Body& first = scene_.bodies[members[0].shape];
    if (first.primitive()) {
      tables_.primitives.push_back(*first.primitive());
      tables_.primitives.back().two_sided = members[0].two_sided;
      tables_.primitives.back().sketch = sketch_of(
          tables_.primitives.back(), rounding_in(first.bounds()) + 512 * tables_.standoff);
      const auto index = static_cast<std::uint32_t>(tables_.primitives.size() - 1);
      return {Link::to(Target::primitive, index), first.bounds()};
    }
    std::vector<std::pair<const Member*, std::uint32_t>> quads;
    std::vector<Bounds> boxes;
    for (const Member& member : members) {
      const std::vector<Bounds> own = scene_.bodies[member.shape].facets().tree().items();
      boxes.insert(boxes.end(), own.begin(), own.end());
      for (std::uint32_t quad = 0; quad < own.size(); ++quad) quads.emplace_back(&member, quad);
    }
    const BinaryTree merged = members.size() > 1 ? BinaryTree(boxes) : BinaryTree();
    const BinaryTree& tree = members.size() > 1 ? merged : first.facets().tree();
    const Bounds& bounds = tree[0].bounds;
    const double rounding = rounding_in(bounds);
    return {append(tree, {Target::local_node, bounds.centre(), margin_ + rounding},
                   [&](std::uint32_t item) {
                     return add(*quads[item].first, quads[item].second, bounds.centre(), rounding);
                   }),
            bounds};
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

  Link append(const BinaryTree& binary, const WideTreeFrame& frame,
              const std::function<Link(std::uint32_t)>& leaf) {
    const WideTree tree = append_wide_tree(binary, frame, leaf, tables_.nodes);
    if (std::max(tables_.quads.size(), tables_.instances.size()) >> Link::shift != 0) {
      throw InputError("", "the geometry is too large: its trees would have over 2^29 leaves");
    }
    if (tree.nodes > 0) {
      SceneFigures& figures = scene_.figures;
      ++figures.trees;
      figures.depth = std::max(figures.depth, tree.depth);
      figures.cost += tree.cost * tree.leaves;
      leaves_ += tree.leaves;
    }
    return tree.root;
  }

  SceneData& scene_;
  GeometryTables& tables_;
  double margin_;
  std::vector<std::uint32_t> listings_;  ///< by placed solid: in how many volumes
  std::map<std::vector<Member>, SharedTree> shared_;
  double leaves_ = 0;
};

}  // namespace

void build_trees(SceneData& scene) { Builder(scene).run(); }

}  // namespace aktis
