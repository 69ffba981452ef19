// Finds the sheets that cross a closed solid's surface into a medium that they do not name. The
// part beyond the surface may be too thin for random lines to meet, so lines are aimed at it.
#include <algorithm>
#include <array>
#include <tuple>

#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/scene/contact/exact_contacts.hpp"
#include "geometry/scene/contact/relation.hpp"

namespace aktis::check {
namespace {

class SheetCrossingCheck {
 public:
  SheetCrossingCheck(const CheckContext& context, const Reachability& reach)
      : context_(context), scene_(context.scene), reach_(reach), tracer_(scene_) {}

  /// Copies that lie alike are examined once, and all get the position of the first.
  std::optional<MediumMismatch> check(std::uint32_t sheet, std::uint32_t solid) {
    const Transform to_solid =
        inverse(scene_.expansion.to_world(solid)) * scene_.expansion.to_world(sheet);
    const auto [entry, added] = known_.try_emplace(key_of(sheet, solid, to_solid));
    if (added) entry->second = examine(sheet, solid, to_solid);
    std::optional<MediumMismatch> mismatch = entry->second;
    if (mismatch) std::tie(mismatch->from, mismatch->to) = std::pair(solid, sheet);
    return mismatch;
  }

 private:
  /// The two items, and where the sheet's origin and axes lie in the solid's frame.
  using Key = std::tuple<const Item*, const Item*, std::array<double, 9>>;
  using Points = std::vector<Vec3d>;

  Key key_of(std::uint32_t sheet, std::uint32_t solid, const Transform& to_solid) const {
    const double size = scene_.body(sheet).bounds().extent();
    std::array<double, 9> place{};
    std::size_t next = 0;
    for (const Vec3d& point : {Vec3d{}, Vec3d{size, 0, 0}, Vec3d{0, size, 0}}) {
      for (int axis = 0; axis < 3; ++axis) {
        place[next++] = std::round(8 * to_solid.to_outer(point)[axis] / scene_.least_tolerance);
      }
    }
    return {context_.item(sheet), context_.item(solid), place};
  }

  /// A few points of the sheet inside the solid, and a few outside it; all in the world.
  std::array<Points, 2> points_on_each_side(std::uint32_t sheet, std::uint32_t solid,
                                            const Transform& to_solid) const {
    constexpr std::size_t enough = 8;
    const Body &own = scene_.body(sheet), &other = scene_.body(solid);
    const double tolerance = contact_tolerance(own, other, scene_.least_tolerance);
    // sample_near_faces misses a crossing along the solid's edges or lines of symmetry, such as
    // that of a disc at a sphere's equator. A move within the tolerance takes the sheet off those.
    Transform moved = to_solid;
    moved.position = fma(tolerance, Vec3d{0.17, 0.33, 0.61}, moved.position);
    std::array<Points, 2> sides;
    sample_near_faces(own, other, moved, tolerance / 16, [&](bool on_sheet, const Vec3d& point) {
      const Side side = on_sheet ? other.side(to_solid.to_outer(point), tolerance) : Side::on;
      Points& points = sides[side == Side::inside ? 0 : 1];
      if (side != Side::on && points.size() < enough) {
        points.push_back(scene_.expansion.to_world(sheet).to_outer(point));
      }
      return sides[0].size() == enough && sides[1].size() == enough;
    });
    return sides;
  }

  /// Traces one line through a point of the sheet, in both directions.
  std::optional<MediumMismatch> mismatch_at(std::uint32_t sheet, const Vec3d& point) {
    const double near = 64 * (scene_.least_tolerance + scene_.nesting.solids[sheet].tolerance);
    std::optional<MediumMismatch> found;
    const auto visit = [&](const TracedSegment& segment) {
      const RayState& start = segment.start;
      if (!segment.is_mismatch() || segment.crossing.solid != sheet ||
          norm(segment.at(segment.length) - point) > near ||
          (context_.is_opaque_wall(start.solid) &&
           context_.swaps(sheet, start.medium, segment.expected))) {
        return;
      }
      // A sheet may be buried in a wall that absorbs within a millimetre.
      const bool dark = is_dark(context_, reach_, start.volume, start.medium, 1);
      found = {
          start.solid,  sheet,
          start.medium, segment.expected,
          point,        dark ? MediumMismatch::Strength::dark : MediumMismatch::Strength::broad,
          true};
    };
    const Vec3f direction = tracer_.random_direction();
    tracer_.cross_world(point, direction, visit);
    if (!found) tracer_.cross_world(point, -direction, visit);
    return found;
  }

  /// The crossing is to blame only if the sheet's media fit on one side of the solid's surface.
  std::optional<MediumMismatch> examine(std::uint32_t sheet, std::uint32_t solid,
                                        const Transform& to_solid) {
    const std::array<Points, 2> sides = points_on_each_side(sheet, solid, to_solid);
    if (sides[0].empty() || sides[1].empty()) return {};
    std::array<std::optional<MediumMismatch>, 2> worst;
    std::array<bool, 2> fits{};
    for (const std::size_t side : {0, 1}) {
      for (const Vec3d& point : sides[side]) {
        const std::optional<MediumMismatch> found = mismatch_at(sheet, point);
        fits[side] = fits[side] || !found;
        if (found && (!worst[side] || found->strength > worst[side]->strength)) worst[side] = found;
      }
    }
    if (worst[0] && fits[1]) return worst[0];
    return fits[0] ? worst[1] : std::nullopt;
  }

  const CheckContext& context_;
  const SceneData& scene_;
  const Reachability& reach_;
  RayTracer tracer_;
  std::map<Key, std::optional<MediumMismatch>> known_;
};

}  // namespace

std::vector<MediumMismatch> find_sheet_crossings(const CheckContext& context,
                                                 const Reachability& reach) {
  const Nesting& nesting = context.scene.nesting;
  SheetCrossingCheck crossings(context, reach);
  std::vector<MediumMismatch> mismatches;
  for (std::uint32_t volume = 1; volume < nesting.volumes.size(); ++volume) {
    const std::uint32_t solid = nesting.volumes[volume].solid;
    if (context.scene.body(solid).is_wires()) continue;
    const auto& around = nesting.volumes[nesting.solids[solid].mother].contents;
    for (const std::uint32_t placed : nesting.volumes[volume].contents) {
      // A sheet that comes near the solid's surface is listed on both sides of it.
      if (nesting.solids[placed].volume != none ||
          !std::binary_search(around.begin(), around.end(), placed)) {
        continue;
      }
      if (const auto mismatch = crossings.check(placed, solid)) mismatches.push_back(*mismatch);
    }
  }
  return mismatches;
}

}  // namespace aktis::check
