// Converts a G4OpticalSurface into a Surface.
#include <G4OpticalSurface.hh>
#include <G4Physics2DVector.hh>
#include <array>
#include <cmath>

#include "core/base/format.hpp"
#include "io/gdml/optics.hpp"
#include "io/gdml/properties.hpp"

namespace aktis::gdml {
namespace {

using Type = Geant4Surface::Type;
using Model = Geant4Surface::Model;
using Finish = Geant4Surface::Finish;

constexpr double nanometre = 1e-6;  // mm

// In the order of Geant4's enumerations.
constexpr std::array models{Model::glisur, Model::unified, Model::lut, Model::davis,
                            Model::dichroic};
constexpr std::array finishes{
    Finish::polished, Finish::polished_front_painted, Finish::polished_back_painted,
    Finish::ground,   Finish::ground_front_painted,   Finish::ground_back_painted};
static_assert(G4OpticalSurfaceModel::dichroic == 4 && groundbackpainted == 5);

/// Geant4's table holds percent, by wavelength in nm and angle in degrees.
AngleTable dichroic_table(const G4Physics2DVector& table, Properties& properties) {
  AngleTable result;
  for (std::size_t j = 0; j < table.GetLengthY(); ++j) {
    AngleRow row;
    row.angle = properties.bounded("a dichroic angle", table.GetY(j), {0, 90});
    if (!result.rows.empty() && row.angle <= result.rows.back().angle) continue;
    row.transmit.y.clear();
    for (std::size_t i = 0; i < table.GetLengthX(); ++i) {
      if (!(table.GetX(i) > (row.transmit.x.empty() ? 0 : row.transmit.x.back()))) continue;
      row.transmit.x.push_back(table.GetX(i));
      row.transmit.y.push_back(properties.bounded("a dichroic transmittance",
                                                  table.GetValue(i, j) / 100, bounds::share));
    }
    if (!row.transmit.x.empty()) result.rows.push_back(row);
  }
  return result;
}

void read_probabilities(Properties& properties, Geant4Surface& surface) {
  const auto share = [&](const char* name) {
    return properties.curve(name, bounds::share).value_or(Curve{});
  };
  surface.reflectivity = properties.curve("REFLECTIVITY", bounds::share);
  surface.transmittance = share("TRANSMITTANCE");
  surface.efficiency = share("EFFICIENCY");
  if (surface.model != Model::unified) return;
  surface.lobe = share("SPECULARLOBECONSTANT");
  surface.spike = share("SPECULARSPIKECONSTANT");
  surface.backscatter = share("BACKSCATTERCONSTANT");
}

void read_layers(Properties& properties, Geant4Surface& surface) {
  if (surface.is_back_painted()) surface.gap_index = properties.curve("RINDEX", bounds::index);
  if (properties.has_curve("RINDEX")) properties.skip("GROUPVEL");  // Geant4 adds it to any index
  if (properties.has_curve("REALRINDEX") && properties.has_curve("IMAGINARYRINDEX")) {
    surface.complex_index = {*properties.curve("REALRINDEX", bounds::index),
                             *properties.curve("IMAGINARYRINDEX", {0, bounds::index.upper})};
  }
  if (surface.type != Type::coated) return;
  surface.coating_index =
      properties.curve("COATEDRINDEX", bounds::index).value_or(Curve::constant(1));
  surface.coating_thickness_nm =
      properties.number("COATEDTHICKNESS", {0, 1e3}).value_or(0) / nanometre;
  surface.frustrated_transmission =
      properties.number("COATEDFRUSTRATEDTRANSMISSION", {-HUGE_VAL, HUGE_VAL}).value_or(1) != 0;
}

Geant4Surface analytic_surface(const G4OpticalSurface& source, Type type, Properties& properties) {
  Geant4Surface surface;
  surface.type = type;
  surface.model = models.at(source.GetModel());
  surface.finish =
      source.GetFinish() < finishes.size() ? finishes[source.GetFinish()] : Finish::other;
  surface.sigma_alpha = properties.bounded("sigma_alpha", source.GetSigmaAlpha(), {0, 1e3});
  surface.polish = properties.bounded("polish", source.GetPolish(), bounds::share);
  surface.roughness_nm = properties.number("SURFACEROUGHNESS", {0, 1e3}).value_or(0) / nanometre;
  read_probabilities(properties, surface);
  read_layers(properties, surface);
  properties.warn_of_unread("surfaces");
  return surface;
}

SurfaceModel model_of(const G4OpticalSurface& source, Properties& properties) {
  switch (source.GetType()) {
    case dielectric_dielectric:
      return analytic_surface(source, Type::dielectric_dielectric, properties);
    case dielectric_metal:
      return analytic_surface(source, Type::dielectric_metal, properties);
    case coated:
      return analytic_surface(source, Type::coated, properties);
    case dielectric_LUT:
      return UnmodelledSurface{"dielectric_LUT"};
    case dielectric_LUTDAVIS:
      return UnmodelledSurface{"dielectric_LUTDAVIS"};
    case dielectric_dichroic:
      break;
    default:
      return UnmodelledSurface{"firsov, x_ray or unknown"};
  }
  const G4Physics2DVector* table = const_cast<G4OpticalSurface&>(source).GetDichroicVector();
  const AngleTable rows = table != nullptr ? dichroic_table(*table, properties) : AngleTable{};
  if (rows.rows.empty()) return UnmodelledSurface{"dielectric_dichroic without G4DICHROICDATA"};
  Geant4Surface surface = analytic_surface(source, Type::dielectric_dichroic, properties);
  surface.dichroic = rows;
  return surface;
}

}  // namespace

std::string bare_name(const std::string& name) {
  const std::size_t digits = name.find_last_not_of("0123456789abcdef");
  const bool address = digits != std::string::npos && digits > 1 && digits + 6 < name.size() &&
                       name.compare(digits - 1, 2, "0x") == 0;
  if (address) return name.substr(0, digits - 1);
  return name.empty() ? "unnamed" : name;
}

Surface convert_surface(const G4OpticalSurface& source, const ConvertOptions& options,
                        WarningGroups& warning_groups) {
  Surface surface;
  surface.name = bare_name(source.GetName());
  if (options.own_surfaces.count(surface.name) != 0) return surface;
  Properties properties(source.GetMaterialPropertiesTable(), surface.name, options.where,
                        warning_groups);
  surface.beyond.end_value = true;
  surface.model = model_of(source, properties);
  if (const auto* unmodelled = std::get_if<UnmodelledSurface>(&surface.model)) {
    warning_groups.add(
        {"gdml-surface-not-modelled",
         "Aktis does not model these surfaces, so a config must replace them before a run"},
        quote(surface.name), unmodelled->kind);
  }
  return surface;
}

}  // namespace aktis::gdml
