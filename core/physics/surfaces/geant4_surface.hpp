// Geant4's analytic surfaces, as G4OpBoundaryProcess has them. docs/methods/physics.md states their
// rules. Names in capitals are those of Geant4's properties.
#pragma once

#include "core/physics/surfaces/geant4_boundary.hpp"

namespace aktis {

/// A G4OpticalSurface with its properties, each as it was given: what Geant4 ignores for a type,
/// model or finish is ignored here too.
struct Geant4Surface {
  enum class Type { dielectric_dielectric, dielectric_metal, dielectric_dichroic, coated };
  /// Geant4 uses a look-up table only if the type asks for one, whatever the model.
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
  double sigma_alpha = 0;   ///< radians; GetSigmaAlpha()
  double polish = 1;        ///< GetPolish()
  double roughness_nm = 0;  ///< SURFACEROUGHNESS

  std::optional<Curve> reflectivity;  ///< if left out, it follows from `complex_index`, or is 1
  Curve transmittance, efficiency;
  Curve lobe, spike, backscatter;             ///< SPECULARLOBECONSTANT and so on
  std::optional<Curve> gap_index;             ///< the surface's own RINDEX
  std::optional<ComplexIndex> complex_index;  ///< if it has both REALRINDEX and IMAGINARYRINDEX

  Curve coating_index = Curve::constant(1);  ///< COATEDRINDEX
  double coating_thickness_nm = 0;           ///< COATEDTHICKNESS
  bool frustrated_transmission = true;       ///< COATEDFRUSTRATEDTRANSMISSION

  AngleTable dichroic;  ///< only for that type; of its rows, only `transmit` counts

  bool is_front_painted() const {
    return finish == Finish::polished_front_painted || finish == Finish::ground_front_painted;
  }
  bool is_back_painted() const {
    return finish == Finish::polished_back_painted || finish == Finish::ground_back_painted;
  }
  /// Such a surface does nothing within one material, and needs an index on both sides.
  bool is_bare_dielectric() const {
    return type == Type::dielectric_dielectric &&
           (finish == Finish::polished || finish == Finish::ground);
  }

  void fields(FieldVisitor& surface) {
    surface.object("geant4", [this](FieldVisitor& f) {
      f.choice({"type", Presence::required}, "type of surface", type,
               {{"dielectric_dielectric", Type::dielectric_dielectric},
                {"dielectric_metal", Type::dielectric_metal},
                {"dielectric_dichroic", Type::dielectric_dichroic},
                {"coated", Type::coated}});
      f.choice("model", "model", model,
               {{"glisur", Model::glisur},
                {"unified", Model::unified},
                {"LUT", Model::lut},
                {"DAVIS", Model::davis},
                {"dichroic", Model::dichroic}});
      f.choice("finish", "finish", finish,
               {{"polished", Finish::polished},
                {"polishedfrontpainted", Finish::polished_front_painted},
                {"polishedbackpainted", Finish::polished_back_painted},
                {"ground", Finish::ground},
                {"groundfrontpainted", Finish::ground_front_painted},
                {"groundbackpainted", Finish::ground_back_painted},
                {"other", Finish::other}});
      f.number("sigma_alpha", sigma_alpha, 0, 1e6);
      f.number("polish", polish, 0, 1);
      f.number("roughness_nm", roughness_nm, 0, limits::thickness_nm);
      f.optional_curve("reflectivity", reflectivity, CurveKind::probability);
      f.curve({"transmittance", Presence::omit_zero}, transmittance, CurveKind::probability);
      f.curve({"efficiency", Presence::omit_zero}, efficiency, CurveKind::efficiency);
      f.curve({"lobe", Presence::omit_zero}, lobe, CurveKind::probability);
      f.curve({"spike", Presence::omit_zero}, spike, CurveKind::probability);
      f.curve({"backscatter", Presence::omit_zero}, backscatter, CurveKind::probability);
      f.optional_curve("gap_index", gap_index, CurveKind::index);
      f.optional_object("complex_index", complex_index);
      f.curve("coating_index", coating_index, CurveKind::layer_index);
      f.number("coating_thickness_nm", coating_thickness_nm, 0, limits::thickness_nm);
      f.flag("frustrated_transmission", frustrated_transmission);
      if (type == Type::dielectric_dichroic) {
        dichroic.row_fields(f, "dichroic", [](FieldVisitor& columns, AngleRow& row) {
          columns.curve({"transmit", Presence::required}, row.transmit, CurveKind::probability);
        });
      } else {
        f.require(!f.has("dichroic", false), "dichroic",
                  R"(this is for the type "dielectric_dichroic")");
      }
    });
  }

  bool can_detect() const { return type != Type::dielectric_dichroic && efficiency.maximum() > 0; }

  SurfaceProbabilities approximate(double wavelength) const {
    if (type == Type::dielectric_dichroic) {
      const double reflected = 1 - dichroic.rows.front().transmit.at(wavelength);
      return {0, 0, 0, reflected, false, dichroic.approximate(wavelength).transmits_otherwise};
    }
    const double detected = efficiency.at(wavelength);
    if (type == Type::coated) return {detected, detected > 0 ? 1 - detected : 0, 0, 0, false, true};
    double reflected = complex_index ? complex_index->reflectance(wavelength) : 1;
    if (reflectivity) reflected = reflectivity->at(wavelength);
    const double absorbed = std::max(1 - reflected - transmittance.at(wavelength), 0.0);
    SurfaceProbabilities p{absorbed * detected, absorbed * (1 - detected), 0, 0};
    if (type == Type::dielectric_metal || is_front_painted() || is_back_painted()) {
      (finish < Finish::ground ? p.specular : p.diffuse) = reflected;
    }
    return p;
  }

  Geant4SurfaceRecord::Kind kind() const {
    using Kind = Geant4SurfaceRecord::Kind;
    if (is_back_painted() && !gap_index) return Kind::black;
    if (type == Type::dielectric_metal) return Kind::metal;
    if (type == Type::dielectric_dichroic) return Kind::dichroic;
    if (type == Type::coated) return Kind::coated;
    if (is_back_painted()) return Kind::back_painted;
    return is_front_painted() ? Kind::front_painted : Kind::dielectric;
  }

  template <class Tables>
  std::uint32_t add_to(Tables& tables) const {
    const bool polished = finish == Finish::polished;
    const auto if_unified = [&](const Curve& curve) {
      return tables.add_curve(model == Model::unified ? curve : Curve{});
    };
    const ComplexIndex index = complex_index.value_or(ComplexIndex{});
    Geant4SurfaceRecord r;
    r.kind = kind();
    r.ground = finish == Finish::ground;
    r.ground_paint =
        finish == Finish::ground_front_painted || finish == Finish::ground_back_painted;
    r.needs_two_media = is_bare_dielectric();
    r.gaussian_facets = model != Model::glisur && model != Model::dichroic;
    r.unified = !polished && (type == Type::dielectric_dielectric ? model == Model::unified
                                                                  : model != Model::glisur);
    r.complex = complex_index.has_value();
    r.given_reflectivity = reflectivity || !complex_index;
    r.frustrated = frustrated_transmission;
    if (!polished) r.spread = static_cast<float>(r.gaussian_facets ? sigma_alpha : 1 - polish);
    r.roughness = static_cast<float>(roughness_nm);
    r.thickness = static_cast<float>(coating_thickness_nm);
    r.first_row = dichroic.add_to(tables);
    r.reflectivity = tables.add_curve(reflectivity.value_or(Curve::constant(1)));
    r.transmittance = tables.add_curve(transmittance);
    r.efficiency = tables.add_curve(efficiency);
    r.lobe = if_unified(lobe);
    r.spike = if_unified(spike);
    r.backscatter = if_unified(backscatter);
    r.real = tables.add_curve(index.real);
    r.imaginary = tables.add_curve(index.imaginary);
    r.layer = tables.add_curve(type == Type::coated ? coating_index : gap_index.value_or(Curve{}));
    return tables.add_record(r);
  }

  static constexpr SurfaceSampling sampling = SurfaceSampling::iterative;

  AKTIS_FUNCTION static Process interact(const OpticsView& optics, std::uint32_t surface,
                                         BoundaryState& state, const Uniforms& u,
                                         const RandomStream& draws) {
    const auto& record = optics.record<Geant4SurfaceRecord>(optics.surfaces[surface].record);
    return Geant4Boundary(optics, record, state, draws).interact(u);
  }
};

}  // namespace aktis
