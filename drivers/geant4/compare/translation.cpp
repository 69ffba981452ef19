#include "drivers/geant4/compare/translation.hpp"

#include <G4MaterialPropertiesTable.hh>
#include <G4OpticalSurface.hh>
#include <algorithm>
#include <functional>
#include <set>

#include "core/base/error.hpp"
#include "core/physics/optics_tables.hpp"
#include "drivers/geant4/units.hpp"

namespace aktis::compare {
namespace {

using PropertiesTable = G4MaterialPropertiesTable;

constexpr double infinite_length = 1e30;  // mm

[[noreturn]] void refuse_optics(const std::string& where, const std::string& what) {
  throw InputError(where, "Geant4 has no " + what + ", so this cannot be compared");
}

bool is_linear_in_energy(const Curve& curve) {
  return curve.x.empty() || (curve.axis == Axis::energy && !curve.coefficient);
}

/// The energies of the curves' points, ascending. If `dense`, more are put between them, 0.1%
/// apart, for a curve that Geant4's interpolation in energy would otherwise change.
std::vector<double> sample_energies(std::initializer_list<const Curve*> curves, bool dense) {
  std::set<double> points;
  for (const Curve* curve : curves) {
    for (const double nm : curve->wavelengths()) points.insert(geant4::energy_of(nm));
  }
  if (points.size() < 2) return {CLHEP::eV, 10 * CLHEP::eV};
  std::vector<double> energies{*points.begin()};
  for (const double point : points) {
    while (dense && energies.back() * 1.0015 < point) energies.push_back(energies.back() * 1.001);
    if (point > energies.back()) energies.push_back(point);
  }
  return energies;
}

void add_property(PropertiesTable& table, const std::string& key,
                  const std::vector<double>& energies,
                  const std::function<double(double nm)>& value) {
  std::vector<double> values;
  values.reserve(energies.size());
  for (const double energy : energies) values.push_back(value(geant4::wavelength_of(energy)));
  table.AddProperty(key, energies, values);
}

void add_property(PropertiesTable& table, const std::string& key, const Curve& curve) {
  add_property(table, key, sample_energies({&curve}, !is_linear_in_energy(curve)), [&](double nm) {
    return curve.coefficient ? std::min(1 / curve.at(nm), infinite_length) : curve.at(nm);
  });
}

void add_shifter(PropertiesTable& table, const std::string& suffix, const Reemission& shifter,
                 Delay delay, const std::string& where) {
  const std::vector<double>& probabilities = shifter.probability.y;
  if (std::any_of(probabilities.begin(), probabilities.end(), [](double p) { return p != 1; })) {
    refuse_optics(where, "shifter with a probability below 1");
  }
  if (!shifter.cut_off) {
    refuse_optics(where, "shifter whose spectrum is not cut off at the absorbed energy");
  }
  if (shifter.binned && shifter.spectrum.axis != Axis::energy) {
    refuse_optics(where, "spectrum that is binned in wavelength");
  }
  if (shifter.delay != delay && shifter.decay_time > 0) {
    refuse_optics(where, "shifter with another kind of delay than /geometry/wls_delay");
  }
  add_property(table, "WLSABSLENGTH" + suffix, shifter.absorption_length);
  // Geant4 takes a spectrum as a density in energy that is uniform between two points.
  const Curve& spectrum = shifter.spectrum;
  add_property(
      table, "WLSCOMPONENT" + suffix, sample_energies({&spectrum}, !shifter.binned),
      [&](double nm) { return spectrum.at(nm) * (spectrum.axis == Axis::energy ? 1 : nm * nm); });
  table.AddConstProperty("WLSTIMECONSTANT" + suffix, shifter.decay_time);
  if (shifter.mean_photons) {
    table.AddConstProperty("WLSMEANNUMBERPHOTONS" + suffix, *shifter.mean_photons);
  }
}

/// A default surface that lets nothing pass equals a ground metal with a specular spike.
G4OpticalSurface* translate_default(const std::string& name, const DefaultSurface& s,
                                    const std::string& where) {
  if (s.reemission) refuse_optics(where, "surface that emits light again");
  const std::vector<double> energies =
      sample_energies({&s.detect, &s.absorb, &s.diffuse, &s.specular}, true);
  const auto reflected = [&](double nm) { return s.diffuse.at(nm) + s.specular.at(nm); };
  const auto absorbed = [&](double nm) { return s.detect.at(nm) + s.absorb.at(nm); };
  for (const double energy : energies) {
    const double nm = geant4::wavelength_of(energy);
    if (reflected(nm) + absorbed(nm) < 1 - 1e-6) {
      refuse_optics(where,
                    "surface of the default model whose probabilities add up to less than 1");
    }
  }
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  auto* table = new PropertiesTable;
  add_property(*table, "REFLECTIVITY", energies, reflected);
  add_property(*table, "EFFICIENCY", energies,
               [&](double nm) { return share(s.detect.at(nm), absorbed(nm)); });
  add_property(*table, "SPECULARSPIKECONSTANT", energies,
               [&](double nm) { return share(s.specular.at(nm), reflected(nm)); });
  auto* surface = new G4OpticalSurface(name, unified, ground, dielectric_metal, 0);
  surface->SetMaterialPropertiesTable(table);
  return surface;
}

PropertiesTable* properties_of(const Geant4Surface& s) {
  auto* table = new PropertiesTable;
  if (s.reflectivity) add_property(*table, "REFLECTIVITY", *s.reflectivity);
  add_property(*table, "TRANSMITTANCE", s.transmittance);
  add_property(*table, "EFFICIENCY", s.efficiency);
  add_property(*table, "SPECULARLOBECONSTANT", s.lobe);
  add_property(*table, "SPECULARSPIKECONSTANT", s.spike);
  add_property(*table, "BACKSCATTERCONSTANT", s.backscatter);
  if (s.gap_index) add_property(*table, "RINDEX", *s.gap_index);
  if (s.complex_index) {
    add_property(*table, "REALRINDEX", s.complex_index->real);
    add_property(*table, "IMAGINARYRINDEX", s.complex_index->imaginary);
  }
  add_property(*table, "COATEDRINDEX", s.coating_index);
  table->AddConstProperty("SURFACEROUGHNESS", s.roughness_nm * CLHEP::nm);
  table->AddConstProperty("COATEDTHICKNESS", s.coating_thickness_nm * CLHEP::nm);
  table->AddConstProperty("COATEDFRUSTRATEDTRANSMISSION", s.frustrated_transmission ? 1 : 0);
  return table;
}

G4OpticalSurface* translate_geant4(const std::string& name, const Geant4Surface& s,
                                   const std::string& where) {
  using Type = Geant4Surface::Type;
  if (s.type == Type::dielectric_dichroic) {
    refuse_optics(where, "way to take a dichroic table from us");
  }
  constexpr G4OpticalSurfaceModel models[] = {glisur, unified, LUT, DAVIS, dichroic};
  constexpr G4OpticalSurfaceFinish finishes[] = {
      polished,           polishedfrontpainted, polishedbackpainted, ground,
      groundfrontpainted, groundbackpainted,    polishedair};
  const G4SurfaceType type = s.type == Type::coated             ? coated
                             : s.type == Type::dielectric_metal ? dielectric_metal
                                                                : dielectric_dielectric;
  auto* surface = new G4OpticalSurface(name, models[static_cast<int>(s.model)],
                                       finishes[static_cast<int>(s.finish)], type);
  surface->SetSigmaAlpha(s.sigma_alpha);
  surface->SetPolish(s.polish);
  surface->SetMaterialPropertiesTable(properties_of(s));
  return surface;
}

}  // namespace

void set_group_velocity(G4MaterialPropertiesTable& table, const Material& material) {
  add_property(table, "GROUPVEL",
               material.group_velocity.value_or(group_velocity(material.refractive_index)));
}

G4MaterialPropertiesTable* translate(const Material& material, Delay delay,
                                     const std::string& where) {
  auto* table = new PropertiesTable;
  if (material.has_index) add_property(*table, "RINDEX", material.refractive_index);
  if (material.group_velocity || !is_linear_in_energy(material.refractive_index)) {
    set_group_velocity(*table, material);
  }
  if (material.absorption_length) add_property(*table, "ABSLENGTH", *material.absorption_length);
  // Without RAYLEIGH, Geant4 would calculate a length for a material named Water.
  add_property(*table, "RAYLEIGH",
               material.rayleigh_length.value_or(Curve::constant(infinite_length)));
  if (material.mie) {
    add_property(*table, "MIEHG", material.mie->length);
    table->AddConstProperty("MIEHG_FORWARD", material.mie->forward);
    table->AddConstProperty("MIEHG_BACKWARD", material.mie->backward);
    table->AddConstProperty("MIEHG_FORWARD_RATIO", material.mie->forward_ratio);
  }
  if (material.reemission.size() > 2) refuse_optics(where, "material with more than two shifters");
  for (std::size_t i = 0; i < material.reemission.size(); ++i) {
    add_shifter(*table, i == 0 ? "" : "2", material.reemission[i], delay, where);
  }
  return table;
}

G4OpticalSurface* translate(const Surface& surface, const std::string& where) {
  if (const auto* model = std::get_if<DefaultSurface>(&surface.model)) {
    return translate_default(surface.name, *model, where);
  }
  if (const auto* model = std::get_if<Geant4Surface>(&surface.model)) {
    return translate_geant4(surface.name, *model, where);
  }
  refuse_optics(where, "surface of this model");
}

}  // namespace aktis::compare
