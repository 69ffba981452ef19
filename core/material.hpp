// Materials and surfaces, as checked input. See core/description.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/curve.hpp"

namespace aktis {

/// A component that absorbs light and may emit it again.
struct Reemission {
  Curve absorption_length;
  Curve probability;      ///< in [0, 1]
  Curve spectrum;         ///< at least two points, not negative, with a positive integral
  double decay_time = 0;  ///< mean of the exponential delay; not negative
};

/// Lengths are not negative; one that is left out is infinite.
struct Material {
  std::string name;
  Curve refractive_index = Curve::constant(1);  ///< positive
  std::optional<Curve> absorption_length;
  std::optional<Curve> rayleigh_length;
  std::vector<Reemission> reemission;
};

/// Probabilities whose sum is at most 1, but for rounding. The rest meets the bare boundary.
struct Surface {
  std::string name;
  Curve detect, absorb, diffuse, specular;
};

}  // namespace aktis
