// The checked host description of optics, light and a run, in mm, ns and nm. Whoever fills these
// has checked what the comments state; nothing downstream checks it again. Each `where` is the
// place in the user's input, as InputError takes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/curve.hpp"
#include "core/vec.hpp"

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

enum class Velocity { group, phase };

struct RunSettings {
  std::uint64_t events = 1;
  std::uint64_t seed = 1;
  std::uint32_t max_steps = 1000;  ///< at least 1
  Velocity velocity = Velocity::group;
  std::uint64_t batch = 0;  ///< photons in one launch; 0 lets the backend choose
};

namespace limits {
inline constexpr std::uint64_t events = 0xffffffffULL;
inline constexpr std::uint64_t photons_per_event = 1ULL << 48U;
inline constexpr std::uint64_t photons = 1ULL << 62U;  ///< over all events
inline constexpr std::uint64_t batch = 1ULL << 30U;
inline constexpr std::uint32_t steps = 10'000'000;
inline constexpr double time = 1e12;            ///< of a source, in magnitude, and of a decay
inline constexpr double min_wavelength = 1e-3;  ///< of emitted light
inline constexpr double max_wavelength = 1e7;
}  // namespace limits

}  // namespace aktis
