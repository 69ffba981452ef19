// Uniform points in a solid or a medium.
//
// Each volume that may hold a part of the region has a box in its own frame. A point in a box is
// kept if it lies in that part. Where few do, as in a shell, a random line through the box takes
// its place: it is kept in proportion to its length within the region, however thin that is.
#pragma once

#include <cmath>
#include <vector>

#include "core/base/error.hpp"
#include "core/math/random.hpp"
#include "core/math/sampling.hpp"
#include "core/model/source.hpp"
#include "geometry/bvh/bounds.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"

namespace aktis {

struct SceneData;

struct RegionBox {
  Transform to_world;  ///< from the box's centre
  Vec3d half;
  double volumes, areas;  ///< of this box and those before it
  std::uint32_t volume;
};

struct Region {
  GeometryView geometry;
  LocatorGrid locator_grid;
  const RegionBox* boxes = nullptr;
  std::uint32_t count = 0;
  std::uint32_t medium = none;  ///< none for any
  /// The most that a line has within the region. With 0, points are tried in place of lines.
  double reach = 0;

  /// `draw(i)` gives independent Uniforms, for i below 64000.
  template <class Draw>
  AKTIS_FUNCTION Location sample(const Draw& draw) const {
    Location at;
    AKTIS_NO_UNROLL
    for (std::uint32_t i = 0; i < 64000; i += 2) {
      if (reach == 0) {
        if (try_point(draw(i), at)) return at;
      } else {
        const Uniforms second = draw(i + 1);
        const double depth = reach * second.c;
        if (follow(draw(i), second, depth, at) > depth) return at;
      }
    }
    return {at.position, none};
  }

  /// The length of a random line within the region. If that passes `depth`, the line ends there,
  /// at `end`. Lines that enter a box uniformly, by Lambert's law, cover it uniformly.
  AKTIS_FUNCTION double follow(const Uniforms& u, const Uniforms& turn, double depth,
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
    const Vec3d start = scaled(h, along(side, 2.0 * u.b - 1, 2.0 * u.c - 1));
    const Vec3d inwards =
        cast<double>(lambertian(cast<float>(along(-side, 0, 0)), turn.a, turn.b, 0).direction);
    double length = 2 * norm(h);
    for (int k = 0; k < 3; ++k) {
      const double wall = inwards[k] > 0 ? h[k] : -h[k];
      if (inwards[k] != 0) length = min(length, (wall - start[k]) / inwards[k]);
    }
    const Vec3f direction = cast<float>(box.to_world.rotation * inwards);
    double sum = 0;
    follow_line(geometry, locator_grid.find(geometry, box.to_world.to_outer(start), direction),
                direction, length, [&](const Location& at, double /*distance*/, double stretch) {
                  if (!holds(box, at)) return true;
                  end = {fma(min(depth - sum, stretch), cast<double>(direction), at.position),
                         at.volume, at.medium};
                  sum += stretch;
                  return sum <= depth;
                });
    return sum;
  }

 private:
  AKTIS_FUNCTION static Vec3d scaled(const Vec3d& a, const Vec3d& b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }

  AKTIS_FUNCTION bool holds(const RegionBox& box, const Location& at) const {
    return at.volume == box.volume && (medium == none || at.medium == medium);
  }

  /// In proportion to a measure, by `d` and `open`.
  AKTIS_FUNCTION const RegionBox& pick(double RegionBox::*sums, const Uniforms& u) const {
    const double wanted = std::fma(double{u.open}, 0x1p-24, double{u.d}) * (boxes[count - 1].*sums);
    std::uint32_t low = 0;
    for (std::uint32_t high = count - 1; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      const bool later = wanted >= boxes[middle].*sums;
      low = later ? middle + 1 : low;
      high = later ? high : middle;
    }
    return boxes[low];
  }

  AKTIS_FUNCTION bool try_point(const Uniforms& u, Location& at) const {
    const RegionBox& box = pick(&RegionBox::volumes, u);
    const Vec3d local = scaled(box.half, fma(2.0, Vec3d{u.a, u.b, u.c}, {-1, -1, -1}));
    at = locator_grid.find(geometry, box.to_world.to_outer(local), generic_direction());
    return holds(box, at);
  }
};

/// Throws InputError if the detector has no such solid or medium.
std::vector<RegionBox> region_boxes(const SceneData& scene, const VolumeSource& fill,
                                    const std::string& where);

Bounds bounds_of(const std::vector<RegionBox>& boxes);

/// The shares of points and of lines that would be kept, as some lines tell.
struct RegionTrial {
  double points = 0, lines = 0;
  double reach = 0;

  /// `last` is the last box, and `lengths` are the lines' within the region.
  RegionTrial(const RegionBox& last, const std::vector<double>& lengths);

  /// Region::reach, for the faster way. Throws InputError if both would keep too little.
  double choose(const std::string& where) const;
};

}  // namespace aktis
