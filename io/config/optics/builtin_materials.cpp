#include "io/config/optics/builtin_materials.hpp"

#include <array>
#include <cmath>

#include "core/math/transform.hpp"

namespace aktis {
namespace {

/// A sum over resonances: a + sum of b L^2 / (L^2 - c), with the wavelength L in um.
struct Resonances {
  struct Term {
    double b = 0, c = 0;
  };

  double a;
  std::array<Term, 4> terms;

  constexpr double at(double wavelength) const {
    const double square = wavelength * wavelength / 1e6;
    double sum = a;
    for (const Term& term : terms) sum += term.b * square / (square - term.c);
    return sum;
  }
};

constexpr double squared(double x) { return x * x; }

/// n^2 from Lorentz and Lorenz's (n^2 - 1) / (n^2 + 2).
constexpr double from_lorentz_lorenz(double ratio) { return (1 + 2 * ratio) / (1 - ratio); }

// docs/reference/materials.md names the sources of these formulas for n^2.

constexpr Resonances water{1,
                           {{{5.684027565e-1, 5.101829712e-3},
                             {1.726177391e-1, 1.821153936e-2},
                             {2.086189578e-2, 2.620722293e-2},
                             {1.130748688e-1, 1.069792721e1}}}};
constexpr Resonances fused_silica{1,
                                  {{{0.6961663, squared(0.0684043)},
                                    {0.4079426, squared(0.1162414)},
                                    {0.8974794, squared(9.896161)}}}};
constexpr Resonances borosilicate{
    1, {{{1.03961212, 0.00600069867}, {0.231792344, 0.0200179144}, {1.01046945, 103.560653}}}};
constexpr Resonances acrylic{1, {{{0.99654, 0.00787}, {0.18964, 0.02191}, {0.00411, 3.85727}}}};

template <const Resonances& Sum>
double sellmeier(double wavelength) {
  return Sum.at(wavelength);
}

double liquid_argon(double wavelength) {
  constexpr Resonances sum{0.335, {{{0.099, squared(0.1066)}, {0.008, squared(0.9083)}}}};
  return from_lorentz_lorenz(sum.at(wavelength) / 3);
}

/// The dispersion of the gas, scaled to the liquid's measured index at one wavelength.
double liquid_xenon(double wavelength) {
  constexpr Resonances gas{0,
                           {{{0.00322869 / 46.301, 1 / 46.301},
                             {0.00355393 / 59.578, 1 / 59.578},
                             {0.0606764 / 112.74, 1 / 112.74}}}};
  constexpr double measured = squared(1.3918);
  constexpr double scale = (measured - 1) / (measured + 2) / gas.at(546.1);
  return from_lorentz_lorenz(scale * gas.at(wavelength));
}

/// A Gaussian line, out to 3.4 standard deviations, which is within both liquids' tables.
Curve emission_line(double peak, double sigma) {
  Curve spectrum{{}, {}};
  for (int i = -17; i <= 17; ++i) {
    spectrum.x.push_back(peak + 0.2 * i * sigma);
    spectrum.y.push_back(std::exp(-squared(0.2 * i) / 2));
  }
  return spectrum;
}

/// A yield in photons per MeV that does not depend on the energy.
ParticleYield linear_yield(Particle particle, double yield, std::vector<double> fractions) {
  return {particle, {0, 1}, {0, yield}, std::move(fractions), {}};
}

// Both scintillation models are for the pure liquid without an electric field.
// docs/reference/materials.md names their sources.

Scintillation argon_scintillation() {
  constexpr double highest_yield = 1e6 / 19.5;
  const Curve spectrum = emission_line(128, 2.9);
  Scintillation light;
  light.yield = 0.8 * highest_yield;
  light.components = {{spectrum, 0.23, 7}, {spectrum, 0.77, 1600}};
  light.by_particle = {linear_yield(Particle::alpha, 0.7 * highest_yield, {0.69, 0.31}),
                       linear_yield(Particle::ion, 0.3 * highest_yield, {0.75, 0.25})};
  return light;
}

Scintillation xenon_scintillation() {
  const Curve spectrum = emission_line(174.8, 10.2 / 2.355);
  Scintillation light;
  light.yield = 1e6 / 21.6;
  light.components = {{spectrum, 0, 4.3}, {spectrum, 0, 22}, {spectrum, 1, 45}};
  light.by_particle = {linear_yield(Particle::alpha, 1.1 * light.yield, {0.7, 0.3, 0}),
                       linear_yield(Particle::ion, 0.22 * light.yield, {0.21, 0.79, 0})};
  return light;
}

struct Formula {
  std::string_view name;
  double (*permittivity)(double wavelength);  ///< n^2 at a wavelength in nm
  double shortest, longest;                   ///< nm: where it is tabulated
  double temperature = 0;                     ///< K; of a liquid that scatters
  double compressibility = 0;                 ///< isothermal, in 1/Pa
  Scintillation (*scintillation)() = nullptr;

  /// Einstein and Smoluchowski's scattering by fluctuations of density, in mm:
  /// 1 / l = 8 pi^3 / (27 L^4) k T kappa ((n^2 - 1) (n^2 + 2))^2.
  double rayleigh_length(double wavelength) const {
    constexpr double boltzmann = 1.380649e-23;
    const double e = permittivity(wavelength);
    const double polarizability = (e - 1) * (e + 2);
    const double square = wavelength * wavelength * 1e-18;  // m^2
    return 1000 * 27 * square * square /
           (8 * pi * pi * pi * boltzmann * temperature * compressibility * polarizability *
            polarizability);
  }
};

constexpr std::array<Formula, 6> formulas{{
    {"water", sellmeier<water>, 182, 1129},
    {"liquid_argon", liquid_argon, 116, 660, 90, 2.30e-9, argon_scintillation},
    {"liquid_xenon", liquid_xenon, 160, 644, 161.35, 1.59e-9, xenon_scintillation},
    {"fused_silica", sellmeier<fused_silica>, 210, 3710},
    {"borosilicate", sellmeier<borosilicate>, 300, 2500},
    {"acrylic", sellmeier<acrylic>, 405, 1083},
}};

Material tabulate(const Formula& formula) {
  Material material;
  material.name = formula.name;
  // Steps of 0.2% keep the slope, and with it the group velocity, true near a resonance.
  std::vector<double> x{formula.shortest};
  while (x.back() * 1.003 < formula.longest) x.push_back(x.back() * 1.002);
  x.push_back(formula.longest);
  material.refractive_index = {x, {}};
  if (formula.compressibility > 0) material.rayleigh_length = material.refractive_index;
  for (const double wavelength : x) {
    material.refractive_index.y.push_back(std::sqrt(formula.permittivity(wavelength)));
    if (material.rayleigh_length)
      material.rayleigh_length->y.push_back(formula.rayleigh_length(wavelength));
  }
  if (formula.scintillation != nullptr) material.scintillation = formula.scintillation();
  return material;
}

}  // namespace

Words builtin_material_names() {
  Words names;
  names.reserve(formulas.size());
  for (const Formula& formula : formulas) names.emplace_back(formula.name);
  return names;
}

std::optional<Material> builtin_material(std::string_view name) {
  for (const Formula& formula : formulas) {
    if (formula.name == name) return tabulate(formula);
  }
  return std::nullopt;
}

}  // namespace aktis
