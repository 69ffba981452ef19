#include "geometry/shapes/tessellation/pmt.hpp"

#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// The part of an anticlockwise profile that is off the axis, from its lower end to its upper.
Profile meridian_of(Profile polygon) {
  const auto on_axis = [](Point2 point) { return point.x == 0; };
  const auto leaves_axis = [&](Point2 a, Point2 b) { return on_axis(a) && !on_axis(b); };
  polygon.push_back(polygon.front());
  const auto start = std::adjacent_find(polygon.begin(), polygon.end(), leaves_axis);
  if (start != polygon.end()) {
    std::rotate(polygon.begin(), start, polygon.end() - 1);
    polygon.pop_back();
    const auto end = std::find_if(polygon.begin() + 1, polygon.end(), on_axis);
    if (end != polygon.end() && std::all_of(end, polygon.end(), on_axis)) {
      return {polygon.begin(), end + 1};
    }
  }
  refuse_shape("a PMT's profile must leave the axis once and come back to it once, further along");
}

struct Halves {
  Profile below, above;
};

Halves split_at(const Profile& inner, double z) {
  const double margin = 100 * resolution(inner);
  const auto is_above = [&](Point2 point) { return point.y >= z - margin; };
  const auto [lowest, highest] =
      std::minmax_element(inner.begin(), inner.end(), [](Point2 a, Point2 b) { return a.y < b.y; });
  const auto first_above = std::find_if(inner.begin(), inner.end(), is_above);
  const std::string name = "the cathode's edge, z = " + to_text(z) + ", ";
  const bool no_area_above = inner.end() - first_above < 2 && !(highest->y > z + margin);
  if (is_above(*lowest) || no_area_above) {
    refuse_shape(name + "must lie within the inner face, which runs from z = " +
                 to_text(lowest->y) + " to " + to_text(highest->y));
  }
  if (first_above == inner.begin() || !std::all_of(first_above, inner.end(), is_above)) {
    refuse_shape(name + "meets the inner face more than once");
  }
  Halves halves{{inner.begin(), first_above}, {first_above, inner.end()}};
  const Point2 low = halves.below.back(), high = halves.above.front();
  if (high.y > z + margin) {
    const double r = low.x + (z - low.y) / (high.y - low.y) * (high.x - low.x);
    halves.above.insert(halves.above.begin(), {r, z});
  }
  halves.below.push_back(halves.above.front());
  return halves;
}

bool encloses(const Profile& meridian, Point2 point) {
  bool inside = false;
  for (std::size_t i = 1; i < meridian.size(); ++i) {
    const Point2 a = meridian[i - 1], b = meridian[i];
    if ((a.y > point.y) != (b.y > point.y) && (cross(b - a, point - a) > 0) == (b.y > a.y)) {
      inside = !inside;
    }
  }
  return inside;
}

/// Refuses a light cone that enters the glass; it may touch it. A point between each two crossings
/// of their profiles decides.
void require_outside(const Profile& cone, const Profile& outer) {
  const double margin = 100 * resolution(outer);
  for (std::size_t i = 1; i < cone.size(); ++i) {
    std::vector<double> cuts{0, 1};
    for (std::size_t j = 1; j < outer.size(); ++j) {
      if (const auto along = crossing(cone[i - 1], cone[i], outer[j - 1], outer[j])) {
        cuts.push_back(*along);
      }
    }
    std::sort(cuts.begin(), cuts.end());
    for (std::size_t k = 1; k < cuts.size(); ++k) {
      const Point2 point = cone[i - 1] + (cuts[k - 1] + cuts[k]) / 2 * (cone[i] - cone[i - 1]);
      if (encloses(outer, point) && distance_to_polyline(point, outer) > margin) {
        refuse_shape("the light cone runs inside the glass at " + to_text(point));
      }
    }
  }
}

}  // namespace

PmtMeshes build_pmt(const Pmt& pmt, Tolerance tolerance) {
  require_positive(pmt.thickness, "the glass thickness");
  const Profile envelope = solid_profile(pmt.profile);
  const Profile outer = meridian_of(envelope);
  const Profile cone = pmt.cone.empty() ? Profile{} : sheet_profile(pmt.cone, "the light cone");
  require_outside(cone, outer);

  // The inner face is a thickness nearer the axis, but its arcs add up to 1.1 times the sagitta of
  // a circle of that radius.
  const double radius = std::max(largest_radius(outer) + pmt.thickness / 10, largest_radius(cone));
  const AngularGrid grid{segments_for(radius, tolerance), {}};
  const double arc_error = pmt.thickness * (1 / sincos_degrees(180.0 / grid.segments).cos - 1);
  const Halves inner = split_at(inward_offset(outer, pmt.thickness, grid.segments), pmt.cathode_z);

  PmtMeshes meshes{sweep_solid(envelope, grid),
                   sweep_sheet(inner.above, grid),
                   sweep_sheet(inner.below, grid),
                   {}};
  meshes.cathode.facet_error += arc_error;
  meshes.mirror.facet_error += arc_error;
  if (!cone.empty()) meshes.cone = sweep_sheet(cone, grid);
  return meshes;
}

}  // namespace aktis
