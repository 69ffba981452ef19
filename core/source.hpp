// Sources of light, as checked input. See core/description.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/curve.hpp"
#include "core/vec.hpp"

namespace aktis {

/// 0 < lower <= upper; equal for a single line.
struct UniformWavelength {
  double lower = 0, upper = 0;
};

struct Source {
  std::string where;
  std::uint64_t photons = 0;  ///< in each event
  Vec3d position;
  std::optional<Vec3d> direction;  ///< a unit vector for a beam; isotropic without
  /// A unit vector, perpendicular to a beam's direction; random without. An isotropic source uses
  /// its projection across each photon's direction.
  std::optional<Vec3d> polarization;
  std::variant<UniformWavelength, Curve> wavelength;  ///< a Curve is a spectrum
  double time = 0;
};

/// Points whose bounding box holds all of a source.
std::vector<Vec3d> corners(const Source& source);

}  // namespace aktis
