#include "geometry/scene/locate.hpp"

#include <map>

#include "geometry/navigation/contact.hpp"

namespace aktis {
namespace {

bool parts_media(const Sides& sides) {
  return sides.volume == none && sides.inside != sides.outside;
}

bool has_parting_sheets(const SceneData& scene, std::uint32_t volume) {
  const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
  return std::any_of(contents.begin(), contents.end(),
                     [&](std::uint32_t placed) { return parts_media(scene.tables.sides[placed]); });
}

/// Rays that first meet an open sheet between two media vote for the one on their side.
class Poll {
 public:
  Poll(const SceneData& scene, std::uint32_t volume)
      : geometry_(scene.host_view()), volume_(volume) {}

  void ask(const Ray& ray) {
    Crossings no_crossings;
    const Face face = next_face(geometry_, volume_, ray, 0, 1e30, &no_crossings);
    if (face.found() && parts_media(geometry_.sides[face.solid])) {
      ++votes_[medium_before(geometry_.sides[face.solid], face.entering)];
    } else {
      saw_beyond_sheets_ =
          saw_beyond_sheets_ || !face.found() || face.solid == geometry_.volumes[volume_].solid;
    }
  }

  std::uint32_t medium() const {
    if (votes_.empty()) return geometry_.volumes[volume_].medium;
    return std::max_element(votes_.begin(), votes_.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
  }

  bool unanimous() const {
    return votes_.size() <= 1 &&
           (!saw_beyond_sheets_ || medium() == geometry_.volumes[volume_].medium);
  }

 private:
  GeometryView geometry_;
  std::uint32_t volume_;
  std::map<std::uint32_t, int> votes_;
  bool saw_beyond_sheets_ = false;
};

/// Comes in from outside the world along `direction`, crossing every face on the way.
Location walk_to(const SceneData& scene, const Vec3d& point, const Vec3f& direction) {
  const GeometryView geometry = scene.host_view();
  const Vec3d along = cast<double>(direction);
  double remaining = Bounds::huge;
  for (int axis = 0; axis < 3; ++axis) {
    const double wall = along[axis] > 0 ? scene.world.lower[axis] : scene.world.upper[axis];
    if (along[axis] != 0) remaining = std::min(remaining, (point[axis] - wall) / along[axis]);
  }
  Location location{point};
  for (;;) {
    const Ray ray{fma(-remaining, along, location.position), direction};
    const Passage passage =
        find_passage(geometry, ray, location.volume, 0, Face::farthest_behind(geometry.standoff),
                     remaining + scene.least_tolerance);
    location.position = location.position + cast<double>(passage.shift);
    if (passage.kind == Passage::Kind::open) return location;
    location.volume = passage.volume;
    remaining -= passage.after;
    if (remaining < scene.least_tolerance) location.on_solid = passage.solid;
    if (remaining <= 0) {
      location.position = fma(-remaining, along, location.position);
      return location;
    }
  }
}

}  // namespace

Vec3f spread_direction(int i, int count) {
  const double z = 1 - (2 * i + 1.0) / count;
  const double r = std::sqrt(1 - z * z);
  const auto [sin, cos] = sincos_degrees(137.50776405 * i);
  return cast<float>(rotation_about({3, 1, 2}, 50) * Vec3d{r * cos, r * sin, z});
}

Location locate(const SceneData& scene, const Vec3d& point, const std::optional<Vec3d>& heading) {
  constexpr int rays = 64;
  Location location =
      walk_to(scene, point, heading ? cast<float>(*heading) : spread_direction(0, 3));
  Poll poll(scene, location.volume);
  if (has_parting_sheets(scene, location.volume)) {
    if (heading) poll.ask({location.position, cast<float>(*heading)});
    for (int i = 0; i < rays; ++i) poll.ask({location.position, spread_direction(i, rays)});
  }
  location.medium = poll.medium();
  location.unanimous = poll.unanimous();
  return location;
}

void look_around_solids(SceneData& scene) {
  constexpr int rays = 16;
  for (std::uint32_t volume = 0; volume < scene.nesting.volumes.size(); ++volume) {
    if (!has_parting_sheets(scene, volume)) continue;
    for (const std::uint32_t placed : scene.nesting.volumes[volume].contents) {
      Sides& sides = scene.tables.sides[placed];
      if (scene.solid(placed).outside || sides.mother != volume) continue;
      // From just inside the solid, whose own exits the mother does not see.
      const Body& body = scene.body(placed);
      const SurfacePoint on = body.point_on(body.facets().pieces().front());
      const Vec3d start = scene.expansion.to_world(placed).to_outer(
          fma(-4 * (sides.tolerance + scene.least_tolerance), on.normal, on.position));
      Poll poll(scene, volume);
      for (int i = 0; i < rays; ++i) poll.ask({start, spread_direction(i, rays)});
      sides.outside = poll.medium();
    }
  }
}

}  // namespace aktis
