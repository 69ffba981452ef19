// The default surface: four probabilities that depend only on the wavelength, and optionally a
// wavelength shifter.
#pragma once

#include "core/model/material.hpp"
#include "core/physics/surfaces/surface_model.hpp"

namespace aktis {

struct DefaultSurface {
  /// Their sum is at most 1, but for rounding. The rest of the light meets the bare boundary.
  Curve detect{}, absorb{}, diffuse{}, specular{};
  /// Emits again what `absorb` takes. It has no `absorption_length` and no `mean_photons`.
  std::optional<Reemission> reemission{};

  void fields(FieldVisitor& f) {
    f.curve({"detect", Presence::omit_zero}, detect, CurveKind::efficiency);
    f.curve({"absorb", Presence::omit_zero}, absorb, CurveKind::probability);
    f.curve({"diffuse", Presence::omit_zero}, diffuse, CurveKind::probability);
    f.curve({"specular", Presence::omit_zero}, specular, CurveKind::probability);
    f.require_sum_at_most_one(
        {{"detect", &detect}, {"absorb", &absorb}, {"diffuse", &diffuse}, {"specular", &specular}});
    f.optional_object("reemission", reemission);
    f.require(!reemission || absorb.maximum() > 0, "reemission",
              R"(only what the surface absorbs is emitted again, but its "absorb" is 0)");
  }

  bool can_detect() const { return detect.maximum() > 0; }

  SurfaceProbabilities approximate(double wavelength) const {
    return {detect.at(wavelength), absorb.at(wavelength), diffuse.at(wavelength),
            specular.at(wavelength)};
  }

  /// Returns the shifter's index among the components, or none.
  template <class Tables>
  std::uint32_t add_to(Tables& tables) const {
    tables.set_default_record({tables.add_curve(detect), tables.add_curve(absorb),
                               tables.add_curve(diffuse), tables.add_curve(specular)});
    return reemission ? tables.add_shifter(*reemission) : none;
  }

  static constexpr SurfaceSampling sampling = SurfaceSampling::probabilities;

  /// For weighted runs and shifting surfaces. All others use `interact_inline`.
  AKTIS_FUNCTION static OutcomeProbabilities probabilities(const OpticsView& optics,
                                                           std::uint32_t surface,
                                                           const BoundaryState& state) {
    const DefaultSurfaceRecord& record = load(optics.default_surfaces[surface]);
    const float detected = optics.value(record.detect, state.wavelength);
    const float absorbed = optics.value(record.absorb, state.wavelength);
    const float scattered = optics.value(record.diffuse, state.wavelength);
    const float mirrored = optics.value(record.specular, state.wavelength);
    const std::uint32_t shifter = optics.surfaces[surface].record;
    const float again = shifter != none && optics.options[shifter].can_emit(state.wavelength)
                            ? optics.value(optics.components[shifter].probability, state.wavelength)
                            : 0;
    const float rest = remaining_probability(detected + absorbed + scattered + mirrored);
    return {detected, absorbed * (1 - again), scattered, mirrored, absorbed * again, rest};
  }

  /// The common case, with neither a shifter nor weights, which every kernel has inline. It returns
  /// `crossed` for light that goes on to the bare boundary.
  AKTIS_FUNCTION static Interaction interact_inline(const OpticsView& optics, std::uint32_t surface,
                                                    const WavelengthBin& wavelength,
                                                    const Light& light, const Vec3f& normal,
                                                    const Uniforms& u) {
    const DefaultSurfaceRecord& record = load(optics.default_surfaces[surface]);
    const float to_detect = optics.value(record.detect, wavelength);
    const float to_absorb = to_detect + optics.value(record.absorb, wavelength);
    const float to_diffuse = to_absorb + optics.value(record.diffuse, wavelength);
    const float total = to_diffuse + optics.value(record.specular, wavelength);
    // Probabilities that add up to 1 but for rounding let no light pass.
    const float pick = total > 1 - 1e-5F ? u.a * total : u.a;
    if (pick < to_detect) return {Process::detected, light};
    if (pick < to_absorb) return {Process::surface_absorbed, light};
    if (pick < to_diffuse) return {Process::diffuse, lambertian(normal, u.b, u.c, u.d)};
    if (pick < total) return {Process::specular, mirror(light, normal)};
    return {Process::crossed, light};
  }
};

}  // namespace aktis
