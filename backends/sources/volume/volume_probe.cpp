#include "backends/sources/volume/volume_probe.hpp"

#include <algorithm>

#include "geometry/scene/locate.hpp"

namespace aktis {

VolumeProbe::VolumeProbe(const SceneData& scene, const VolumeCopy& copy,
                         const std::vector<LimitingVolume>& limits, std::uint32_t medium)
    : scene_(&scene), copy_(copy), limits_(limits.data()), medium_(medium) {
  const Nesting::VolumeInfo& volume = scene.nesting.volumes[copy.volume];
  if (volume.solid != none) ++exclusions_far_away_;
  for (std::uint32_t i = 0; i < copy.limits; ++i) {
    if (limits[copy.first_limit + i].is_ancestor) ++exclusions_far_away_;
  }
  has_sheets_ = std::any_of(volume.contents.begin(), volume.contents.end(), [&](auto placed) {
    return divides_media(scene.tables.sides[placed], copy.volume);
  });
}

std::optional<PointState> VolumeProbe::state_at(const Vec3d& point) {
  constexpr int rays = 4;
  const Vec3d start = scene_->expansion.frames[copy_.frame].to_outer(point);
  for (int i = 0; i < rays; ++i) {
    const Uniforms u = draw();
    const Ray ray{start, isotropic(u.a, u.b, u.c).direction};
    PointState change;
    if (!count_crossings(scene_->host_view(), copy_, limits_, ray, 1e20, change)) continue;
    PointState state{exclusions_far_away_ - change.exclusions, -change.daughters,
                     scene_->tables.volumes[copy_.volume].medium};
    if (has_sheets_) state.medium = medium_at(start, state.in_volume());
    return state;
  }
  return {};
}

// Rays go at random and then to the known points. Each that meets a sheet votes, and one medium
// must lead by two, since a ray may slip through a crack between sheets. For a point in the volume,
// a ray that leaves it does not count, as it may pass a sheet's rim.
std::uint32_t VolumeProbe::medium_at(const Vec3d& point, bool in_volume) {
  constexpr std::size_t random_rays = 10, remembered = 4;
  const GeometryView geometry = scene_->host_view();
  const Volume& record = geometry.volumes[copy_.volume];
  const auto counts = [&](const FaceHit& face, const Instance& /*instance*/) {
    return face.two_sided ? divides_media(geometry.sides[face.solid], copy_.volume) : in_volume;
  };
  std::uint32_t medium = none, in_sight = none;
  int lead = 0;
  for (std::size_t i = 0; i < random_rays + known_.size() && lead < 2; ++i) {
    const Uniforms u = draw();
    const bool aimed = i >= random_rays;
    const Vec3d offset = aimed ? known_[i - random_rays].position - point
                               : 1e20 * cast<double>(isotropic(u.a, u.b, u.c).direction);
    if (norm(offset) == 0) continue;
    const FaceHit face =
        nearest_face(geometry, record.contents, record.boundary,
                     {point, cast<float>(normalized(offset))}, 0, norm(offset), counts);
    if (aimed && !face.found()) in_sight = known_[i - random_rays].medium;
    if (!face.found() || !face.two_sided) continue;
    const std::uint32_t vote = medium_before(geometry.sides[face.solid], face.entering);
    if (lead == 0) medium = vote;
    lead += vote == medium ? 1 : -1;
  }
  if (lead == 0) medium = in_sight;
  if (!in_volume) return medium == none ? record.medium : medium;
  if (medium == none) medium = locate(*scene_, point, std::nullopt).medium;
  known_.insert(known_.begin(), {point, copy_.volume, medium});
  known_.resize(std::min(known_.size(), remembered));
  return medium;
}

Vec3d VolumeProbe::point_in(const ConvexCell& cell) {
  const Uniforms u = draw();
  const auto vertex = [&](float which) {
    return cell
        .vertices()[static_cast<std::size_t>(which * static_cast<double>(cell.vertices().size()))];
  };
  const Vec3d centre = cell.centre();
  return fma(0.6 * u.c, vertex(u.a) - centre, fma(0.3 * u.d, vertex(u.b) - centre, centre));
}

std::optional<PointState> VolumeProbe::state_in(const ConvexCell& cell) {
  constexpr int tries = 4;
  std::optional<PointState> state;
  for (int i = 0; i < tries && !state; ++i) state = state_at(point_in(cell));
  return state;
}

VolumeProbe::Point VolumeProbe::anchor_for(const ConvexCell& cell) {
  const auto rank = [&](const PointState& state) {
    return in_region(state) ? 2 : state.in_volume() ? 1 : 0;
  };
  const int tries = has_sheets_ ? 12 : 3;
  std::optional<Point> best;
  double reach = 0;
  for (int i = 0; i < tries || !best; ++i) {
    Vec3d point = point_in(cell);
    if (i >= tries) {
      const Uniforms u = draw();
      reach =
          reach == 0 ? norm(cell.diameter()) / 8 : std::min(1.5 * reach, scene_->world.diagonal());
      point = fma(reach, cast<double>(isotropic(u.a, u.b, u.c).direction), point);
    }
    const std::optional<PointState> state = state_at(point);
    if (!state || state->daughters != 0) continue;
    if (!best || rank(*state) > rank(best->state)) best = Point{point, *state};
    if (state->in_volume()) break;
  }
  return *best;
}

}  // namespace aktis
