// A layer that reflects, transmits and absorbs with interference, such as a photocathode.
#pragma once

#include "core/math/transform.hpp"
#include "core/physics/surfaces/complex_index.hpp"
#include "core/physics/surfaces/surface_model.hpp"

namespace aktis {

struct ThinFilm {
  ComplexIndex index;
  double thickness_nm = 0;
  Curve efficiency;          ///< the fraction of the absorbed light that is detected
  Curve diffuse;             ///< the fraction of the reflected light that follows Lambert's law
  bool transmissive = true;  ///< if not, what would pass is absorbed too

  void fields(FieldVisitor& surface) {
    surface.object("film", [this](FieldVisitor& f) {
      f.object("complex_index", fields_of(index));
      f.number({"thickness_nm", Presence::required}, thickness_nm, 0, limits::thickness_nm);
      f.curve("efficiency", efficiency, CurveKind::efficiency);
      f.curve("diffuse", diffuse, CurveKind::probability);
      f.flag("transmissive", transmissive);
    });
  }

  bool can_detect() const { return efficiency.maximum() > 0; }

  /// One reflection and one pass through the film, without interference.
  SurfaceProbabilities approximate(double wavelength) const {
    const double reflected = index.reflectance(wavelength);
    const double depth = 4 * pi * index.imaginary.at(wavelength) * thickness_nm / wavelength;
    const double absorbed = (1 - reflected) * (transmissive ? 1 - std::exp(-depth) : 1);
    const double detected = efficiency.at(wavelength), scattered = diffuse.at(wavelength);
    return {absorbed * detected, absorbed * (1 - detected), reflected * scattered,
            reflected * (1 - scattered)};
  }

  struct Record {
    CurveRef real, imaginary, efficiency, diffuse;
    float thickness_nm;
    bool transmissive;
  };

  template <class Tables>
  std::uint32_t add_to(Tables& tables) const {
    return tables.add_record(Record{tables.add_curve(index.real), tables.add_curve(index.imaginary),
                                    tables.add_curve(efficiency), tables.add_curve(diffuse),
                                    static_cast<float>(thickness_nm), transmissive});
  }

  static constexpr SurfaceSampling sampling = SurfaceSampling::direct;

  /// Polarisation stays linear: the phase between s and p is rounded to 0 or pi.
  AKTIS_FUNCTION static Process interact(const OpticsView& optics, std::uint32_t surface,
                                         BoundaryState& state, Uniforms u) {
    const auto& film = optics.record<Record>(optics.surfaces[surface].record);
    const auto value = [&](CurveRef curve) { return optics.value(curve, state.wavelength); };
    const PolarizedResponse r = film_response(state.n1, incidence_cosine(state.light, state.normal),
                                              {value(film.real), value(film.imaginary)},
                                              film.thickness_nm / state.wavelength.nm, state.n2);
    const PlaneOfIncidence plane = plane_of_incidence(state.light, state.normal);
    const Interaction bare =
        fresnel(state.light, state.normal, state.n1, state.n2, force_refraction);
    const float reflected = plane.mean(r.s.reflectance(), r.p.reflectance());
    const float passed = film.transmissive && state.next_has_index && is_transmitted(bare.process)
                             ? plane.mean(r.s.transmittance, r.p.transmittance)
                             : 0;
    const Process fate = sample_absorption(remaining_probability(reflected + passed),
                                           value(film.efficiency), state.weight, u.a);
    if (is_fate(fate)) return fate;
    if (passed > 0 && u.a >= reflected) {
      state.light = scaled_field(plane, bare.light.direction, std::sqrt(r.s.transmittance),
                                 std::sqrt(r.p.transmittance));
      return Process::refracted;
    }
    if (u.a < reflected * value(film.diffuse)) {
      state.light = renormalized(lambertian(state.normal, u.b, u.c, u.d));
      return Process::diffuse;
    }
    const float in_phase =
        std::fma(r.s.amplitude.re, r.p.amplitude.re, r.s.amplitude.im * r.p.amplitude.im);
    const float for_p = std::sqrt(r.p.reflectance());
    state.light = scaled_field(plane, mirror(state.light, state.normal).direction,
                               std::sqrt(r.s.reflectance()), in_phase < 0 ? -for_p : for_p);
    return Process::specular;
  }

  /// Light along `direction` whose s and p components have been scaled by the two factors.
  AKTIS_FUNCTION static Light scaled_field(const PlaneOfIncidence& plane, const Vec3f& direction,
                                           float for_s, float for_p) {
    const Vec3f field =
        fma(for_s * plane.e_s, plane.s, for_p * plane.e_p * cross(direction, plane.s));
    return renormalized(transverse(direction, (1 / max(norm(field), 1e-15F)) * field));
  }
};

}  // namespace aktis
