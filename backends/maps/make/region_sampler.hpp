// Samples uniform points in the part of a thin voxel that holds a medium.
//
// Each volume that may hold a part of that region has boxes around it. Point
// sampling draws a point in a box, and accepts it if it lies in the region. Where few points would,
// as in a thin shell, line sampling draws a random line through a box, and accepts it in proportion
// to its length within the region.
#pragma once

#include <cmath>
#include <vector>

#include "core/base/search.hpp"
#include "core/math/random.hpp"
#include "core/math/sampling.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"

namespace aktis {

struct RegionBox {
  Vec3d centre, half;
  double volumes, areas;  ///< cumulative, over this box and those before it
  std::uint32_t volume;
};

struct RegionSampler {
  GeometryView geometry;
  LocatorGrid locator_grid;
  const RegionBox* boxes = nullptr;
  std::uint32_t count = 0;
  std::uint32_t medium = none;  ///< none for any
  /// The greatest length that a line has within the region, or 0 for point sampling.
  double max_length = 0;

  /// Returns a point, or the volume none if all tries fail. `draw(i)` gives independent Uniforms,
  /// for i below 64000.
  template <class Draw>
  AKTIS_FUNCTION Location sample(const Draw& draw) const {
    Location at;
    AKTIS_NO_UNROLL
    for (std::uint32_t i = 0; i < 64000; i += 2) {
      if (max_length == 0) {
        if (try_point(draw(i), at)) return at;
      } else {
        const Uniforms second = draw(i + 1);
        const double depth = max_length * second.c;
        if (trace_line(draw(i), second, depth, at) > depth) return at;
      }
    }
    return {at.position, none};
  }

  /// Returns the length of a random line within the region. If that exceeds `depth`, the line stops
  /// at that depth, and `end` is the point there. Lines enter a box uniformly and by Lambert's law,
  /// so they cover its inside uniformly.
  AKTIS_FUNCTION double trace_line(const Uniforms& u, const Uniforms& turn, double depth,
                                   Location& end) const {
    const RegionBox& box = pick(&RegionBox::areas, u);
    const Vec3d h = box.half;
    const double across_x = h.y * h.z, across_y = h.z * h.x;
    const double face = u.a * (across_x + across_y + h.x * h.y);
    const int axis = face < across_x ? 0 : face < across_x + across_y ? 1 : 2;
    const auto along = [axis](double a, double b, double c) {
      return axis == 0 ? Vec3d{a, b, c} : axis == 1 ? Vec3d{c, a, b} : Vec3d{b, c, a};
    };
    const double side = turn.d < 0.5F ? -1 : 1;
    const Vec3d start = elementwise_product(h, along(side, 2.0 * u.b - 1, 2.0 * u.c - 1));
    const Vec3d inwards =
        cast<double>(lambertian(cast<float>(along(-side, 0, 0)), turn.a, turn.b, 0).direction);
    double length = 2 * norm(h);
    for (int k = 0; k < 3; ++k) {
      const double wall = inwards[k] > 0 ? h[k] : -h[k];
      if (inwards[k] != 0) length = min(length, (wall - start[k]) / inwards[k]);
    }
    const Vec3f direction = cast<float>(inwards);
    double sum = 0;
    follow_line(geometry, locator_grid.find(geometry, box.centre + start, direction), direction,
                length, [&](const Location& at, double /*distance*/, double segment) {
                  if (!holds(box, at)) return true;
                  end = {fma(min(depth - sum, segment), cast<double>(direction), at.position),
                         at.volume, at.medium};
                  sum += segment;
                  return sum <= depth;
                });
    return sum;
  }

  /// As trace_line, for the line with this number in a sequence that no seed changes.
  AKTIS_FUNCTION double trace_trial_line(std::uint64_t line, double depth, Location& end) const {
    return trace_line(draw_uniforms(0, {line}, 0, 0), draw_uniforms(0, {line}, 0, 1), depth, end);
  }

 private:
  AKTIS_FUNCTION bool holds(const RegionBox& box, const Location& at) const {
    return at.volume == box.volume && (medium == none || at.medium == medium);
  }

  /// Picks a box in proportion to its volume or its area, with the numbers `d` and `open`.
  AKTIS_FUNCTION const RegionBox& pick(double RegionBox::*sums, const Uniforms& u) const {
    AKTIS_EXPECT(count > 0);
    const double wanted = std::fma(double{u.open}, 0x1p-24, double{u.d}) * (boxes[count - 1].*sums);
    return boxes[partition_index(0U, count - 1,
                                 [&](std::uint32_t i) { return wanted >= boxes[i].*sums; })];
  }

  AKTIS_FUNCTION bool try_point(const Uniforms& u, Location& at) const {
    const RegionBox& box = pick(&RegionBox::volumes, u);
    const Vec3d local = elementwise_product(box.half, fma(2.0, Vec3d{u.a, u.b, u.c}, {-1, -1, -1}));
    at = locator_grid.find(geometry, box.centre + local, generic_direction());
    return holds(box, at);
  }
};

/// The acceptance rates of point and line sampling, as estimated from trial lines.
struct RegionTrial {
  double points = 0, lines = 0;
  double max_length = 0;

  /// `last` is the region's last box, and `lengths` are the lengths of the lines within the region.
  RegionTrial(const RegionBox& last, const std::vector<double>& lengths);

  /// Whether point sampling is the faster method. A line costs about as much as four points.
  bool prefers_points() const { return 4 * points >= lines; }
};

}  // namespace aktis
