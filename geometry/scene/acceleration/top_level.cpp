// Builds the two-level BVH: for each volume a top-level BVH of instances, over the shared
// bottom-level BVHs of meshes.
#include <map>

#include "geometry/scene/acceleration/bottom_level.hpp"
#include "geometry/scene/acceleration/instance_bounds.hpp"
#include "geometry/scene/build_steps.hpp"

namespace aktis {

/// What a scene keeps of its BVHs for when solids move.
struct BvhCache {
  struct Contents {
    BinaryBvh bvh;
    double first_cost = 0;                     ///< before any refit
    std::optional<Rotation<double>> rotation;  ///< from the world into its frame
  };

  BottomLevelCache shared;
  std::vector<Contents> volumes;
};

namespace {

// Small meshes that share a frame and a volume, such as a PMT's, share one bottom-level BVH. Their
// triangles are then stored again for each set that they belong to, hence these limits.
constexpr std::uint32_t max_merged_pairs = 16384;
constexpr std::uint32_t max_merged_listings = 3;

// Among fewer solids than this, a ray meets few boxes however badly they fit.
constexpr std::size_t least_crowd = 8;

// Rotating a ray in float adds to its rounding.
constexpr double rotated_margin_factor = 4;

// A refitted BVH is built anew when its cost has grown by more than this factor.
constexpr double max_cost_growth = 1.2;

/// The greatest dot product of a point of the body with `direction`, or `least` if that is more.
double support_of(const Body& body, const Vec3d& direction, double least) {
  const auto bound = [&](const Bounds& box) {
    return -dot(box.centre(), direction) - 0.5 * dot(box.size(), absolute(direction));
  };
  return -body.leaves().minimise(-least, bound, [&](std::uint32_t leaf) {
    if (body.is_csg()) {
      const BoundaryFace& face = body.boundary().faces[leaf];
      return std::max(-face.part.along(direction).upper, bound(face.bounds));
    }
    double most = least;
    for (int i = 0; i < 4; ++i)
      most = std::max(most, dot(body.facets().corner(leaf, i), direction));
    return -most;
  });
}

class TopLevelBuilder {
 public:
  TopLevelBuilder(SceneData& scene, const BvhBuilder& builder)
      : scene_(scene),
        tables_(scene.tables),
        builder_(builder),
        cache_(*scene.bvh_cache),
        margin_(world_margin(scene)),
        listings_(scene.expansion.solids.size()) {
    for (const Nesting::VolumeInfo& volume : scene.nesting.volumes) {
      for (const std::uint32_t placed : volume.contents) ++listings_[placed];
    }
  }

  void run() {
    cache_.shared.drop_stale(scene_);
    cache_.volumes.resize(tables_.volumes.size());
    std::vector<std::vector<BvhLink>> links(tables_.volumes.size());
    for (std::uint32_t i = 0; i < links.size(); ++i) links[i] = list_contents(i);
    BvhStatistics tally = cache_.shared.statistics();
    for (const bool rotated : {false, true}) {
      for (std::uint32_t i = 0; i < links.size(); ++i) {
        const BvhCache::Contents& contents = cache_.volumes[i];
        if (contents.rotation.has_value() != rotated) continue;
        const std::size_t before = tables_.nodes.size();
        const double margin = rotated ? rotated_margin_factor * margin_ : margin_;
        tables_.volumes[i].contents = tally.add(builder_.collapse(
            contents.bvh, {LinkTarget::world_node, {}, margin}, links[i], tables_.nodes));
        if (!contents.rotation) continue;
        tables_.node_axes.insert(
            tables_.node_axes.end(), tables_.nodes.size() - before,
            {cast<float>(contents.rotation->x), cast<float>(contents.rotation->y)});
      }
    }
    if (tally.nodes == 0) return;
    SceneStatistics& statistics = scene_.statistics;
    statistics.bvhs = tally.bvhs;
    statistics.nodes = tally.nodes;
    statistics.depth = tally.depth;
    statistics.cost = tally.cost / static_cast<double>(tally.leaves);
    statistics.fan_out = static_cast<double>(tally.leaves + tally.nodes - tally.bvhs) /
                         static_cast<double>(tally.nodes);
  }

 private:
  using Set = std::vector<std::uint32_t>;

  bool may_merge(std::uint32_t placed) const {
    const Body& body = scene_.body(placed);
    return !body.primitive() && body.leaves().leaves() <= max_merged_pairs &&
           listings_[placed] <= max_merged_listings;
  }

  std::vector<Set> sets_of(const Nesting::VolumeInfo& volume) const {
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

  /// The rotation into the frame of a primitive among the solids, if a sample of them has far
  /// smaller boxes there than in the world.
  std::optional<Rotation<double>> rotation_for(const std::vector<std::uint32_t>& solids) const {
    if (solids.size() < least_crowd || !scene_.body(solids[solids.size() / 2]).primitive())
      return {};
    const Transform to_frame{inverse(scene_.expansion.to_world(solids[solids.size() / 2]).rotation),
                             {}};
    double in_world = 0, in_frame = 0;
    for (std::size_t i = 0; i < solids.size(); i += solids.size() / 64 + 1) {
      const Transform placement = to_frame * scene_.expansion.to_world(solids[i]);
      in_world += scene_.world_bounds(solids[i]).padded(margin_).area();
      in_frame += scene_.body(solids[i])
                      .bounds()
                      .transformed(placement)
                      .padded(rotated_margin_factor * margin_)
                      .area();
    }
    return in_frame < 0.25 * in_world ? std::optional(to_frame.rotation) : std::nullopt;
  }

  /// Links a volume to its boundary, and returns the leaves of the binary BVH over its contents.
  std::vector<BvhLink> list_contents(std::uint32_t index) {
    const Nesting::VolumeInfo& volume = scene_.nesting.volumes[index];
    Volume& record = tables_.volumes[index];
    std::vector<BvhLink> links;
    std::vector<Bounds> boxes;
    Bounds all;
    const std::optional<Rotation<double>>& rotation = cache_.volumes[index].rotation =
        rotation_for(volume.contents);
    record.boundary = BvhLink::to(LinkTarget::nothing);
    for (const Set& set : sets_of(volume)) {
      const bool is_boundary = std::binary_search(set.begin(), set.end(), volume.solid);
      BottomLevelBvh& shared = bottom_level_of(set);
      const BvhLink link =
          add_leaf(LinkTarget::instance, tables_.instances,
                   instance_of(set, shared, is_boundary ? volume.solid - set[0] : none));
      if (is_boundary) {
        record.boundary = link;
      } else {
        const Transform& to_world = scene_.expansion.to_world(set[0]);
        const Transform placement = rotation ? Transform{*rotation, {}} * to_world : to_world;
        std::vector<Bounds> own{placed_bounds(set, shared, placement)};
        all.add(rotation ? placed_bounds(set, shared, to_world) : own[0]);
        if (volume.contents.size() >= least_crowd)
          own = sliced_bounds(scene_, scene_.body(set[0]), placement, own[0], margin_);
        boxes.insert(boxes.end(), own.begin(), own.end());
        links.resize(boxes.size(), link);
      }
    }
    build_or_refit(boxes, cache_.volumes[index]);
    if (!boxes.empty()) {
      all = all.padded(4 * margin_);
      record.contents_centre = cast<float>(all.centre());
      record.contents_half = cast<float>(0.5 * all.size());
    }
    return links;
  }

  void build_or_refit(const std::vector<Bounds>& boxes, BvhCache::Contents& contents) const {
    if (contents.bvh.leaves() == boxes.size()) {
      contents.bvh = builder_.refit(contents.bvh, boxes);
      if (contents.bvh.cost() <= max_cost_growth * contents.first_cost) return;
    }
    contents.bvh = builder_.build(boxes);
    contents.first_cost = contents.bvh.cost();
  }

  Bounds placed_bounds(const Set& set, BottomLevelBvh& shared, const Transform& placement) const {
    if (const std::optional<Primitive>& primitive = scene_.body(set[0]).primitive()) {
      return primitive->placed_bounds(placement);
    }
    return shared.hull.placed(placement, [&](const Vec3d& direction) {
      double most = -Bounds::huge;
      for (const std::uint32_t placed : set)
        most = support_of(scene_.body(placed), direction, most);
      return most;
    });
  }

  BottomLevelBvh& bottom_level_of(const Set& set) {
    std::vector<BvhMember> members;
    members.reserve(set.size());
    for (const std::uint32_t placed : set) {
      members.push_back({scene_.solid(placed).shape, placed - set[0],
                         scene_.nesting.solids[placed].volume == none});
    }
    return cache_.shared.get(scene_, builder_, members);
  }

  Instance instance_of(const Set& set, const BottomLevelBvh& shared, std::uint32_t own) const {
    const Transform& to_world = scene_.expansion.to_world(set[0]);
    const Rotation<double> axes = inverse(to_world.rotation);
    const Sides& sides = tables_.sides[set[0] + (own != none ? own : 0)];
    const std::uint32_t surface =
        own != none && scene_.detector.tree ? sides.exit_surface : sides.surface;
    return {to_world.to_outer(shared.bounds.centre()),
            shared.padded_radius,
            shared.padded_inscribed_radius,
            cast<float>(axes.x),
            cast<float>(axes.y),
            own,
            scene_.expansion.solids[set[0]].frame,
            surface != none,
            set[0],
            *shared.root,
            shared.entry_grid};
  }

  SceneData& scene_;
  GeometryTables& tables_;
  const BvhBuilder& builder_;
  BvhCache& cache_;
  double margin_;
  std::vector<std::uint32_t> listings_;  ///< by placed solid: in how many volumes
};

}  // namespace

void build_bvhs(SceneData& scene, const BvhBuilder& builder) {
  if (!scene.bvh_cache) scene.bvh_cache = std::make_shared<BvhCache>();
  TopLevelBuilder(scene, builder).run();
}

}  // namespace aktis
