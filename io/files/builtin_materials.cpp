#include "io/files/builtin_materials.hpp"

#include <array>
#include <cmath>

#include "core/transform.hpp"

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

// Each gives n^2 at a wavelength in nm. docs/materials.md names their sources.

double water(double wavelength) {
  constexpr Resonances sum{1,
                           {{{5.684027565e-1, 5.101829712e-3},
                             {1.726177391e-1, 1.821153936e-2},
                             {2.086189578e-2, 2.620722293e-2},
                             {1.130748688e-1, 1.069792721e1}}}};
  return sum.at(wavelength);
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

double fused_silica(double wavelength) {
  constexpr Resonances sum{1,
                           {{{0.6961663, squared(0.0684043)},
                             {0.4079426, squared(0.1162414)},
                             {0.8974794, squared(9.896161)}}}};
  return sum.at(wavelength);
}

double borosilicate(double wavelength) {
  constexpr Resonances sum{
      1, {{{1.03961212, 0.00600069867}, {0.231792344, 0.0200179144}, {1.01046945, 103.560653}}}};
  return sum.at(wavelength);
}

double acrylic(double wavelength) {
  constexpr Resonances sum{1, {{{0.99654, 0.00787}, {0.18964, 0.02191}, {0.00411, 3.85727}}}};
  return sum.at(wavelength);
}

struct Formula {
  std::string_view name;
  double (*permittivity)(double wavelength);
  double shortest, longest;    ///< nm: where it is tabulated
  double temperature = 0;      ///< K; of a liquid that scatters
  double compressibility = 0;  ///< isothermal, in 1/Pa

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
    {"water", water, 182, 1129},
    {"liquid_argon", liquid_argon, 116, 660, 90, 2.18e-9},
    {"liquid_xenon", liquid_xenon, 160, 644, 161.35, 1.68e-9},
    {"fused_silica", fused_silica, 210, 3710},
    {"borosilicate", borosilicate, 300, 2500},
    {"acrylic", acrylic, 405, 1083},
}};

/// Steps of 0.2% keep the slope, and with it the group velocity, true near a resonance.
std::vector<double> wavelengths(const Formula& formula) {
  std::vector<double> result{formula.shortest};
  while (result.back() * 1.003 < formula.longest) result.push_back(result.back() * 1.002);
  result.push_back(formula.longest);
  return result;
}

Material tabulate(const Formula& formula) {
  Material material;
  material.name = formula.name;
  material.refractive_index = {wavelengths(formula), {}};
  if (formula.compressibility > 0) material.rayleigh_length = material.refractive_index;
  for (const double wavelength : material.refractive_index.x) {
    material.refractive_index.y.push_back(std::sqrt(formula.permittivity(wavelength)));
    if (material.rayleigh_length)
      material.rayleigh_length->y.push_back(formula.rayleigh_length(wavelength));
  }
  return material;
}

}  // namespace

std::vector<std::string> builtin_material_names() {
  std::vector<std::string> names;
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
