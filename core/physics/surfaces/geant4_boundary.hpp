// What a Geant4Surface does to a photon on the device, by the rules in docs/methods/physics.md.
#pragma once

#include "core/physics/surfaces/angle_table.hpp"
#include "core/physics/surfaces/complex_index.hpp"
#include "core/physics/surfaces/microfacets.hpp"

namespace aktis {

/// A Geant4Surface on the device, with its type, model and finish resolved into what they do.
struct Geant4SurfaceRecord {
  enum class Kind : std::uint8_t {
    dielectric,
    front_painted,
    back_painted,
    metal,
    dichroic,
    coated,
    black,  ///< back-painted without a gap index, which absorbs everything
  };

  Kind kind = Kind::dielectric;
  bool ground = false;             ///< the finish is `ground` itself, without paint
  bool ground_paint = false;       ///< the paint follows Lambert's law
  bool needs_two_media = false;    ///< it does nothing within one material
  bool gaussian_facets = false;    ///< `spread` is sigma_alpha, not 1 - polish
  bool unified = false;            ///< `lobe`, `spike` and `backscatter` pick each reflection
  bool complex = false;            ///< it has `real` and `imaginary`
  bool given_reflectivity = true;  ///< else the complex index sets the reflectivity
  bool frustrated = true;          ///< light can tunnel through the coating
  float spread = 0, roughness = 0, thickness = 0;
  std::uint32_t first_row = none;  ///< the offset of a dichroic filter's AngleRecords
  CurveRef reflectivity, transmittance, efficiency, lobe, spike, backscatter, real, imaginary;
  CurveRef layer;  ///< the index of the gap or the coating
};

/// Lambert's law, with the field mirrored in the facet that would turn the light that way.
AKTIS_COLD_FUNCTION Light lambertian_facet(Light light, Vec3f normal, float u_polar,
                                           float u_azimuth) {
  const Vec3f direction = lambertian(normal, u_polar, u_azimuth, 0).direction;
  const Vec3f facet = direction - light.direction;
  const float along = 2 * dot(light.polarization, facet) / max(dot(facet, facet), 1e-30F);
  return {direction, fma(along, facet, -light.polarization)};
}

/// An out-of-line copy, for the several uses below.
AKTIS_COLD_FUNCTION Interaction fresnel_at_facet(Light light, Vec3f facet, float n1, float n2,
                                                 float u) {
  return unsigned_fresnel(light, facet, n1, n2, u);
}

/// Follows one photon through one surface, on which it may meet many facets. Meanwhile the
/// state's normal and indices are kept as seen from the side that the photon is on.
class Geant4Boundary {
 public:
  AKTIS_FUNCTION Geant4Boundary(const OpticsView& optics, const Geant4SurfaceRecord& surface,
                                BoundaryState& state, const RandomStream& draws)
      : optics_(optics), surface_(surface), state_(state), draws_(draws), facet_(state.normal) {}

  /// As in Geant4, the last direction tells the side on which the photon leaves.
  AKTIS_FUNCTION Process interact(const Uniforms& u) {
    const Vec3f normal = state_.normal;
    if (surface_.kind == Kind::black) return Process::surface_absorbed;
    if (surface_.needs_two_media && state_.same_medium) return Process::crossed;
    const bool refracts = surface_.kind == Kind::dielectric || surface_.kind == Kind::coated;
    if (refracts && !state_.next_has_index) return Process::surface_absorbed;

    const Process process = by_kind(u);
    if (is_fate(process)) return process;
    state_.light = tilted_off_face(state_.light, normal);
    const bool through = dot(state_.light.direction, normal) < 0;
    if (through == is_transmitted(process)) return process;
    return through ? Process::refracted : returning_process_;
  }

 private:
  using Kind = Geant4SurfaceRecord::Kind;
  enum class Reflection { spike, lobe, backscatter, lambertian };

  AKTIS_FUNCTION float value(CurveRef curve) const {
    return optics_.value(curve, state_.wavelength);
  }
  /// Positive while the light heads away from the mean surface.
  AKTIS_FUNCTION float height() const { return dot(state_.light.direction, state_.normal); }

  AKTIS_FUNCTION Vec3f new_facet() {
    if (surface_.spread == 0) return state_.normal;
    return draw_facet(state_.light.direction, state_.normal, surface_.gaussian_facets,
                      surface_.spread, draws_);
  }

  AKTIS_FUNCTION Process by_kind(const Uniforms& u) {
    if (surface_.kind == Kind::dichroic) return dichroic(u);
    if (surface_.kind == Kind::coated) return coated(u);
    reflectivity_ =
        surface_.given_reflectivity ? value(surface_.reflectivity) : facet_reflectivity();
    if (surface_.kind != Kind::back_painted) {
      const Process process = sample_reflectivity(u.a);
      if (process != Process::specular) return process;
    }
    if (surface_.kind == Kind::metal) return metal(u);
    if (surface_.kind == Kind::front_painted) return reflect_off_paint(surface_.ground_paint, u);
    return dielectric(u);
  }

  /// Chooses among reflection, transmission and absorption. Returns `specular` for the
  /// reflectivity's share, which the caller then treats according to the type and finish.
  AKTIS_FUNCTION Process sample_reflectivity(float u) {
    const float transmittance = value(surface_.transmittance);
    const Process fate = sample_absorption(1 - reflectivity_ - transmittance,
                                           value(surface_.efficiency), state_.weight, u);
    if (is_fate(fate)) return fate;
    return transmittance > 0 && u >= reflectivity_ ? Process::crossed : Process::specular;
  }

  /// Draws a new facet, and returns its reflectivity from the complex index.
  AKTIS_FUNCTION float facet_reflectivity() {
    facet_ = surface_.ground ? new_facet() : state_.normal;
    const PolarizedResponse r = opaque_response(state_.n1, incidence_cosine(state_.light, facet_),
                                                {value(surface_.real), value(surface_.imaginary)});
    const PlaneOfIncidence plane = plane_of_incidence(state_.light, facet_);
    const float total = plane.mean(r.s.reflectance(), r.p.reflectance());
    s_fraction_ = total > 0 ? plane.mean(r.s.reflectance(), 0) / total : 0;
    return total;
  }

  AKTIS_FUNCTION Reflection pick_reflection(float u) const {
    float sum = value(surface_.spike);
    if (u < sum) return Reflection::spike;
    sum += value(surface_.lobe);
    if (u < sum) return Reflection::lobe;
    return u < sum + value(surface_.backscatter) ? Reflection::backscatter : Reflection::lambertian;
  }

  /// The kind of reflection off a metal or a dichroic filter.
  AKTIS_FUNCTION Reflection opaque_reflection(float u) const {
    if (surface_.unified) return pick_reflection(u);
    return surface_.ground ? Reflection::lobe : Reflection::spike;
  }

  /// Applies any reflection but the lobe, which needs a facet. It uses u.c and u.d.
  AKTIS_FUNCTION Process reflect(Reflection kind, const Uniforms& u) {
    if (kind == Reflection::lambertian) {
      state_.light = lambertian_facet(state_.light, state_.normal, u.c, u.d);
      return Process::diffuse;
    }
    state_.light = kind == Reflection::backscatter
                       ? Light{-state_.light.direction, -state_.light.polarization}
                       : mirror(state_.light, state_.normal);
    return Process::specular;
  }

  AKTIS_FUNCTION Process reflect_off_paint(bool diffuse, const Uniforms& u) {
    return reflect(diffuse ? Reflection::lambertian : Reflection::spike, u);
  }

  /// With a complex index, UNIFIED accepts the s component with its fraction of the reflected
  /// light and the p component with the rest, and repeats until it has one. The light is purely s
  /// or purely p unless both were accepted.
  AKTIS_FUNCTION Light reflect_off_metal(const Vec3f& facet, float u) const {
    const Light light = mirror(state_.light, facet);
    if (!surface_.unified || s_fraction_ < 0) return light;
    const float only_s = s_fraction_ * s_fraction_;
    const float only_p = (1 - s_fraction_) * (1 - s_fraction_);
    const float pick = u * std::fma(s_fraction_, 1 - s_fraction_, only_s + only_p);
    if (pick >= only_s + only_p) return light;
    const Vec3f s = plane_of_incidence(state_.light, facet).s;
    return {light.direction, pick < only_s ? -s : cross(s, light.direction)};
  }

  /// Light that one facet reflects into the metal meets another facet.
  AKTIS_FUNCTION Process metal(Uniforms u) {
    const Reflection kind = opaque_reflection(u.b);
    if (kind == Reflection::backscatter || kind == Reflection::lambertian) return reflect(kind, u);
    if (kind == Reflection::spike) facet_ = state_.normal;
    bool has_facet = kind == Reflection::spike || !surface_.given_reflectivity;
    AKTIS_NO_UNROLL
    for (;;) {
      state_.light = reflect_off_metal(has_facet ? facet_ : new_facet(), u.c);
      if (height() >= 0 || draws_.exhausted()) return leave_metal();
      has_facet = surface_.complex;
      u = draws_.next();
      if (surface_.complex) {
        const Process fate = sample_absorption(1 - facet_reflectivity(), value(surface_.efficiency),
                                               state_.weight, u.a);
        if (is_fate(fate)) return fate;
      }
    }
  }

  /// Makes sure that the light leaves, even if the random numbers ran out.
  AKTIS_FUNCTION Process leave_metal() {
    if (height() < 0) state_.light = mirror(state_.light, state_.normal);
    return Process::specular;
  }

  AKTIS_FUNCTION Process dichroic(const Uniforms& u) {
    const AngleInterval rows = AngleInterval::find(optics_.record<AngleRecord>(surface_.first_row),
                                                   std::floor(state_.incidence_degrees() + 0.5F));
    if (u.a < rows.value(optics_, &AngleRecord::transmit, state_.wavelength))
      return Process::crossed;
    const Reflection kind = opaque_reflection(u.b);
    if (kind != Reflection::lobe) return reflect(kind, u);
    Light light;
    AKTIS_NO_UNROLL
    do {
      light = mirror(state_.light, new_facet());
    } while (surface_.unified && surface_.spread > 0 && dot(light.direction, state_.normal) <= 0 &&
             !draws_.exhausted());
    state_.light = light;
    return Process::specular;
  }

  /// Looks at the boundary from its other side.
  AKTIS_FUNCTION void change_sides() {
    state_.normal = -state_.normal;
    const float n1 = state_.n1;
    state_.n1 = state_.n2;
    state_.n2 = n1;
  }

  /// Whether light that has just met a facet heads away from the mean surface.
  AKTIS_FUNCTION bool leaves_surface(Process process) const {
    if (surface_.spread == 0 || draws_.exhausted()) return true;
    return is_transmitted(process) ? height() <= 0 : height() >= 0;
  }

  /// Whether a roughness below the wavelength makes this photon's reflections diffuse.
  AKTIS_FUNCTION bool is_scattered() {
    if (surface_.roughness == 0 || state_.n1 <= state_.n2) return false;
    const float phase = 12.566371F * surface_.roughness * state_.n1 *
                        incidence_cosine(state_.light, new_facet()) / state_.wavelength.nm;
    return draws_.next().a >= natural_exp(-phase * phase);
  }

  /// Reflects or refracts the light at one new facet. It uses u.b, u.c and u.d.
  AKTIS_FUNCTION Process sample_fresnel(bool scattered, const Uniforms& u) {
    const Interaction outcome =
        fresnel_at_facet(state_.light, new_facet(), state_.n1, state_.n2, u.b);
    Reflection kind = Reflection::lobe;
    if (!is_transmitted(outcome.process) && surface_.unified) {
      kind = pick_reflection(draws_.next().a);
    } else if (!is_transmitted(outcome.process) && scattered) {
      kind = Reflection::lambertian;
    }
    if (kind == Reflection::lobe) {
      state_.light = outcome.light;
      return outcome.process;
    }
    const Process process = reflect(kind, u);
    if (kind != Reflection::spike) return process;
    if (outcome.process != Process::total_internal) {
      state_.light = transverse(state_.light.direction, outcome.light.polarization);
    }
    return outcome.process;
  }

  /// The light meets facets until it leaves the surface. If it leaves into the gap before a back
  /// paint, the paint may reflect it onto the facets again.
  AKTIS_FUNCTION Process dielectric(Uniforms u) {
    constexpr int max_paint_reflections = 100;
    const bool painted = surface_.kind == Kind::back_painted;
    if (painted) state_.n2 = value(surface_.layer);
    const bool scattered = is_scattered();
    bool in_gap = false;
    // Geant4 counts changes of side since the last reflection at a facet, and takes an odd count to
    // mean that the light is leaving. The few that enter the gap with an odd count miss the paint.
    bool odd = false;
    AKTIS_NO_UNROLL
    for (int paint_reflections = 0; paint_reflections < max_paint_reflections; u = draws_.next()) {
      const Process process = sample_fresnel(scattered, u);
      const bool crossed = is_transmitted(process);
      in_gap = in_gap != crossed;
      odd = odd && crossed;
      const bool away = leaves_surface(process);
      if (away && !(painted && in_gap && !odd)) return process;
      if (crossed) {
        change_sides();
        odd = !odd;
      }
      if (!away) continue;

      const Uniforms v = draws_.next();
      const Process at_paint = sample_reflectivity(v.a);
      if (at_paint != Process::specular) return is_fate(at_paint) ? at_paint : Process::refracted;
      returning_process_ =
          reflect_off_back_paint(surface_.ground_paint || process == Process::diffuse, v);
      ++paint_reflections;
    }
    return returning_process_;
  }

  /// Geant4 keeps the field that the light had before the paint.
  AKTIS_FUNCTION Process reflect_off_back_paint(bool diffuse, const Uniforms& u) {
    const Vec3f polarization = state_.light.polarization;
    state_.normal = -state_.normal;
    const Process process = reflect_off_paint(diffuse, u);
    state_.normal = -state_.normal;
    state_.light.polarization = polarization;
    return process;
  }

  AKTIS_FUNCTION float coating_transmittance(const Vec3f& facet) const {
    const float c1 = incidence_cosine(state_.light, facet);
    const float index = value(surface_.layer);
    if (!surface_.frustrated && admittances_in({index}, state_.n1, c1).s.re == 0) return 0;
    const PolarizedResponse r =
        film_response(state_.n1, c1, {index}, surface_.thickness / state_.wavelength.nm, state_.n2);
    return plane_of_incidence(state_.light, facet).mean(r.s.transmittance, r.p.transmittance);
  }

  /// The coating sets the probabilities, and the bare boundary the direction and polarisation. With
  /// any efficiency, all light that would pass is absorbed or detected.
  AKTIS_FUNCTION Process coated(Uniforms u) {
    const float efficiency = value(surface_.efficiency);
    AKTIS_NO_UNROLL
    for (;; u = draws_.next()) {
      const Vec3f facet = new_facet();
      const float transmittance = coating_transmittance(facet);
      if (efficiency > 0) {
        const Process fate = sample_absorption(transmittance, efficiency, state_.weight, u.a);
        if (is_fate(fate)) return fate;
      }
      const bool reflects = efficiency > 0 || u.a >= transmittance;
      Interaction outcome = fresnel_at_facet(state_.light, facet, state_.n1, state_.n2,
                                             reflects ? force_reflection : force_refraction);
      if (reflects && is_transmitted(outcome.process)) {
        outcome = {Process::fresnel_reflected, mirror(state_.light, facet)};
      }
      state_.light = outcome.light;
      if (leaves_surface(outcome.process)) return outcome.process;
      if (is_transmitted(outcome.process)) change_sides();
    }
  }

  const OpticsView& optics_;
  const Geant4SurfaceRecord& surface_;
  BoundaryState& state_;
  RandomStream draws_;
  Vec3f facet_;            ///< the facet whose reflectivity the complex index gave
  float s_fraction_ = -1;  ///< of the light reflected at `facet_`; negative without one
  float reflectivity_ = 1;
  /// What is reported for light that a refraction brings back into the first medium.
  Process returning_process_ = Process::fresnel_reflected;
};

}  // namespace aktis
