#include <G4Material.hh>
#include <G4PhysicalConstants.hh>
#include <algorithm>
#include <cmath>

#include "core/model/birks.hpp"
#include "core/physics/optics_tables.hpp"
#include "io/gdml/optics.hpp"
#include "io/gdml/properties.hpp"

namespace aktis::gdml {
namespace {

constexpr std::pair<const char*, Particle> yield_prefixes[] = {
    {"ELECTRON", Particle::electron}, {"PROTON", Particle::proton},
    {"DEUTERON", Particle::deuteron}, {"TRITON", Particle::triton},
    {"ALPHA", Particle::alpha},       {"ION", Particle::ion}};

bool nearly_equal(const Curve& a, const Curve& b) {
  for (const Curve* curve : {&a, &b}) {
    std::vector<double> wavelengths = curve->wavelengths();
    wavelengths.push_back(400);
    for (const double w : wavelengths) {
      if (!(std::abs(a.at(w) - b.at(w)) <= 1e-9 * b.at(w))) return false;
    }
  }
  return true;
}

/// The group velocity without the points that lie in a step of the index, whose slope is infinite.
Curve velocity_beside_steps(const Curve& index) {
  Curve all = group_velocity(index);
  if (all.x.empty()) return all;
  Curve kept{{}, {}, Axis::energy};
  for (std::size_t i = 0; i < all.x.size(); ++i) {
    const std::size_t interval = i + 1 == all.x.size() ? index.x.size() - 2 : i - (i > 0 ? 1 : 0);
    if (index.x[interval + 1] < index.x[interval] * (1 + 2 * step_width)) continue;
    kept.x.push_back(all.x[i]);
    kept.y.push_back(all.y[i]);
  }
  if (kept.x.size() >= 2) return kept;
  kept = {index.x, index.y, Axis::energy};
  for (double& y : kept.y) y = speed_of_light / y;
  return kept;
}

/// GROUPVEL, unless it is just what follows from the index: Geant4 adds that to every RINDEX.
std::optional<Curve> own_group_velocity(const G4Material& source, Properties& properties,
                                        const Material& material) {
  properties.skip("GROUPVEL");
  std::optional<Curve> given = has_broken_velocity(source)
                                   ? velocity_beside_steps(material.refractive_index)
                                   : properties.curve("GROUPVEL", {1e-3, 1e6});
  if (given && nearly_equal(*given, group_velocity(material.refractive_index))) return {};
  return given;
}

/// The Einstein-Smoluchowski formula, at the points of the index:
/// 1 / length = k T beta / (6 pi) (2 pi / wavelength)^4 ((n^2 - 1) (n^2 + 2) / 3)^2.
std::optional<Curve> derived_rayleigh_length(const G4Material& source, Properties& properties) {
  const bool water = source.GetName() == "Water";
  if (!properties.has_curve("RINDEX")) return {};
  const std::optional<double> compressibility =
      water ? 7.658e-23 * CLHEP::m3 / CLHEP::MeV
            : properties.number("ISOTHERMAL_COMPRESSIBILITY", bounds::amount);
  if (!compressibility) return {};
  const double temperature = water ? 283.15 * CLHEP::kelvin : source.GetTemperature();
  const double strength = properties.number("RS_SCALE_FACTOR", bounds::amount).value_or(1) *
                          *compressibility * temperature * CLHEP::k_Boltzmann / (6 * pi);
  const G4PhysicsVector& index = *source.GetMaterialPropertiesTable()->GetProperty(kRINDEX);
  Curve length{{}, {}, Axis::energy};
  for (std::size_t i = 0; i < index.GetVectorLength(); ++i) {
    const double energy = index.Energy(i) / CLHEP::eV;
    if (energy <= (length.x.empty() ? 0 : length.x.back())) continue;
    const double k = index.Energy(i) / CLHEP::hbarc;
    const double square = index[i] * index[i];
    const double root = k * k * (square - 1) * (square + 2) / 3;
    length.x.push_back(energy);
    length.y.push_back(std::min(std::abs(1 / (strength * root * root)), bounds::endless));
  }
  if (length.x.empty()) return {};
  return length.x.size() == 1 ? Curve::constant(length.y[0]) : length;
}

std::optional<Mie> mie(Properties& properties) {
  const std::optional<Curve> length = properties.curve("MIEHG", bounds::amount);
  if (!length) return {};
  return Mie{*length, properties.required_number("MIEHG_FORWARD", bounds::cosine, 0),
             properties.required_number("MIEHG_BACKWARD", bounds::cosine, 0),
             properties.required_number("MIEHG_FORWARD_RATIO", bounds::share, 1)};
}

/// `suffix` is "" for the first shifter, and "2" for the second.
void add_shifter(Properties& properties, const std::string& suffix, bool exponential,
                 Material& material) {
  const std::optional<Curve> length = properties.curve("WLSABSLENGTH" + suffix, bounds::amount);
  if (!length) return;
  Reemission& shifter = material.reemission.emplace_back();
  shifter.absorption_length = *length;
  shifter.delay = exponential ? Delay::exponential : Delay::fixed;
  shifter.binned = true;
  shifter.cut_off = true;
  const std::optional<Curve> spectrum = properties.spectrum("WLSCOMPONENT" + suffix);
  shifter.probability = Curve::constant(spectrum ? 1 : 0);
  shifter.spectrum = spectrum.value_or(Curve{{2, 3}, {1, 1}, Axis::energy});
  if (!spectrum) return;
  shifter.decay_time = properties.required_number("WLSTIMECONSTANT" + suffix, bounds::time, 0);
  shifter.mean_photons =
      properties.number("WLSMEANNUMBERPHOTONS" + suffix, {0, limits::mean_photons});
}

/// Scintillation components by their numbers in Geant4, from 1.
using Components = std::map<int, ScintillationComponent>;

Components numbered_components(Properties& properties) {
  Components components;
  for (int i = 1; i <= 3; ++i) {
    const std::string n = std::to_string(i);
    const std::optional<Curve> spectrum = properties.spectrum("SCINTILLATIONCOMPONENT" + n);
    if (!spectrum) continue;
    components[i] = {
        *spectrum,
        properties.number("SCINTILLATIONYIELD" + n, bounds::amount).value_or(i == 1 ? 1 : 0),
        properties.required_number("SCINTILLATIONTIMECONSTANT" + n, bounds::time, 0),
        properties.number("SCINTILLATIONRISETIME" + n, bounds::time).value_or(0)};
  }
  return components;
}

/// The components under the property names of Geant4 10.
Components fast_and_slow_components(Properties& properties) {
  Components components;
  for (const auto& [i, speed] : {std::pair<int, std::string>{1, "FAST"}, {2, "SLOW"}}) {
    const std::optional<Curve> spectrum = properties.spectrum(speed + "COMPONENT");
    if (!spectrum) continue;
    components[i] = {*spectrum, 1,
                     properties.required_number(speed + "TIMECONSTANT", bounds::time, 0),
                     properties.number(speed + "SCINTILLATIONRISETIME", bounds::time).value_or(0)};
  }
  if (components.size() == 2) {
    components[1].fraction = properties.required_number("YIELDRATIO", bounds::share, 1);
    components[2].fraction = 1 - components[1].fraction;
  }
  return components;
}

std::optional<ParticleYield> particle_yield(Properties& properties, const std::string& prefix,
                                            Particle particle, const Components& components) {
  const std::optional<Curve> table = properties.yield_table(prefix + "YIELD");
  if (!table) return {};
  ParticleYield result{particle, table->x, table->y, {}, {}};
  bool own_fractions = false;
  for (const auto& [i, component] : components) {
    const std::string n = std::to_string(i);
    const auto fraction = properties.number((prefix + "YIELD").append(n), bounds::amount);
    own_fractions = own_fractions || fraction.value_or(0) > 0;
    result.fractions.push_back(fraction.value_or(i == 1 ? 1 : 0));
    result.decay_times.push_back(
        properties.number((prefix + "TIMECONSTANT").append(n), bounds::time)
            .value_or(component.decay_time));
  }
  if (!own_fractions) result.fractions.clear();
  return result;
}

std::optional<Scintillation> scintillation(const G4Material& source, Properties& properties) {
  Components components = numbered_components(properties);
  if (components.empty()) components = fast_and_slow_components(properties);
  if (components.empty()) return {};
  Scintillation result;
  double sum = 0;
  for (const auto& [i, component] : components) {
    result.components.push_back(component);
    sum += component.fraction;
  }
  if (sum == 0) result.components.front().fraction = 1;
  for (const auto& [name, particle] : yield_prefixes) {
    const auto yield =
        particle_yield(properties, std::string(name) + "SCINTILLATION", particle, components);
    if (yield) result.by_particle.push_back(*yield);
  }
  result.yield = result.by_particle.empty()
                     ? properties.required_number("SCINTILLATIONYIELD", bounds::amount, 0)
                     : properties.number("SCINTILLATIONYIELD", bounds::amount).value_or(0);
  result.resolution_scale = properties.required_number("RESOLUTIONSCALE", bounds::amount, 1);
  result.birks = source.GetIonisation()->GetBirksConstant();
  if (result.birks == 0) result.birks = builtin_birks_constant(bare_name(source.GetName()));
  result.binned = true;
  return result;
}

}  // namespace

bool has_broken_velocity(const G4Material& material) {
  const G4MaterialPropertiesTable* table = material.GetMaterialPropertiesTable();
  if (table == nullptr) return false;
  const G4PhysicsVector* index = table->GetProperty(kRINDEX);
  const G4PhysicsVector* velocity = table->GetProperty(kGROUPVEL);
  if (index == nullptr || velocity == nullptr) return false;
  bool repeats = false, stands_still = false;
  for (std::size_t i = 1; i < index->GetVectorLength(); ++i) {
    repeats = repeats || index->Energy(i) == index->Energy(i - 1);
  }
  for (std::size_t i = 0; i < velocity->GetVectorLength(); ++i) {
    stands_still = stands_still || !((*velocity)[i] > 0);
  }
  return repeats && stands_still;
}

Material convert_material(const G4Material& source, const ConvertOptions& options,
                          WarningGroups& warning_groups) {
  Material material;
  material.name = bare_name(source.GetName());
  material.rules = BoundaryRules::geant4;
  material.ranges = ranges_in(source);
  if (options.own_materials.count(material.name) != 0) return material;

  Properties properties(source.GetMaterialPropertiesTable(), material.name, options.where,
                        warning_groups);
  const std::optional<Curve> index = properties.curve("RINDEX", bounds::index);
  material.has_index = index.has_value();
  if (index) material.refractive_index = *index;
  material.group_velocity = own_group_velocity(source, properties, material);
  material.absorption_length = properties.curve("ABSLENGTH", bounds::amount);
  material.rayleigh_length = properties.curve("RAYLEIGH", bounds::amount);
  if (!material.rayleigh_length) {
    material.rayleigh_length = derived_rayleigh_length(source, properties);
  }
  material.mie = mie(properties);
  add_shifter(properties, "", options.exponential_wls, material);
  add_shifter(properties, "2", options.exponential_wls2, material);
  material.scintillation = scintillation(source, properties);
  if (properties.has_curve("REALRINDEX") && properties.has_curve("IMAGINARYRINDEX")) {
    for (const char* name : {"REALRINDEX", "IMAGINARYRINDEX"}) {
      properties.warn(
          {"gdml-complex-index-ignored",
           "Aktis does not model a material's complex index, which Geant4 uses at metals"},
          name);
    }
  }
  properties.warn_of_unread("materials");
  return material;
}

}  // namespace aktis::gdml
