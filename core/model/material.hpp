// Materials and surfaces, as checked input. See core/model/run_settings.hpp. Names in capitals are
// those of Geant4's properties; docs/methods/physics.md has the formulas.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/curve.hpp"

namespace aktis {

namespace limits {
inline constexpr double mean_photons = 1000;  ///< out of a shifter, for one that is absorbed
}  // namespace limits

enum class Delay { exponential, fixed };

/// The rule for light beyond a table of efficiency that does not end at zero.
struct Extrapolation {
  bool end_value = false;      ///< the table's end value holds there; else such light is refused
  std::string table{}, key{};  ///< for messages: the table's place, and the key that sets the rule
};

/// A component that absorbs light and may emit it again. Geant4's WLS and WLS2 are one each, with
/// a probability of 1, `binned` and `cut_off`.
struct Reemission {
  Curve absorption_length;  ///< WLSABSLENGTH
  Curve probability;        ///< in [0, 1]
  Curve spectrum;           ///< at least two points, not negative, with a positive integral
  double decay_time = 0;    ///< the delay or its mean; not negative
  Delay delay = Delay::exponential;
  bool binned = false;   ///< the spectrum is uniform between two points, with their mean
  bool cut_off = false;  ///< no light comes out at a shorter wavelength than was absorbed
  /// The mean of a Poisson number of photons, WLSMEANNUMBERPHOTONS. Without it, there is one.
  std::optional<double> mean_photons = std::nullopt;
  Extrapolation beyond{};  ///< of `probability`
};

/// Two Henyey-Greenstein lobes.
struct Mie {
  Curve length;              ///< MIEHG
  double forward = 0;        ///< the mean cosine of the forward lobe, in [-1, 1]
  double backward = 0;       ///< that of the backward lobe, before it is mirrored; in [-1, 1]
  double forward_ratio = 1;  ///< the forward lobe's share, in [0, 1]
};

struct ScintillationComponent {
  Curve spectrum;       ///< as that of a Reemission
  double fraction = 1;  ///< not negative; counts relative to the others, and their sum is positive
  double decay_time = 0;  ///< not negative
  double rise_time = 0;   ///< not negative
};

/// The kinds of particle that Geant4 gives yields of their own. `electron` stands for all others.
enum class Particle { electron, proton, deuteron, triton, alpha, ion };

/// As PROTONSCINTILLATIONYIELD and its like.
struct ParticleYield {
  Particle particle = Particle::electron;
  std::vector<double> energy;   ///< kinetic, in MeV: at least two, not negative, strictly ascending
  std::vector<double> photons;  ///< for each energy, all the light until the particle stops
  std::vector<double> fractions;    ///< one for each component, or none to keep the components' own
  std::vector<double> decay_times;  ///< likewise
};

/// No number is negative.
struct Scintillation {
  double yield = 0;             ///< photons per MeV
  double resolution_scale = 1;  ///< the width of the number of photons, over Poisson's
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
  std::vector<double> recoil;    ///< for that of any other neutral particle
};

/// Whose way light in a material takes at a bare boundary. Geant4 drops the sign of the field's p
/// component. Every material of a GDML geometry has Geant4's rules.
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
  std::optional<ParticleRanges> ranges = std::nullopt;  ///< polystyrene's, if left out
};

/// n + i k.
struct ComplexIndex {
  Curve real = Curve::constant(1);  ///< positive
  Curve imaginary;                  ///< not negative
};

/// Probabilities at one angle of incidence, with a sum of at most 1. The rest is absorbed.
struct AngleRow {
  double angle = 0;  ///< degrees, in [0, 90]
  Curve detect, diffuse, specular;
  Curve transmit;  ///< goes on to the bare boundary
};

/// A dichroic filter, or a sensor whose response depends on the angle. It is linear between its
/// rows, and constant beyond them.
struct AngleTable {
  std::vector<AngleRow> rows;  ///< at least one, by strictly ascending angle
};

/// A layer that reflects, transmits and absorbs with interference, such as a photocathode.
struct ThinFilm {
  ComplexIndex index;
  double thickness_nm = 0;   ///< not negative
  Curve efficiency;          ///< the share of the absorbed light that is detected
  Curve diffuse;             ///< the share of the reflected light that follows Lambert's law
  bool transmissive = true;  ///< if not, what would pass is absorbed too
};

/// A G4OpticalSurface with its properties, each as it was given: what Geant4 ignores for a type,
/// model or finish is ignored here too. Curves without a remark lie in [0, 1].
struct Geant4Surface {
  enum class Type { dielectric_dielectric, dielectric_metal, dielectric_dichroic, coated };
  /// The model alone does not call for a look-up table; the type does.
  enum class Model { glisur, unified, lut, davis, dichroic };
  enum class Finish {
    polished,
    polished_front_painted,
    polished_back_painted,
    ground,
    ground_front_painted,
    ground_back_painted,
    other,  ///< any finish of the look-up tables
  };

  Type type = Type::dielectric_dielectric;
  Model model = Model::glisur;
  Finish finish = Finish::polished;
  double sigma_alpha = 0;   ///< radians, not negative; GetSigmaAlpha()
  double polish = 1;        ///< in [0, 1]; GetPolish()
  double roughness_nm = 0;  ///< SURFACEROUGHNESS; not negative

  std::optional<Curve> reflectivity;  ///< if left out, it follows from `complex_index`, or is 1
  Curve transmittance, efficiency;
  Curve lobe, spike, backscatter;             ///< SPECULARLOBECONSTANT and so on
  std::optional<Curve> gap_index;             ///< the surface's own RINDEX; positive
  std::optional<ComplexIndex> complex_index;  ///< if it has both REALRINDEX and IMAGINARYRINDEX

  Curve coating_index = Curve::constant(1);  ///< COATEDRINDEX; positive
  double coating_thickness_nm = 0;           ///< COATEDTHICKNESS; not negative
  bool frustrated_transmission = true;       ///< COATEDFRUSTRATEDTRANSMISSION

  AngleTable dichroic;  ///< for that type alone; of its rows, only `transmit` counts
};

/// A surface that can be stored, but with which no run starts.
struct UnmodelledSurface {
  std::string kind;  ///< for the message, such as "dielectric_LUT"
};

/// Probabilities whose sum is at most 1, but for rounding. The rest meets the bare boundary.
struct Surface {
  std::string name;
  Curve detect, absorb, diffuse, specular;
  /// Emits again what `absorb` takes. It has no `absorption_length` and no `mean_photons`.
  std::optional<Reemission> reemission = std::nullopt;
  /// Another model in place of the members above, which are then left as they are.
  std::variant<std::monostate, Geant4Surface, ThinFilm, AngleTable, UnmodelledSurface> model{};
  Extrapolation beyond{};  ///< of the curves by which it detects, in any model
};

/// Whether the surface detects any light, at any wavelength or angle.
bool can_detect(const Surface& surface);

/// Chances at normal incidence, as a guide for checks and pictures.
struct SurfaceProbabilities {
  double detect = 0, absorb = 0, diffuse = 0, specular = 0;  ///< the rest goes on
};

/// Exact for the default surface. Other models are taken between indices of 1.
SurfaceProbabilities approximate_probabilities(const Surface& surface, double wavelength);

}  // namespace aktis
