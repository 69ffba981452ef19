// Regular placements of a part, centred on the origin. Bad input, and more than
// limits::placed_solids copies, throw InputError with no `where`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/math/transform.hpp"

namespace aktis {

/// Unrotated copies; x varies fastest, then y, then z.
struct GridLayout {
  std::array<std::uint64_t, 3> counts{1, 1, 1};
  Vec3d pitch;  ///< positive along each axis that has more than one copy
};

/// Copies on a cylinder along z, with their +z facing inwards: the barrel ring by ring from -z,
/// each from +x towards +y, then the cap at -z, then the cap at +z.
struct CylinderLayout {
  double radius = 0, height = 0;
  std::uint64_t rings = 0;  ///< each in the middle of an equal share of the height
  std::uint64_t per_ring = 0;
  /// If it is set, each end cap has a square grid of this pitch, with a copy on the axis and the
  /// rest at least half a pitch inside the radius.
  std::optional<double> cap_pitch;
};

/// Copies on a Fibonacci spiral from +z to -z, with their +z facing the centre.
struct SphereLayout {
  double radius = 0;
  std::uint64_t count = 0;
};

std::vector<Transform> placements(const GridLayout& layout);
std::vector<Transform> placements(const CylinderLayout& layout);
std::vector<Transform> placements(const SphereLayout& layout);

}  // namespace aktis
