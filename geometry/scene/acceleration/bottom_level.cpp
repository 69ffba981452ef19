#include "geometry/scene/acceleration/bottom_level.hpp"

#include "core/base/assert.hpp"

namespace aktis {
namespace {

// Bounds the rounding of a float ray in an instance's frame, as a part of the instance's size.
constexpr double local_rounding = 0x1p-19;

/// Builds the BVH of one set of solids, and stores it in the scene's tables.
class BottomLevelBuilder {
 public:
  BottomLevelBuilder(SceneData& scene, const BvhBuilder& builder,
                     const std::vector<BvhMember>& members)
      : scene_(scene), tables_(scene.tables), builder_(builder), members_(members) {
    for (std::size_t i = 0; i + 1 < members.size(); ++i) {
      firsts_.push_back(firsts_.back() + body(members[i]).leaves().leaves());
    }
  }

  BottomLevelBvh build() const {
    const Body& first = scene_.bodies[members_[0].shape];
    if (first.primitive()) return {{}, first.bounds(), {}, 0.5 * norm(first.bounds().size())};
    BottomLevelBvh result =
        members_.size() == 1 ? BottomLevelBvh{first.leaves(), first.bounds()} : merged();
    find_spheres(result);
    return result;
  }

  void store(BottomLevelBvh& result, BvhStatistics& statistics) {
    const double rounding =
        local_rounding * 0.5 * norm(result.bounds.size()) + 2 * tables_.bump_distance;
    const double margin = world_margin(scene_) + rounding;
    result.padded_radius = static_cast<float>(result.radius + 4 * margin);
    result.padded_inscribed_radius =
        static_cast<float>(std::max(result.inscribed_radius - 4 * margin, 0.0));
    if (result.bvh.empty()) {
      result.root = add_primitive(members_[0], rounding);
      return;
    }
    const WideBvhFrame frame{LinkTarget::local_node, result.bounds.centre(), margin};
    const std::vector<BvhLink> triangle_pairs = add_triangle_pairs(result, rounding);
    const WideBvh traversed = builder_.collapse(result.bvh, frame, triangle_pairs, tables_.nodes);
    result.root = statistics.add(traversed);
    result.entry_grid = add_entry_grid(tables_, result, traversed, margin);
  }

 private:
  const Body& body(const BvhMember& member) const { return scene_.bodies[member.shape]; }

  ExactTrianglePair corners(const BvhMember& member, std::uint32_t pair) const {
    const int count = body(member).triangle_count(pair);
    if (count == 0) return {};
    const auto [a, b, c] = body(member).triangle(pair, 0).corner;
    return {a, b, c, body(member).triangle(pair, count - 1).corner[2]};
  }

  /// The member that has an item of the BVH, and the triangle pair's number in that member's mesh.
  std::pair<BvhMember, std::uint32_t> pair_of(std::uint32_t item) const {
    const auto first = std::upper_bound(firsts_.begin(), firsts_.end(), item) - 1;
    return {members_[first - firsts_.begin()], item - *first};
  }

  BottomLevelBvh merged() const {
    std::vector<Bounds> boxes;
    for (const BvhMember& member : members_) {
      const std::vector<Bounds> own = body(member).leaves().items();
      boxes.insert(boxes.end(), own.begin(), own.end());
    }
    const BinaryBvh bvh = builder_.build(boxes);
    return {bvh, bvh[0].bounds};
  }

  void find_spheres(BottomLevelBvh& result) const {
    const Vec3d centre = result.bounds.centre();
    for (const BvhMember& member : members_) {
      result.radius = std::max(result.radius, outer_radius(body(member), centre));
    }
    if (members_.size() == 1 && !members_[0].two_sided) {
      result.inscribed_radius = inscribed_radius(body(members_[0]), centre);
    }
  }

  BvhLink add_primitive(const BvhMember& member, double rounding) {
    PrimitiveRecord record{*scene_.bodies[member.shape].primitive(), member.two_sided};
    // The pad also covers how far exact faces extend beyond their edges.
    const auto pad = static_cast<float>(rounding + 512 * tables_.bump_distance);
    if (!member.two_sided) record.estimate = record.solid.float_estimate(pad);
    return add_leaf(LinkTarget::primitive, tables_.primitives, record);
  }

  /// Stores the triangle pairs in the order of the BVH's leaves, and returns each item's link.
  std::vector<BvhLink> add_triangle_pairs(const BottomLevelBvh& result, double rounding) {
    std::vector<BvhLink> links(result.bvh.leaves());
    result.bvh.search([](const Bounds&) { return true; },
                      [&](std::uint32_t item) {
                        const auto [member, pair] = pair_of(item);
                        links[item] = add(member, pair, result.bounds.centre(), rounding);
                      });
    return links;
  }

  /// Appends a CSG solid's patches to the scene's tables, and returns the index of the first.
  std::uint32_t add_patches(const Boundary& boundary, const Vec3d& centre, double rounding) {
    const auto first = static_cast<std::uint32_t>(tables_.patches.size());
    const auto surfaces = static_cast<std::uint32_t>(tables_.surfaces.size());
    const auto trims = static_cast<std::uint32_t>(tables_.trims.size());
    const auto moved = [&](std::uint32_t trim) {
      return trim > TrimNode::visible ? trim + trims : trim;
    };
    tables_.surfaces.insert(tables_.surfaces.end(), boundary.surfaces.begin(),
                            boundary.surfaces.end());
    for (const ExactSurface& surface : boundary.surfaces) {
      tables_.float_surfaces.push_back(
          FloatSurface::of(surface, centre, rounding / local_rounding));
    }
    for (const TrimNode& node : boundary.trims) {
      tables_.trims.push_back({node.surface + surfaces, moved(node.below), moved(node.above)});
    }
    for (SurfacePatch patch : boundary.patches) {
      patch.surface += surfaces;
      patch.trim = moved(patch.trim);
      if (patch.radius == 0) patch.radius = static_cast<float>(2 * rounding + 0x1p8 * patch.seam);
      tables_.patches.push_back(patch);
    }
    return first;
  }

  /// The index in the scene's tables of a leaf's patch, or none.
  std::uint32_t stored_patch(const BvhMember& member, std::uint32_t leaf, const Vec3d& centre,
                             double rounding) {
    const Boundary& boundary = body(member).boundary();
    if (!body(member).is_csg() || boundary.faces[leaf].patch == BoundaryFace::no_patch) return none;
    const auto [first, is_new] = first_patches_.try_emplace(member.shape);
    if (is_new) first->second = add_patches(boundary, centre, rounding);
    return first->second + boundary.faces[leaf].patch;
  }

  CurvedLeaf curved_leaf(const FacePart& part, std::uint32_t index, const Vec3d& centre,
                         double rounding) {
    const SurfacePatch& patch = tables_.patches[index];
    const ExactSurface& surface = tables_.surfaces[patch.surface];
    const Rotation<double>& m = surface.to_own.matrix;
    CurvedLeaf leaf{{cast<float>(m.x), cast<float>(m.y), cast<float>(m.z)},
                    cast<float>(surface.to_own(centre)),
                    none,
                    index};
    if (surface.kind != ExactSurface::Kind::quartic) {
      leaf.estimate = static_cast<std::uint32_t>(tables_.float_patches.size());
      tables_.float_patches.push_back(
          FloatPatch::of(patch, surface, part, rounding + 512 * tables_.bump_distance));
    }
    return leaf;
  }

  BvhLink add(const BvhMember& member, std::uint32_t pair, const Vec3d& centre, double rounding) {
    const ExactTrianglePair q = corners(member, pair);
    const double size = std::max(
        {norm(q.b - q.a), norm(q.c - q.a), norm(q.d - q.a), norm(q.c - q.b), norm(q.d - q.c)});
    const std::uint32_t patch = stored_patch(member, pair, centre, rounding);
    const bool is_curved = body(member).triangle_count(pair) == 0;
    const std::uint32_t bits =
        member.offset << TrianglePairTag::member_shift |
        (body(member).triangle_count(pair) == 1 ? TrianglePairTag::single : 0) |
        (patch != none && !is_curved ? TrianglePairTag::trimmed : 0) |
        (is_curved ? TrianglePairTag::curved : 0) |
        (member.two_sided ? TrianglePairTag::two_sided : 0) |
        (scene_.nesting.contact[member.shape][pair] ? TrianglePairTag::contact : 0);
    AKTIS_ASSERT(tables_.exact_triangle_pairs.size() == tables_.triangle_pairs.size());
    tables_.exact_triangle_pairs.push_back(q);
    if (is_curved) {
      CurvedLeaf leaf =
          curved_leaf(body(member).boundary().faces[pair].part, patch, centre, rounding);
      leaf.bits = bits;
      leaf.number = pair;
      return add_leaf(LinkTarget::triangle_pair, tables_.triangle_pairs,
                      bit_cast<TrianglePair>(leaf));
    }
    if (patch != none) {
      tables_.patch_of_pair.resize(tables_.triangle_pairs.size());
      tables_.patch_of_pair.push_back(patch);
    }
    return add_leaf(LinkTarget::triangle_pair, tables_.triangle_pairs,
                    {cast<float>(q.a - centre),
                     cast<float>(q.b - q.a),
                     cast<float>(q.c - q.a),
                     cast<float>(q.d - q.a),
                     {static_cast<float>(rounding * size), static_cast<float>(size), bits, pair}});
  }

  const SceneData& scene_;
  GeometryTables& tables_;
  const BvhBuilder& builder_;
  const std::vector<BvhMember>& members_;
  std::vector<std::uint32_t> firsts_{0};                  ///< each member's first item
  std::map<std::uint32_t, std::uint32_t> first_patches_;  ///< by shape
};

}  // namespace

BvhLink BvhStatistics::add(const WideBvh& bvh) {
  if (bvh.nodes > 0) {
    ++bvhs;
    nodes += bvh.nodes;
    leaves += bvh.leaves;
    depth = std::max(depth, bvh.depth);
    cost += bvh.cost * bvh.leaves;
  }
  return bvh.root;
}

void BottomLevelCache::drop_stale(SceneData& scene) {
  GeometryTables& tables = scene.tables;
  if (margin_ != world_margin(scene) || contact_ != scene.nesting.contact) {
    margin_ = world_margin(scene);
    contact_ = scene.nesting.contact;
    statistics_ = {};
    nodes_ = 0;
    for (auto& entry : bvhs_) entry.second.root.reset();
    tables.entry_cells.clear();
    tables.triangle_pairs.clear();
    tables.exact_triangle_pairs.clear();
    tables.primitives.clear();
    tables.patch_of_pair.clear();
    tables.patches.clear();
    tables.surfaces.clear();
    tables.trims.clear();
    tables.float_surfaces.clear();
    tables.float_patches.clear();
  }
  tables.nodes.resize(nodes_);
}

BottomLevelBvh& BottomLevelCache::get(SceneData& scene, const BvhBuilder& builder,
                                      const std::vector<BvhMember>& members) {
  auto [known, is_new] = bvhs_.try_emplace(members);
  BottomLevelBvh& result = known->second;
  if (result.root) return result;
  AKTIS_EXPECT(scene.tables.nodes.size() == nodes_);
  BottomLevelBuilder set(scene, builder, members);
  if (is_new) result = set.build();
  set.store(result, statistics_);
  nodes_ = scene.tables.nodes.size();
  return result;
}

}  // namespace aktis
