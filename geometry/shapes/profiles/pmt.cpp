#include "geometry/shapes/profiles/pmt.hpp"

#include <algorithm>

#include "geometry/shapes/profiles/curves.hpp"
#include "geometry/shapes/profiles/offset.hpp"
#include "geometry/shapes/profiles/profile.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// The part of an anticlockwise loop that is off the axis, from its lower end to its upper.
Contour meridian_of(Contour loop) {
  const auto on_axis = [](const Arc& arc) {
    return arc.conic.is_line() && arc.from.x == 0 && arc.to.x == 0;
  };
  const auto leaves_axis = [](const Arc& arc) { return arc.from.x == 0; };
  loop.erase(std::remove_if(loop.begin(), loop.end(), on_axis), loop.end());
  if (std::count_if(loop.begin(), loop.end(), leaves_axis) == 1) {
    std::rotate(loop.begin(), std::find_if(loop.begin(), loop.end(), leaves_axis), loop.end());
    if (loop.back().to.y > loop.front().from.y) return loop;
  }
  refuse_shape("a PMT's profile must leave the axis once and come back to it once, further along");
}

struct InnerFaces {
  Contour mirror, cathode;
};

/// Each arc of `inner` is monotone in z.
InnerFaces split_at_height(const Contour& inner, double z) {
  const Outline corners = corners_of(inner);
  const double margin = std::max(100 * resolution(corners), 2 * flush_distance);
  const auto is_above = [&](Point2 point) { return point.y >= z - margin; };
  const auto [lowest, highest] = std::minmax_element(corners.begin(), corners.end(),
                                                     [](Point2 a, Point2 b) { return a.y < b.y; });
  const auto first_above = std::find_if(corners.begin(), corners.end(), is_above);
  const std::string name = "the cathode's edge, z = " + to_text(z) + ", ";
  const bool no_area_above = corners.end() - first_above < 2 && !(highest->y > z + margin);
  if (is_above(*lowest) || no_area_above) {
    refuse_shape(name + "must lie within the inner face, which runs from z = " +
                 to_text(lowest->y) + " to " + to_text(highest->y));
  }
  if (first_above == corners.begin() || !std::all_of(first_above, corners.end(), is_above)) {
    refuse_shape(name + "meets the inner face more than once");
  }
  const auto rim = inner.begin() + (first_above - corners.begin());
  InnerFaces faces{{inner.begin(), rim}, {rim, inner.end()}};
  if (first_above->y > z + margin) {
    Arc& cut = faces.mirror.back();
    const Point2 edge{radius_on_rising(cut.conic, z), z};
    faces.cathode.insert(faces.cathode.begin(), {edge, cut.to, cut.conic});
    cut.to = edge;
  }
  return faces;
}

/// Whether the point lies more than `margin` inside a meridian.
bool is_deep_within(const Outline& meridian, Point2 point, double margin) {
  bool inside = false;
  for (std::size_t i = 1; i < meridian.size(); ++i) {
    const Point2 a = meridian[i - 1], b = meridian[i];
    if (distance_to_segment(point, a, b) <= margin) return false;
    if ((a.y > point.y) != (b.y > point.y) && (cross(b - a, point - a) > 0) == (b.y > a.y)) {
      inside = !inside;
    }
  }
  return inside;
}

/// Refuses a light cone that enters the glass; it may touch it. A point between each two crossings
/// of their profiles decides.
void require_outside_glass(const Contour& light_cone, const Contour& meridian) {
  const double rounding = 100 * resolution(corners_of(meridian));
  const auto sagitta_for = [rounding](const Contour& contour) {
    const auto is_line = [](const Arc& arc) { return arc.conic.is_line(); };
    return std::all_of(contour.begin(), contour.end(), is_line)
               ? rounding
               : 1e6 * resolution(sampled(contour, 8));
  };
  const Outline cone = flattened(light_cone, sagitta_for(light_cone));
  const Outline outer = flattened(meridian, sagitta_for(meridian));
  const double margin = sagitta_for(light_cone) + sagitta_for(meridian);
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
      if (is_deep_within(outer, point, margin)) {
        refuse_shape("the light cone runs inside the glass at " + to_text(point));
      }
    }
  }
}

CsgSolid sheet_of(Contour contour) { return CsgSolid({Revolved{{std::move(contour)}, {}, true}}); }

}  // namespace

PmtShapes build_pmt(const Pmt& pmt) {
  require_positive(pmt.thickness, "the glass thickness");
  const Contour envelope = solid_profile(pmt.profile), outer = meridian_of(envelope);
  const Contour cone = pmt.cone ? sheet_profile(*pmt.cone, "the light cone") : Contour{};
  if (pmt.cone) require_outside_glass(cone, outer);
  const InnerFaces inner = split_at_height(inward_offset(outer, pmt.thickness), pmt.cathode_z);
  PmtShapes shapes{CsgSolid({Revolved{{envelope}}}), sheet_of(inner.cathode),
                   sheet_of(inner.mirror)};
  if (pmt.cone) shapes.cone = sheet_of(cone);
  return shapes;
}

}  // namespace aktis
