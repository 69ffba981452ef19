// Safety distances: how far a ray can go before it may hit anything, as a few spheres and boxes
// show without any traversal. Like traversal they only cull, and they are padded for their
// rounding.
//
// A solid's inscribed sphere and box lie behind the planes of all its faces. A line that has left
// through a face stays in front of that face's plane. So a line through an inscribed bound cannot
// leave the solid before it leaves the bound, nor enter the solid after it enters the bound.
#pragma once

#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// Between which distances a line is within a convex shape.
struct LineSpan {
  float begin, end;

  AKTIS_FUNCTION bool empty() const { return !(begin < end); }
};

/// For a line that is nearest to the centre at the distance `middle`, with the squared distance
/// `miss`.
AKTIS_FUNCTION LineSpan within_sphere(float middle, float miss, float radius) {
  const float squared = std::fma(radius, radius, -miss);
  const float half = squared > 0 ? approximate_sqrt(squared) : -3e37F;
  return {middle - half, middle + half};
}

/// `centre` is seen from the line's origin, and `slope` holds the reciprocals of its direction.
AKTIS_FUNCTION LineSpan within_box(const Vec3f& centre, const Vec3f& half, const Vec3f& slope) {
  const auto slab = [&](int axis) {
    const float middle = centre[axis] * slope[axis], reach = half[axis] * std::abs(slope[axis]);
    return LineSpan{middle - reach, middle + reach};
  };
  const LineSpan x = slab(0), y = slab(1), z = slab(2);
  return {max(x.begin, max(y.begin, z.begin)), min(x.end, min(y.end, z.end))};
}

/// The earliest distances at which a ray can meet its volume's contents, and its boundary.
struct SafetyDistances {
  static constexpr float never = 3e38F;

  float contents = 0, boundary = 0;

  /// A ray segment of this length needs no traversal.
  AKTIS_FUNCTION bool is_clear(float length) const { return length < min(contents, boundary); }
};

AKTIS_FUNCTION SafetyDistances safety_distances(const Volume& volume, const Ray& ray) {
  const Vec3f origin = cast<float>(ray.origin);
  const Vec3f centre = volume.safety_centre - origin;
  const float middle = dot(centre, ray.direction);
  const Vec3f nearest = fma(-middle, ray.direction, centre);
  const float miss = dot(nearest, nearest);
  const Vec3f slope = SlabRay::through(origin, ray.direction, 0).slope;

  const LineSpan safe = within_sphere(middle, miss, volume.safety_radius);
  const LineSpan sphere = within_sphere(middle, miss, volume.inscribed_radius);
  const LineSpan box = within_box(centre, volume.inscribed_half, slope);
  const LineSpan contents =
      within_box(volume.contents_centre - origin, volume.contents_half, slope);
  const float free = safe.begin <= 0 ? max(safe.end, 0.F) : 0;
  return {
      contents.end < max(contents.begin, free) ? SafetyDistances::never : max(contents.begin, free),
      max(max(sphere.end, free), box.empty() ? 0 : box.end)};
}

}  // namespace aktis
