// Materials, as checked input (see core/model/run_settings.hpp). Names in capitals are those of
// Geant4's properties, and docs/methods/physics.md has the formulas.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/fields.hpp"

namespace aktis {

namespace limits {
inline constexpr double mean_photons = 1000;  ///< emitted by a shifter for each one absorbed
}  // namespace limits

enum class Delay { exponential, fixed };

/// A wavelength shifter: a component that absorbs light and may emit it again. Geant4's WLS and
/// WLS2 are one each, with a probability of 1, `binned` and `cut_off`.
struct Reemission {
  Curve absorption_length;                 ///< WLSABSLENGTH
  Curve probability = Curve::constant(1);  ///< of re-emission, in [0, 1]
  Curve spectrum;         ///< at least two points, not negative, with a positive integral
  double decay_time = 0;  ///< the delay or its mean; not negative
  Delay delay = Delay::exponential;
  bool binned = false;   ///< the spectrum is uniform between two points, at their mean
  bool cut_off = false;  ///< no light comes out at a shorter wavelength than was absorbed
  /// The mean of a Poisson number of photons, WLSMEANNUMBERPHOTONS. Without it, there is one.
  std::optional<double> mean_photons = std::nullopt;
  Extrapolation beyond{};  ///< applies to `probability`

  /// A shifter on a surface has neither `absorption_length` nor `mean_photons`.
  void fields(FieldVisitor& f, bool in_bulk = false);
};

/// Mie scattering, as the sum of two Henyey-Greenstein lobes.
struct Mie {
  Curve length;              ///< MIEHG
  double forward = 0;        ///< the mean cosine of the forward lobe, in [-1, 1]
  double backward = 0;       ///< the backward lobe's mean cosine before mirroring, in [-1, 1]
  double forward_ratio = 1;  ///< the probability of the forward lobe

  void fields(FieldVisitor& f);
};

struct ScintillationComponent {
  Curve spectrum;       ///< has the form of Reemission::spectrum
  double fraction = 1;  ///< not negative; counts relative to the others, and their sum is positive
  double decay_time = 0;  ///< not negative
  double rise_time = 0;   ///< not negative
};

/// The kinds of particle that Geant4 gives yields of their own. `electron` stands for all others.
enum class Particle { electron, proton, deuteron, triton, alpha, ion };

/// The light yield of one kind of particle, as in PROTONSCINTILLATIONYIELD.
struct ParticleYield {
  Particle particle = Particle::electron;
  std::vector<double> energy;   ///< kinetic, in MeV: at least two, not negative, strictly ascending
  std::vector<double> photons;  ///< for each energy, all the light until the particle stops
  std::vector<double> fractions;    ///< one for each component, or none to keep the components' own
  std::vector<double> decay_times;  ///< one for each component, or none
};

/// None of the numbers is negative.
struct Scintillation {
  double yield = 0;             ///< photons per MeV
  double resolution_scale = 1;  ///< the width of the photon count, relative to Poisson's
  double birks = 0;             ///< mm / MeV
  bool binned = false;          ///< as in Reemission; true for Geant4's spectra
  std::vector<ScintillationComponent> components;  ///< at least one
  std::vector<ParticleYield> by_particle;          ///< at most one for each kind
};

/// The lengths in mm over which Birks' law spreads a neutral particle's deposit. Each is positive,
/// and a power of the energy between two points.
struct ParticleRanges {
  std::vector<double> energy;    ///< deposited, in MeV: at least two, positive, strictly ascending
  std::vector<double> electron;  ///< for a gamma's deposit
  std::vector<double> recoil;    ///< for the deposit of any other neutral particle
};

/// How polarisation is treated when light in a material meets a bare boundary. Geant4 drops the
/// sign of the field's p component. Every material of a GDML geometry has Geant4's rules.
enum class BoundaryRules { aktis, geant4 };

/// Lengths are not negative; one that is left out is infinite.
struct Material {
  std::string name;
  Curve refractive_index = Curve::constant(1);  ///< positive
  std::optional<Curve> absorption_length;
  std::optional<Curve> rayleigh_length;
  std::vector<Reemission> reemission;
  /// Without an index, light ends at any bare boundary into the material, and at any face that it
  /// meets from within. `refractive_index` is then 1.
  bool has_index = true;
  BoundaryRules rules = BoundaryRules::aktis;
  std::optional<Curve> group_velocity = std::nullopt;  ///< mm/ns, positive; else from the index
  std::optional<Mie> mie = std::nullopt;
  std::optional<Scintillation> scintillation = std::nullopt;
  std::optional<ParticleRanges> ranges = std::nullopt;  ///< if left out, polystyrene's are used
};

std::vector<NamedCurve> named_curves(const Material& material);

}  // namespace aktis
