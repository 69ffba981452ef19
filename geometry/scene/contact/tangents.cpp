#include "geometry/scene/contact/tangents.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// Fewer solids than this in a volume can each have their own cuts.
constexpr std::uint32_t least_tangents = 16;

}  // namespace

TangentFinder::Meeting TangentFinder::of_solid(std::uint32_t placed, const Plane& plane) const {
  const Body& body = scene_.body(placed);
  const Sides& sides = scene_.tables.sides[placed];
  if (!body.primitive()) return Meeting::other;
  const Transform& to_world = scene_.expansion.to_world(placed);
  const double bump = scene_.tables.bump_distance;
  const Interval range = along(Patch{*body.primitive(), to_world}, plane.normal);
  if (!range.holds(plane.height, sides.tolerance + edge_zone_)) return Meeting::none;

  const double depth = std::min(plane.height - range.lower, range.upper - plane.height);
  // Its normal must hardly turn within the depth at which a photon starts again.
  const bool is_thick = range.upper - range.lower > 0x1p18 * bump;
  if (depth > bump / 16 || !is_thick || (sides.bits & (Sides::overlaps | Sides::protrudes)) != 0) {
    return Meeting::other;
  }
  if (!body.is_wires() && scene_.nesting.volumes[sides.mother].contents.size() < least_tangents)
    return Meeting::other;
  const Vec3d normal = unrotate(to_world.rotation, plane.normal);
  const auto is_level = [&](const SolidFace& face) {
    return !face.is_curved() && std::abs(dot(face.normal_near(face.point), normal)) > 0.5;
  };
  const bool is_round = body.is_wires()
                            ? std::abs(normal.z) > 0.5
                            : body.is_curved_primitive() &&
                                  std::none_of(body.faces().begin(), body.faces().end(), is_level);
  return is_round ? Meeting::tangent : Meeting::other;
}

TangentFinder::Meeting TangentFinder::of_descendants(std::uint32_t placed, const Plane& plane,
                                                     std::int64_t& budget) {
  if (solids_.daughter_count(placed) < least_tangents) return Meeting::other;
  const Transform& to_world = scene_.expansion.to_world(placed);
  const Vec3d normal = 0x1p47 * unrotate(to_world.rotation, plane.normal);
  const double height = plane.height - dot(plane.normal, to_world.position);
  const auto [entry, is_new] = known_.try_emplace(
      {static_cast<double>(solids_.original_of(placed)), std::rint(normal.x), std::rint(normal.y),
       std::rint(normal.z), std::rint(128 * height / scene_.tables.bump_distance)},
      Meeting::none);
  Meeting& closest = entry->second;
  if (!is_new) return closest;
  solids_.search(
      [&](const Bounds& box) {
        return closest != Meeting::other &&
               std::abs(dot(plane.normal, box.centre()) - plane.height) <=
                   0.5 * dot(absolute(plane.normal), box.size());
      },
      [&](std::uint32_t other) {
        --budget;
        closest = std::max(closest, of_solid(other, plane));
        return true;
      },
      placed);
  return closest;
}

bool TangentFinder::any_near(const Vec3d& point, const Vec3d& normal) const {
  bool found = false;
  solids_.search(
      [&](const Bounds& box) {
        return !found && box.overlaps({point, point});
      },
      [&](std::uint32_t placed) {
        const Body& body = scene_.body(placed);
        const double reach =
            2 * scene_.tables.sides[placed].tolerance + 32 * scene_.tables.bump_distance;
        const Vec3d local = scene_.expansion.to_world(placed).to_local(point);
        found = body.primitive() && body.primitive()->depth(local) > -reach &&
                of_solid(placed, {normal, dot(normal, point)}) == Meeting::tangent;
        return !found;
      });
  return found;
}

}  // namespace aktis
