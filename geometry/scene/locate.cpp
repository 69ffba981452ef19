#include "geometry/scene/locate.hpp"

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "geometry/navigation/boundary/robust_path.hpp"

namespace aktis {
namespace {

/// True for an open sheet between two media, unless it lies wholly in a solid within the volume.
bool parts_media(const Sides& sides, std::uint32_t volume) {
  return sides.volume == none && sides.inside != sides.outside && sides.mother <= volume;
}

bool has_parting_sheets(const SceneData& scene, std::uint32_t volume) {
  const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
  return std::any_of(contents.begin(), contents.end(), [&](std::uint32_t placed) {
    return parts_media(scene.tables.sides[placed], volume);
  });
}

/// Rays that first meet an open sheet between two media vote for the one on their side.
class Poll {
 public:
  Poll(const SceneData& scene, std::uint32_t volume)
      : geometry_(scene.host_view()), volume_(volume) {}

  void ask(const Ray& ray) {
    const Volume& record = geometry_.volumes[volume_];
    const FaceHit face = nearest_face(
        geometry_, record.contents, record.boundary, ray, 0, 1e30,
        [&](const FaceHit& candidate, const Instance& instance) {
          return candidate.two_sided ? parts_media(geometry_.sides[candidate.solid], volume_)
                                     : candidate.visible_from(instance);
        });
    if (!face.found() || face.solid == record.solid) {
      saw_beyond_sheets_ = true;
    } else if (face.two_sided) {
      ++votes_[medium_before(geometry_.sides[face.solid], face.entering)];
    } else {
      blockers_.push_back(face.solid);
    }
  }

  /// Every ray met a closed solid, so the point shares the medium around those.
  bool hemmed_in() const { return votes_.empty() && !saw_beyond_sheets_; }
  const std::vector<std::uint32_t>& blockers() const { return blockers_; }

  std::uint32_t medium() const {
    if (hemmed_in() && !blockers_.empty()) return geometry_.sides[blockers_.front()].outside;
    if (votes_.empty()) return geometry_.volumes[volume_].medium;
    return std::max_element(votes_.begin(), votes_.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
  }

  bool unambiguous() const {
    return votes_.size() <= 1 &&
           (!saw_beyond_sheets_ || medium() == geometry_.volumes[volume_].medium);
  }

 private:
  GeometryView geometry_;
  std::uint32_t volume_;
  std::map<std::uint32_t, int> votes_;
  std::vector<std::uint32_t> blockers_;
  bool saw_beyond_sheets_ = false;
};

/// From just inside the solid, whose own exits the mother does not see.
Poll poll_around(const SceneData& scene, std::uint32_t placed) {
  constexpr int rays = 16;
  const Body& body = scene.body(placed);
  const Sides& sides = scene.tables.sides[placed];
  const SurfacePoint on = body.point_on(body.facets().components().front());
  const Vec3d start = scene.expansion.to_world(placed).to_outer(
      fma(-4 * (sides.tolerance + scene.least_tolerance), on.normal, on.position));
  Poll poll(scene, sides.mother);
  for (int i = 0; i < rays; ++i) poll.ask({start, fibonacci_direction(i, rays)});
  return poll;
}

/// Solids that see only other solids take the medium around the first of those that is known.
void look_around_daughters(SceneData& scene, std::uint32_t volume) {
  std::vector<Sides>& sides = scene.tables.sides;
  std::vector<std::uint32_t> known;
  std::unordered_set<std::uint32_t> unknown;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> seen_by;
  for (const std::uint32_t placed : scene.nesting.volumes[volume].contents) {
    if (!scene.solid(placed).outside && sides[placed].mother == volume) {
      const Poll poll = poll_around(scene, placed);
      if (poll.hemmed_in()) {
        unknown.insert(placed);
        for (const std::uint32_t blocker : poll.blockers()) seen_by[blocker].push_back(placed);
        continue;
      }
      sides[placed].outside = poll.medium();
    }
    known.push_back(placed);
  }
  for (std::size_t next = 0; next < known.size() && !unknown.empty(); ++next) {
    for (const std::uint32_t placed : seen_by[known[next]]) {
      if (unknown.erase(placed) == 0) continue;
      sides[placed].outside = sides[known[next]].outside;
      known.push_back(placed);
    }
  }
}

/// Comes in from outside the world along `direction`, crossing every face on the way.
PointLocation walk_to(const SceneData& scene, const Vec3d& point, const Vec3f& direction) {
  const GeometryView geometry = scene.host_view();
  const Vec3d along = cast<double>(direction);
  double remaining = Bounds::huge;
  for (int axis = 0; axis < 3; ++axis) {
    const double wall = along[axis] > 0 ? scene.world.lower[axis] : scene.world.upper[axis];
    if (along[axis] != 0) remaining = std::min(remaining, (point[axis] - wall) / along[axis]);
  }
  PointLocation location{point};
  for (;;) {
    const Ray ray{fma(-remaining, along, location.position), direction};
    // A face that the ray grazes counts from where a photon would be put down before it.
    const double reach = remaining + scene.least_tolerance;
    const BoundaryCrossing crossing = find_crossing_robustly(
        geometry, ray, location.volume, 0, FaceHit::farthest_behind(geometry.bump_distance),
        reach + 0x1p20 * geometry.bump_distance);
    location.position = location.position + cast<double>(crossing.shift);
    if (crossing.kind == BoundaryCrossing::Kind::none || crossing.before > reach) return location;
    if (crossing.after == 0) return location;  // too many faces in one place to get past
    location.volume = crossing.volume;
    remaining -= crossing.after;
    if (remaining < scene.least_tolerance) location.on_solid = crossing.solid;
    if (remaining <= 0) {
      location.position = fma(-remaining, along, location.position);
      return location;
    }
  }
}

/// Where volumes of a given tree overlap, a walk's answer depends on its way there.
void locate_from_above(const SceneData& scene, PointLocation& location) {
  constexpr int rays = 8;
  for (int i = 0; i < rays; ++i) {
    bool doubtful = false;
    const std::uint32_t volume =
        volume_at(scene.host_view(), {location.position, fibonacci_direction(i, rays)}, doubtful);
    if (doubtful) continue;
    location.volume = volume;
    return;
  }
}

}  // namespace

Vec3f fibonacci_direction(int i, int count) {
  const double z = 1 - (2 * i + 1.0) / count;
  const double r = std::sqrt(1 - z * z);
  const auto [sin, cos] = sincos_degrees(137.50776405 * i);
  return cast<float>(rotation_about({3, 1, 2}, 50) * Vec3d{r * cos, r * sin, z});
}

PointLocation locate(const SceneData& scene, const Vec3d& point,
                     const std::optional<Vec3d>& heading) {
  constexpr int rays = 64;
  PointLocation location =
      walk_to(scene, point, heading ? cast<float>(*heading) : fibonacci_direction(0, 3));
  if (scene.detector.tree && location.on_solid == none) locate_from_above(scene, location);
  Poll poll(scene, location.volume);
  if (has_parting_sheets(scene, location.volume)) {
    if (heading) poll.ask({location.position, cast<float>(*heading)});
    for (int i = 0; i < rays; ++i) poll.ask({location.position, fibonacci_direction(i, rays)});
  }
  location.medium = poll.medium();
  location.unambiguous = poll.unambiguous();
  return location;
}

void infer_outside_media(SceneData& scene) {
  for (std::uint32_t volume = 0; volume < scene.nesting.volumes.size(); ++volume) {
    if (has_parting_sheets(scene, volume)) look_around_daughters(scene, volume);
  }
}

}  // namespace aktis
