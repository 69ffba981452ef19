#include "geometry/scene/locate.hpp"

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "geometry/navigation/locate/location.hpp"
#include "geometry/scene/build_steps.hpp"

namespace aktis {
namespace {

bool has_dividing_sheets(const SceneData& scene, std::uint32_t volume) {
  const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
  return std::any_of(contents.begin(), contents.end(), [&](std::uint32_t placed) {
    return divides_media(scene.tables.sides[placed], volume);
  });
}

/// Finds the medium at a point among open sheets. Each ray that first meets a dividing sheet votes
/// for the medium on its side of that sheet.
class MediumVote {
 public:
  MediumVote(const SceneData& scene, std::uint32_t volume)
      : geometry_(scene.host_view()), volume_(volume) {}

  void cast_ray(const Ray& ray) {
    const Volume& record = geometry_.volumes[volume_];
    const FaceHit face = nearest_face(
        geometry_, record.contents, record.boundary, ray, 0, 1e30,
        [&](const FaceHit& candidate, const Instance& instance) {
          return candidate.two_sided ? divides_media(geometry_.sides[candidate.solid], volume_)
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

  /// Whether every ray met a closed solid. The point then has the medium around those solids.
  bool all_blocked() const { return votes_.empty() && !saw_beyond_sheets_; }
  const std::vector<std::uint32_t>& blockers() const { return blockers_; }

  std::uint32_t medium() const {
    if (all_blocked() && !blockers_.empty()) return geometry_.sides[blockers_.front()].outside;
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

/// Casts rays from just inside a solid. In its mother's volume, they do not hit its own exits.
MediumVote vote_around(const SceneData& scene, std::uint32_t placed) {
  constexpr int rays = 16;
  const Body& body = scene.body(placed);
  const Sides& sides = scene.tables.sides[placed];
  const SurfacePoint on = body.any_point();
  const Vec3d start = scene.expansion.to_world(placed).to_outer(
      fma(-4 * (sides.tolerance + scene.least_tolerance), on.normal, on.position));
  MediumVote vote(scene, sides.mother);
  for (int i = 0; i < rays; ++i) vote.cast_ray({start, fibonacci_direction(i, rays)});
  return vote;
}

/// A solid from which all rays meet other solids takes the medium around the first of those whose
/// medium becomes known.
void infer_outside_media_in(SceneData& scene, std::uint32_t volume) {
  std::vector<Sides>& sides = scene.tables.sides;
  std::vector<std::uint32_t> known;
  std::unordered_set<std::uint32_t> unknown;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> seen_by;
  for (const std::uint32_t placed : scene.nesting.volumes[volume].contents) {
    if (!scene.solid(placed).outside && sides[placed].mother == volume) {
      const MediumVote vote = vote_around(scene, placed);
      if (vote.all_blocked()) {
        unknown.insert(placed);
        for (const std::uint32_t blocker : vote.blockers()) seen_by[blocker].push_back(placed);
        continue;
      }
      sides[placed].outside = vote.medium();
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
PointLocation trace_to(const SceneData& scene, const Vec3d& point, const Vec3f& direction) {
  const GeometryView geometry = scene.host_view();
  const Vec3d along = cast<double>(direction);
  double remaining = scene.world.exit_distance(point, -along);
  PointLocation location{point};
  for (;;) {
    const Ray ray{fma(-remaining, along, location.position), direction};
    // A face that the ray grazes counts from where a photon would stop before it.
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

/// Where the volumes of an explicit hierarchy overlap, the result of trace_to depends on the
/// direction. A search from the world volume down does not.
void locate_top_down(const SceneData& scene, PointLocation& location) {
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
      trace_to(scene, point, heading ? cast<float>(*heading) : fibonacci_direction(0, 3));
  if (scene.detector.tree && location.on_solid == none) locate_top_down(scene, location);
  MediumVote vote(scene, location.volume);
  if (has_dividing_sheets(scene, location.volume)) {
    if (heading) vote.cast_ray({location.position, cast<float>(*heading)});
    for (int i = 0; i < rays; ++i) vote.cast_ray({location.position, fibonacci_direction(i, rays)});
  }
  location.medium = vote.medium();
  location.unambiguous = vote.unambiguous();
  return location;
}

void infer_outside_media(SceneData& scene) {
  for (std::uint32_t volume = 0; volume < scene.nesting.volumes.size(); ++volume) {
    if (has_dividing_sheets(scene, volume)) infer_outside_media_in(scene, volume);
  }
}

}  // namespace aktis
