// Sources of light, as checked input. See core/model/run_settings.hpp.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/curve.hpp"
#include "core/model/photon_list.hpp"
#include "core/model/process.hpp"

namespace aktis {

/// 0 < lower <= upper; equal for a single line.
struct UniformWavelength {
  double lower = 0, upper = 0;
};

/// The wavelengths of emitted light: a line or a uniform range, or a spectral density.
using EmissionSpectrum = std::variant<UniformWavelength, Curve>;

/// The distribution of a source's emission times about its `time`.
struct Pulse {
  enum class Shape : std::uint32_t { instant, gaussian, uniform, exponential, table };

  Shape shape = Shape::instant;
  double width = 0;  ///< the standard deviation, the duration or the mean
  /// A density, linear between strictly ascending times: not negative, with a positive integral.
  std::vector<double> times{}, values{};
};

/// All photons start at the source's position: a beam if it has a direction, else isotropic.
struct PointOrBeam {};

/// A disc across the source's direction, each point of which shines into a cone about it.
struct DiscOrCone {
  double radius = 0;
  double half_angle = 0;    ///< in degrees: at most 180, or 90 if Lambertian
  bool lambertian = false;  ///< the intensity goes as the cosine; else it is uniform
};

/// Isotropic light from uniformly distributed points: those within the solids of this name but not
/// within their daughters, or those in this medium, or those that meet both conditions. At least
/// one condition is given.
struct VolumeSource {
  std::optional<std::string> solid;
  std::optional<std::uint32_t> medium;
};

/// Cherenkov light of a unit charge that goes from the source's position to `end`, in each event.
struct CherenkovTrack {
  Vec3d end;
  double beta = 1;  ///< in (0, 1]
};

/// A straight piece of a particle's path. All its numbers are finite.
struct ParticleStep {
  Vec3d start, end;
  double start_time = 0, end_time = 0;  ///< in that order
  float start_beta = 0, end_beta = 0;   ///< in [0, 1]
  float charge = 0;                     ///< in units of e
  float energy = 0;                     ///< deposited, in MeV; not negative
  /// The path length, which scattering makes longer than the chord; 0 to use the chord's length.
  float length = 0;
  std::uint32_t event = 0;
  std::int32_t track = 0;
  std::int32_t particle = 0;  ///< its PDG code; 0 if unknown, which scintillates as an electron
  /// The material that gives the whole step its light. With none, the step is cut at the
  /// geometry's faces. Either way, photons start in the medium that the geometry has at their
  /// positions.
  std::uint32_t medium = none;
  /// The numbers of photons, if they have been drawn already; else none.
  std::uint32_t cherenkov_photons = none, scintillation_photons = none;
  std::uint32_t component = none;  ///< if all light is from one decay component, its index
  /// At the step's start, in MeV, for yields by particle. If below `energy`, the particle stops.
  float kinetic_energy = 0;
};

/// Cherenkov and scintillation light of particles.
struct Steps {
  std::shared_ptr<const std::vector<ParticleStep>> rows;  ///< by ascending event
  /// The number of events. Without it, all rows have event 0 and are repeated in every event.
  std::optional<std::uint64_t> events{};
  bool cherenkov = true, scintillation = true;
};

/// Particles for Geant4 to follow, from the source's position and along its direction, if it has
/// one. It must be replaced by its Steps before a Simulation is made.
struct ParticleGun {
  std::string particle;     ///< by Geant4's name
  double energy = 0;        ///< kinetic, in MeV; positive
  std::uint32_t count = 1;  ///< in each event
  std::string material{};   ///< Geant4's name of what they cross; empty if not given
  bool cherenkov = true, scintillation = true;  ///< as in Steps
  bool drop_neutrons = false;  ///< the user does without the light of a mu- capture's neutrons
};

using SourceKind = std::variant<PointOrBeam, DiscOrCone, VolumeSource, CherenkovTrack, Steps,
                                PhotonList, ParticleGun>;

struct Source {
  std::string where;
  std::uint64_t photons = 0;       ///< in each event; 0 for kinds that set their own number
  Vec3d position;                  ///< unused by a VolumeSource, Steps or a PhotonList
  std::optional<Vec3d> direction;  ///< a unit vector; if left out, light is isotropic
  /// A unit vector, perpendicular to a beam's direction; random if left out. Where directions
  /// vary, each photon gets this vector's projection across its own direction.
  std::optional<Vec3d> polarization;
  EmissionSpectrum wavelength;  ///< used only if has_spectrum is true
  double time = 0;              ///< added to the times of rows
  Pulse pulse{};
  SourceKind kind{};
  std::string origin{};  ///< the end of `where` that follows its JSON pointer, as " (from --set)"
};

/// A source with defaults for all other members, for kinds such as Steps that use none of them.
Source make_source(std::string where, SourceKind kind);

/// A point or a beam without a pulse, whose photons the transport kernel can generate itself.
bool is_prompt_point_or_beam(const Source& source);
/// Whether all photons start at `position`.
bool has_one_position(const Source& source);
/// Whether `wavelength` describes the light, which otherwise comes from materials or from rows.
bool has_spectrum(const Source& source);
/// False if the source has no photons, whatever the detector.
bool may_emit(const Source& source);
/// The number of events, for a source whose rows have event numbers.
std::optional<std::uint64_t> own_event_count(const Source& source);

/// Points whose bounding box holds all of a source. A VolumeSource has none.
std::vector<Vec3d> bounding_points(const Source& source);

}  // namespace aktis
