// Floods the graph whose nodes are volumes and whose links are faces, with sets of wavelengths.
#include <deque>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/scene/nesting/explicit_interfaces.hpp"

namespace aktis::check {
namespace {

/// A way from one volume to another, through a surface that detects for `solid`.
struct Way {
  std::uint32_t to, solid, surface;
};

class Graph {
 public:
  explicit Graph(const SceneData& scene) : scene_(scene), ways_(scene.nesting.volumes.size()) {
    if (scene.detector.tree) {
      join_given();
      return;
    }
    for (std::uint32_t volume = 0; volume < ways_.size(); ++volume) {
      for (const std::uint32_t placed : scene.nesting.volumes[volume].contents) {
        join(volume, is_sheet(placed) ? volume : sides(placed).volume, placed);
      }
    }
    for (const Overlap& overlap : scene.nesting.overlaps) {
      join(sides(overlap.smaller).volume, sides(overlap.larger).volume, overlap.smaller);
    }
    join_contacts();
  }

  const std::vector<Way>& ways(std::uint32_t volume) const { return ways_[volume]; }

 private:
  const Sides& sides(std::uint32_t placed) const { return scene_.tables.sides[placed]; }
  bool is_sheet(std::uint32_t placed) const { return sides(placed).volume == none; }

  void join(std::uint32_t a, std::uint32_t b, std::uint32_t solid) {
    if (a == none || b == none) return;
    ways_[a].push_back({b, solid, sides(solid).surface});
    if (a != b) ways_[b].push_back({a, solid, sides(solid).surface});
  }

  void join_given() {
    const GeometryView geometry = scene_.host_view();
    ways_[world_volume].push_back({sides(0).volume, 0, none});
    for (std::uint32_t from = 0; from < scene_.tables.sides.size(); ++from) {
      for (const std::uint32_t to : adjacent_solids(scene_, from)) {
        ways_[sides(from).volume].push_back(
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

  /// The ways that there are if a face of `a` coincides with one of `b`, seen from `a`.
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
      const Bounds box = scene_.world_bounds(placed).padded(sides(placed).tolerance);
      touching.push_back(placed);
      boxes.push_back({box.lower, box.upper});
    }
    if (touching.empty()) return;
    const GeometryView geometry = scene_.host_view();
    const BinaryBvh tree(boxes, BinaryBvh::SplitMethod::median);
    for (std::size_t i = 0; i < touching.size(); ++i) {
      const Bounds own{boxes[i].lower, boxes[i].upper};
      tree.search(
          [&](const Bounds& box) {
            return own.overlaps({box.lower, box.upper});
          },
          [&](std::uint32_t j) {
            const std::uint32_t a = touching[i];
            const std::uint32_t b = touching[j];
            if (a != b) join_touching(a, b, outranks(geometry, b, a) ? b : a);
          });
    }
  }

  const SceneData& scene_;
  std::vector<std::vector<Way>> ways_;
};

class Flood {
 public:
  explicit Flood(const Subject& subject)
      : subject_(subject),
        scene_(subject.scene),
        graph_(scene_),
        tracer_(scene_),
        reach_{std::vector<Colours>(scene_.nesting.volumes.size()),
               std::vector<Colours>(scene_.expansion.solids.size())} {}

  Reach run() && {
    for (const Emitter& emitter : subject_.emitters) {
      light(emitter.location.volume, subject_.palette.of(*emitter.source));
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

  void light(std::uint32_t volume, const Colours& colours) {
    Colours& present = reach_.in_volume[volume];
    if ((colours & ~present).none()) return;
    present |= colours;
    const std::set<std::uint32_t> media = media_in(volume);
    for (Colours before; before != present;) {
      before = present;
      for (const std::uint32_t medium : media) present = subject_.palette.shifted(medium, present);
    }
    pending_.push_back(volume);
  }

  void spread(std::uint32_t volume) {
    const Colours colours = reach_.in_volume[volume];
    if (!subject_.material(scene_.tables.volumes[volume].medium).has_index) return;
    double least_loss = HUGE_VAL;
    for (const std::uint32_t medium : media_in(volume)) {
      least_loss = std::min(least_loss, subject_.palette.least_loss(medium, colours));
    }
    for (const Way& way : graph_.ways(volume)) {
      const Sides& sides = scene_.tables.sides[way.solid];
      Colours passing = colours;
      if (way.surface != none) {
        const Colours shifted = subject_.palette.reemitted(way.surface, colours);
        passing = (colours & subject_.palette.transmitted(way.surface)) | shifted;
        light(volume, shifted);
      }
      const bool is_news = (passing & ~reach_.in_volume[way.to]).any() ||
                           (sides.channel != none && (colours & ~reach_.on_solid[way.solid]).any());
      if (!is_news || is_buried(way.solid, volume, least_loss)) continue;
      reach_.on_solid[way.solid] |= colours;
      light(way.to, passing);
    }
  }

  /// Whether light dies in `volume` on every way to `solid`. Rays only sample the thickness, so it
  /// must be five times what is opaque.
  bool is_buried(std::uint32_t solid, std::uint32_t volume, double loss) {
    const double enough = 5 * opaque_depth / loss;
    const Volume& record = scene_.tables.volumes[volume];
    if (enough < scene_.least_tolerance) return true;
    // A given tree's passages name the solid entered, and not whose face that is.
    if (enough > norm(record.upper - record.lower) || scene_.detector.tree) return false;
    for (const Emitter& emitter : subject_.emitters) {
      const Vec3d local = scene_.expansion.to_world(solid).to_local(emitter.location.position);
      if (emitter.location.volume == volume &&
          scene_.body(solid).distance(local, enough) < enough) {
        return false;
      }
    }
    bool seen = false;
    bool thin = false;
    const std::uint64_t lines = tracer_.flights() < 200'000 ? 512 : 16;
    for (std::uint64_t i = 0; i < lines && !thin; ++i) {
      const Vec3d point = tracer_.point_on(solid, i);
      tracer_.cross_world(point, tracer_.any_direction(), [&](const Flight& flight) {
        const std::uint32_t from = flight.start.solid;
        const std::uint32_t to = flight.crossing.solid;
        if (flight.start.volume != volume || (from == solid) == (to == solid)) return;
        seen = true;
        thin = thin || (from != none && to != none && flight.length < enough);
      });
    }
    return seen && !thin;
  }

  const Subject& subject_;
  const SceneData& scene_;
  Graph graph_;
  Tracer tracer_;
  Reach reach_;
  std::deque<std::uint32_t> pending_;
};

}  // namespace

Reach find_reach(const Subject& subject) {
  if (!subject.emitters.empty() && !subject.has_other_light) return Flood(subject).run();
  return {std::vector(subject.scene.nesting.volumes.size(), ~Colours()),
          std::vector(subject.scene.expansion.solids.size(), ~Colours())};
}

}  // namespace aktis::check
