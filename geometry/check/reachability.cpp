// Floods the graph whose nodes are volumes and whose links are faces, with sets of wavelengths.
#include <deque>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/navigation/boundary/robust_path.hpp"

namespace aktis::check {
namespace {

/// A link to the volume `to`, through `surface`. A detection there is credited to `solid`.
struct GraphEdge {
  std::uint32_t to, solid, surface;
};

class VolumeGraph {
 public:
  explicit VolumeGraph(const SceneData& scene)
      : scene_(scene), edges_(scene.nesting.volumes.size()) {
    if (scene.detector.tree) {
      join_explicit();
      return;
    }
    for (std::uint32_t volume = 0; volume < edges_.size(); ++volume) {
      for (const std::uint32_t placed : scene.nesting.volumes[volume].contents) {
        join(volume, is_sheet(placed) ? volume : sides(placed).volume, placed);
      }
    }
    for (const Overlap& overlap : scene.nesting.overlaps) {
      join(sides(overlap.smaller).volume, sides(overlap.larger).volume, overlap.smaller);
    }
    join_contacts();
  }

  const std::vector<GraphEdge>& edges(std::uint32_t volume) const { return edges_[volume]; }

 private:
  const Sides& sides(std::uint32_t placed) const { return scene_.tables.sides[placed]; }
  bool is_sheet(std::uint32_t placed) const { return sides(placed).volume == none; }

  void join(std::uint32_t a, std::uint32_t b, std::uint32_t solid) {
    if (a == none || b == none) return;
    edges_[a].push_back({b, solid, sides(solid).surface});
    if (a != b) edges_[b].push_back({a, solid, sides(solid).surface});
  }

  void join_explicit() {
    const GeometryView geometry = scene_.host_view();
    edges_[world_volume].push_back({sides(0).volume, 0, none});
    for (std::uint32_t from = 0; from < scene_.tables.sides.size(); ++from) {
      for (const std::uint32_t to : adjacent_solids(scene_, from)) {
        edges_[sides(from).volume].push_back(
            {sides(to).volume, to, interface_between(geometry, from, to).surface});
      }
    }
  }

  bool lies_in(std::uint32_t inner, std::uint32_t outer) const {
    std::uint32_t volume = sides(inner).mother;
    while (volume != world_volume && volume != sides(outer).volume) {
      volume = sides(scene_.nesting.volumes[volume].solid).mother;
    }
    return volume != world_volume;
  }

  /// Adds the links that `a` has if one of its faces coincides with one of `b`. `winner` is the
  /// solid whose surface applies there.
  void join_touching(std::uint32_t a, std::uint32_t b, std::uint32_t winner) {
    if (is_sheet(b)) return;
    if (is_sheet(a)) return join(sides(b).volume, sides(b).mother, winner);
    if (lies_in(b, a)) return;
    join(sides(a).volume, lies_in(a, b) ? sides(b).mother : sides(b).volume, winner);
  }

  /// Any two solids that each touch something, and whose boxes meet, may touch each other.
  void join_contacts() {
    std::vector<std::uint32_t> touching;
    std::vector<Bounds> boxes;
    for (std::uint32_t placed = 0; placed < scene_.tables.sides.size(); ++placed) {
      if (sides(placed).tolerance == 0) continue;
      touching.push_back(placed);
      boxes.push_back(scene_.world_bounds(placed).padded(sides(placed).tolerance));
    }
    const GeometryView geometry = scene_.host_view();
    const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
    for (std::size_t i = 0; i < touching.size(); ++i) {
      bvh.for_overlapping(boxes[i], [&](std::uint32_t j) {
        const std::uint32_t a = touching[i];
        const std::uint32_t b = touching[j];
        if (a != b) join_touching(a, b, outranks(geometry, b, a) ? b : a);
      });
    }
  }

  const SceneData& scene_;
  std::vector<std::vector<GraphEdge>> edges_;
};

class WavelengthFlood {
 public:
  explicit WavelengthFlood(const CheckContext& context)
      : context_(context),
        scene_(context.scene),
        graph_(scene_),
        tracer_(scene_),
        reach_{std::vector<WavelengthSet>(scene_.nesting.volumes.size()),
               std::vector<WavelengthSet>(scene_.expansion.solids.size())} {}

  Reachability run() && {
    for (const LocatedSource& located : context_.point_sources) {
      add_light(located.location.volume, context_.grid.of(*located.source));
    }
    for (; !pending_.empty(); pending_.pop_front()) spread(pending_.front());
    return std::move(reach_);
  }

 private:
  /// Sheets bring their own media into a volume.
  std::set<std::uint32_t> media_in(std::uint32_t volume) const {
    std::set<std::uint32_t> media{scene_.tables.volumes[volume].medium};
    for (const std::uint32_t placed : scene_.nesting.volumes[volume].contents) {
      const Sides& sides = scene_.tables.sides[placed];
      if (sides.volume == none) media.insert({sides.inside, sides.outside});
    }
    return media;
  }

  void add_light(std::uint32_t volume, const WavelengthSet& light) {
    WavelengthSet& present = reach_.in_volume[volume];
    if ((light & ~present).none()) return;
    present |= light;
    const std::set<std::uint32_t> media = media_in(volume);
    for (WavelengthSet before; before != present;) {
      before = present;
      for (const std::uint32_t medium : media) present = context_.grid.shifted(medium, present);
    }
    pending_.push_back(volume);
  }

  void spread(std::uint32_t volume) {
    const WavelengthSet light = reach_.in_volume[volume];
    if (!context_.material(scene_.tables.volumes[volume].medium).has_index) return;
    double least_loss = HUGE_VAL;
    for (const std::uint32_t medium : media_in(volume)) {
      least_loss = std::min(least_loss, context_.grid.least_loss(medium, light));
    }
    for (const GraphEdge& edge : graph_.edges(volume)) {
      const Sides& sides = scene_.tables.sides[edge.solid];
      WavelengthSet passing = light;
      if (edge.surface != none) {
        const WavelengthSet shifted = context_.grid.reemitted(edge.surface, light);
        passing = (light & context_.grid.transmitted(edge.surface)) | shifted;
        add_light(volume, shifted);
      }
      const bool adds_light =
          (passing & ~reach_.in_volume[edge.to]).any() ||
          (sides.channel != none && (light & ~reach_.on_solid[edge.solid]).any());
      if (!adds_light || is_buried(edge.solid, volume, least_loss)) continue;
      reach_.on_solid[edge.solid] |= light;
      add_light(edge.to, passing);
    }
  }

  /// Whether `volume` absorbs the light on every path to `solid`. Rays only sample its thickness,
  /// so that must be five times opaque_depth.
  bool is_buried(std::uint32_t solid, std::uint32_t volume, double loss) {
    const double enough = 5 * opaque_depth / loss;
    const Volume& record = scene_.tables.volumes[volume];
    if (enough < scene_.least_tolerance) return true;
    // In an explicit hierarchy, a crossing names the solid entered, not the one that owns the face.
    if (enough > norm(record.upper - record.lower) || scene_.detector.tree) return false;
    for (const LocatedSource& located : context_.point_sources) {
      const Vec3d local = scene_.expansion.to_world(solid).to_local(located.location.position);
      if (located.location.volume == volume &&
          scene_.body(solid).distance(local, enough) < enough) {
        return false;
      }
    }
    bool seen = false;
    bool thin = false;
    const std::uint64_t lines = tracer_.segments() < 200'000 ? 512 : 16;
    for (std::uint64_t i = 0; i < lines && !thin; ++i) {
      const Vec3d point = tracer_.point_on(solid, i);
      tracer_.cross_world(point, tracer_.random_direction(), [&](const TracedSegment& segment) {
        const std::uint32_t from = segment.start.solid;
        const std::uint32_t to = segment.crossing.solid;
        if (segment.start.volume != volume || (from == solid) == (to == solid)) return;
        seen = true;
        thin = thin || (from != none && to != none && segment.length < enough);
      });
    }
    return seen && !thin;
  }

  const CheckContext& context_;
  const SceneData& scene_;
  VolumeGraph graph_;
  RayTracer tracer_;
  Reachability reach_;
  std::deque<std::uint32_t> pending_;
};

}  // namespace

Reachability find_reachability(const CheckContext& context) {
  if (!context.point_sources.empty() && !context.has_other_sources)
    return WavelengthFlood(context).run();
  return {std::vector(context.scene.nesting.volumes.size(), ~WavelengthSet()),
          std::vector(context.scene.expansion.solids.size(), ~WavelengthSet())};
}

}  // namespace aktis::check
