#include "geometry/shapes/layout.hpp"

#include <fmt/format.h>

#include "geometry/detector.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// Counts are multiplied as doubles, which cannot wrap round.
double real(std::uint64_t count) { return static_cast<double>(count); }

std::vector<Transform> with_room_for(double copies) {
  if (copies == 0) refuse_shape("the layout is empty: each count must be at least 1");
  if (copies > real(limits::placed_solids)) {
    refuse_shape(fmt::format("the layout has about {} copies; the limit is {}", to_text(copies),
                             limits::placed_solids));
  }
  std::vector<Transform> result;
  result.reserve(static_cast<std::size_t>(copies));
  return result;
}

/// The k-th of `count` evenly spaced positions that are centred on 0.
double centred(std::uint64_t k, std::uint64_t count, double pitch) {
  return count == 1 ? 0 : (real(k) - (real(count) - 1) / 2) * pitch;
}

/// Turns +z to the opposite of the direction with these angles, and +y as near to +z as it can go.
Rotation<double> facing_inwards(SinCos polar, SinCos azimuth) {
  const Vec3d y{-polar.cos * azimuth.cos, -polar.cos * azimuth.sin, polar.sin};
  const Vec3d z{-polar.sin * azimuth.cos, -polar.sin * azimuth.sin, -polar.cos};
  return inverse(Rotation<double>{cross(y, z), y, z});
}

/// Adds the copies on one end cap, out to `reach` pitches from the axis.
void add_cap(std::vector<Transform>& result, double reach, double pitch, double z) {
  const Rotation<double> rotation = z < 0 ? Rotation<double>{} : rotation_about({1, 0, 0}, 180);
  const auto last = static_cast<std::int64_t>(reach);
  for (std::int64_t j = -last; j <= last; ++j) {
    for (std::int64_t i = -last; i <= last; ++i) {
      const auto x = static_cast<double>(i), y = static_cast<double>(j);
      if (x * x + y * y <= reach * reach) result.push_back({rotation, {x * pitch, y * pitch, z}});
    }
  }
}

/// How many pitches from the axis a copy on a cap may lie. One just on the limit is kept however
/// the division rounds.
double cap_reach(double radius, double pitch) {
  require_positive(pitch, "the cap pitch");
  const double reach = radius / pitch * (1 + 1e-12) - 0.5;
  if (reach < 0) {
    refuse_shape("the cap pitch, " + to_text(pitch) + ", is above the cylinder's diameter");
  }
  return reach;
}

}  // namespace

std::vector<Transform> placements(const GridLayout& layout) {
  const auto [nx, ny, nz] = layout.counts;
  const Vec3d& pitch = layout.pitch;
  for (int axis = 0; axis < 3; ++axis) {
    if (layout.counts[axis] < 2) continue;
    const std::string along = std::string(" along ") + "xyz"[axis];
    require_positive(pitch[axis], "the pitch" + along);
    require_positive(pitch[axis] * real(layout.counts[axis] - 1), "the grid's length" + along);
  }
  std::vector<Transform> result = with_room_for(real(nx) * real(ny) * real(nz));
  for (std::uint64_t k = 0; k < nz; ++k) {
    for (std::uint64_t j = 0; j < ny; ++j) {
      for (std::uint64_t i = 0; i < nx; ++i) {
        result.push_back(
            {{}, {centred(i, nx, pitch.x), centred(j, ny, pitch.y), centred(k, nz, pitch.z)}});
      }
    }
  }
  return result;
}

std::vector<Transform> placements(const CylinderLayout& layout) {
  const auto& [radius, height, rings, per_ring, cap_pitch] = layout;
  require_positive(radius, "the radius");
  require_positive(height, "the height");
  if (rings == 0 || per_ring == 0) refuse_shape("the barrel needs at least one ring of one copy");
  const double reach = cap_pitch ? cap_reach(radius, *cap_pitch) : 0;
  const double most_on_caps = cap_pitch ? 2 * pi * (reach + 1) * (reach + 1) : 0;
  std::vector<Transform> result = with_room_for(real(rings) * real(per_ring) + most_on_caps);
  for (std::uint64_t ring = 0; ring < rings; ++ring) {
    const double z = centred(ring, rings, height / real(rings));
    for (std::uint64_t k = 0; k < per_ring; ++k) {
      const SinCos azimuth = sincos_degrees(360 * real(k) / real(per_ring));
      result.push_back(
          {facing_inwards({1, 0}, azimuth), {radius * azimuth.cos, radius * azimuth.sin, z}});
    }
  }
  if (cap_pitch) {
    add_cap(result, reach, *cap_pitch, -height / 2);
    add_cap(result, reach, *cap_pitch, height / 2);
  }
  return result;
}

std::vector<Transform> placements(const SphereLayout& layout) {
  require_positive(layout.radius, "the radius");
  std::vector<Transform> result = with_room_for(real(layout.count));
  const double golden_angle = 180 * (3 - std::sqrt(5.0));
  for (std::uint64_t k = 0; k < layout.count; ++k) {
    const double cos = 1 - (2 * real(k) + 1) / real(layout.count);
    const double sin = std::sqrt((1 - cos) * (1 + cos));
    const SinCos azimuth = sincos_degrees(golden_angle * real(k));
    result.push_back({facing_inwards({sin, cos}, azimuth),
                      layout.radius * Vec3d{sin * azimuth.cos, sin * azimuth.sin, cos}});
  }
  return result;
}

}  // namespace aktis
