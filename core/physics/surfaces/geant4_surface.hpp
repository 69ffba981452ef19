// Geant4's analytic surfaces. docs/methods/physics.md states their rules.
#pragma once

#include "core/physics/surfaces/complex_index.hpp"
#include "core/physics/surfaces/microfacets.hpp"
#include "core/physics/surfaces/surface_model.hpp"

namespace aktis {

/// Lambert's law, with the field mirrored in the facet that would turn the light that way.
AKTIS_COLD_FUNCTION Light lambertian_facet(Light light, Vec3f normal, float u_polar,
                                           float u_azimuth) {
  const Vec3f direction = lambertian(normal, u_polar, u_azimuth, 0).direction;
  const Vec3f facet = direction - light.direction;
  const float along = 2 * dot(light.polarization, facet) / max(dot(facet, facet), 1e-30F);
  return {direction, fma(along, facet, -light.polarization)};
}

AKTIS_COLD_FUNCTION Interaction fresnel_at_facet(Light light, Vec3f facet, float n1, float n2,
                                                 float u) {
  return unsigned_fresnel(light, facet, n1, n2, u);
}

/// Follows one photon through one surface, on which it may meet many facets. Meanwhile the
/// encounter's normal and indices turn with the side that the photon is on.
class Geant4Boundary {
 public:
  AKTIS_FUNCTION Geant4Boundary(const OpticsView& optics, const Geant4Record& surface,
                                BoundaryState& at, const RandomStream& draws)
      : optics_(optics), surface_(surface), at_(at), draws_(draws), facet_(at.normal) {}

  /// As in Geant4, the last direction tells the side on which the photon leaves.
  AKTIS_FUNCTION Process interact(const Uniforms& u) {
    const Vec3f normal = at_.normal;
    if (surface_.kind == Kind::black) return Process::surface_absorbed;
    if (surface_.needs_two_media && at_.same_medium) return Process::crossed;
    const bool refracts = surface_.kind == Kind::dielectric || surface_.kind == Kind::coated;
    if (refracts && !at_.index_beyond) return Process::surface_absorbed;

    const Process process = by_kind(u);
    if (is_fate(process)) return process;
    at_.light = off_the_face(at_.light, normal);
    const bool through = dot(at_.light.direction, normal) < 0;
    if (through == is_transmitted(process)) return process;
    return through ? Process::refracted : turned_back_;
  }

 private:
  using Kind = Geant4Record::Kind;
  enum class Reflection { spike, lobe, backscatter, lambertian };

  AKTIS_FUNCTION float value(CurveRef curve) const { return optics_.value(curve, at_.wavelength); }
  AKTIS_FUNCTION float height() const { return dot(at_.light.direction, at_.normal); }

  AKTIS_FUNCTION Vec3f new_facet() {
    if (surface_.spread == 0) return at_.normal;
    return draw_facet(at_.light.direction, at_.normal, surface_.gaussian_facets, surface_.spread,
                      draws_);
  }

  AKTIS_FUNCTION Process by_kind(const Uniforms& u) {
    if (surface_.kind == Kind::dichroic) return dichroic(u);
    if (surface_.kind == Kind::coated) return coated(u);
    reflectivity_ = surface_.given_reflectivity ? value(surface_.reflectivity) : by_index();
    if (surface_.kind != Kind::back_painted) {
      const Process process = meet_layer(u.a);
      if (process != Process::specular) return process;
    }
    if (surface_.kind == Kind::metal) return metal(u);
    if (surface_.kind == Kind::front_painted) return off_paint(surface_.ground_paint, u);
    return dielectric(u);
  }

  /// The choice by reflectivity and transmittance. Light that is left to the model is `specular`.
  AKTIS_FUNCTION Process meet_layer(float u) {
    const float transmittance = value(surface_.transmittance);
    const Process fate =
        take_share(1 - reflectivity_ - transmittance, value(surface_.efficiency), at_.weight, u);
    if (is_fate(fate)) return fate;
    return transmittance > 0 && u >= reflectivity_ ? Process::crossed : Process::specular;
  }

  /// The reflectivity of a new facet, from the complex index.
  AKTIS_FUNCTION float by_index() {
    facet_ = surface_.ground ? new_facet() : at_.normal;
    const Responses r = thick_response(at_.n1, incidence_cosine(at_.light, facet_),
                                       {value(surface_.real), value(surface_.imaginary)});
    const Incidence plane = incidence(at_.light, facet_);
    const float total = plane.mean(r.s.reflectance(), r.p.reflectance());
    s_share_ = total > 0 ? plane.mean(r.s.reflectance(), 0) / total : 0;
    return total;
  }

  AKTIS_FUNCTION Reflection pick_reflection(float u) const {
    float sum = value(surface_.spike);
    if (u < sum) return Reflection::spike;
    sum += value(surface_.lobe);
    if (u < sum) return Reflection::lobe;
    return u < sum + value(surface_.backscatter) ? Reflection::backscatter : Reflection::lambertian;
  }

  /// For metals and dichroic filters.
  AKTIS_FUNCTION Reflection opaque_reflection(float u) const {
    if (surface_.unified) return pick_reflection(u);
    return surface_.ground ? Reflection::lobe : Reflection::spike;
  }

  /// Any reflection but the lobe, which needs a facet. It takes u.c and u.d.
  AKTIS_FUNCTION Process reflect(Reflection kind, const Uniforms& u) {
    if (kind == Reflection::lambertian) {
      at_.light = lambertian_facet(at_.light, at_.normal, u.c, u.d);
      return Process::diffuse;
    }
    at_.light = kind == Reflection::backscatter
                    ? Light{-at_.light.direction, -at_.light.polarization}
                    : mirror(at_.light, at_.normal);
    return Process::specular;
  }

  AKTIS_FUNCTION Process off_paint(bool diffuse, const Uniforms& u) {
    return reflect(diffuse ? Reflection::lambertian : Reflection::spike, u);
  }

  /// With a complex index, UNIFIED admits s by its share of the reflected light and p by the rest,
  /// until it has one of them. The light is purely s or p unless it has both.
  AKTIS_FUNCTION Light off_metal(const Vec3f& facet, float u) const {
    const Light light = mirror(at_.light, facet);
    if (!surface_.unified || s_share_ < 0) return light;
    const float only_s = s_share_ * s_share_;
    const float only_p = (1 - s_share_) * (1 - s_share_);
    const float pick = u * std::fma(s_share_, 1 - s_share_, only_s + only_p);
    if (pick >= only_s + only_p) return light;
    const Vec3f s = incidence(at_.light, facet).s;
    return {light.direction, pick < only_s ? -s : cross(s, light.direction)};
  }

  /// Light that a facet sends into the metal meets another.
  AKTIS_FUNCTION Process metal(Uniforms u) {
    const Reflection kind = opaque_reflection(u.b);
    if (kind == Reflection::backscatter || kind == Reflection::lambertian) return reflect(kind, u);
    if (kind == Reflection::spike) facet_ = at_.normal;
    bool has_facet = kind == Reflection::spike || !surface_.given_reflectivity;
    AKTIS_NO_UNROLL
    for (;;) {
      at_.light = off_metal(has_facet ? facet_ : new_facet(), u.c);
      if (height() >= 0 || draws_.spent()) return turned_back();
      has_facet = surface_.complex;
      u = draws_.next();
      if (surface_.complex) {
        const Process fate =
            take_share(1 - by_index(), value(surface_.efficiency), at_.weight, u.a);
        if (is_fate(fate)) return fate;
      }
    }
  }

  /// Even if the budget of draws ran out.
  AKTIS_FUNCTION Process turned_back() {
    if (height() < 0) at_.light = mirror(at_.light, at_.normal);
    return Process::specular;
  }

  AKTIS_FUNCTION Process dichroic(const Uniforms& u) {
    const BetweenRows rows =
        find_rows(optics_.rows + surface_.first_row, std::floor(incidence_degrees(at_) + 0.5F));
    if (u.a < rows.value(optics_, &AngleRecord::transmit, at_.wavelength)) return Process::crossed;
    const Reflection kind = opaque_reflection(u.b);
    if (kind != Reflection::lobe) return reflect(kind, u);
    Light light;
    AKTIS_NO_UNROLL
    do {
      light = mirror(at_.light, new_facet());
    } while (surface_.unified && surface_.spread > 0 && dot(light.direction, at_.normal) <= 0 &&
             !draws_.spent());
    at_.light = light;
    return Process::specular;
  }

  /// Looks at the boundary from its other side.
  AKTIS_FUNCTION void change_sides() {
    at_.normal = -at_.normal;
    const float n1 = at_.n1;
    at_.n1 = at_.n2;
    at_.n2 = n1;
  }

  /// Whether light that has just met a facet gets away from the surface.
  AKTIS_FUNCTION bool gets_away(Process process) const {
    if (surface_.spread == 0 || draws_.spent()) return true;
    return is_transmitted(process) ? height() <= 0 : height() >= 0;
  }

  /// Whether a roughness below the wavelength makes this photon's reflections diffuse.
  AKTIS_FUNCTION bool is_scattered() {
    if (surface_.roughness == 0 || at_.n1 <= at_.n2) return false;
    const float phase = 12.566371F * surface_.roughness * at_.n1 *
                        incidence_cosine(at_.light, new_facet()) / at_.wavelength.nm;
    return draws_.next().a >= natural_exp(-phase * phase);
  }

  /// Fresnel's choice at one facet. It takes u.b, u.c and u.d.
  AKTIS_FUNCTION Process meet_facet(bool scattered, const Uniforms& u) {
    const Interaction outcome = fresnel_at_facet(at_.light, new_facet(), at_.n1, at_.n2, u.b);
    Reflection kind = Reflection::lobe;
    if (!is_transmitted(outcome.process) && surface_.unified) {
      kind = pick_reflection(draws_.next().a);
    } else if (!is_transmitted(outcome.process) && scattered) {
      kind = Reflection::lambertian;
    }
    if (kind == Reflection::lobe) {
      at_.light = outcome.light;
      return outcome.process;
    }
    const Process process = reflect(kind, u);
    if (kind != Reflection::spike) return process;
    if (outcome.process != Process::total_internal) {
      at_.light = transverse(at_.light.direction, outcome.light.polarization);
    }
    return outcome.process;
  }

  /// Facets, until the light gets away. If it does so into the gap before a back paint, the paint
  /// may send it to the facets again.
  AKTIS_FUNCTION Process dielectric(Uniforms u) {
    constexpr int most_returns = 100;
    const bool painted = surface_.kind == Kind::back_painted;
    if (painted) at_.n2 = value(surface_.layer);
    const bool scattered = is_scattered();
    bool in_gap = false;
    // Geant4 counts changes of side since the last reflection at a facet, and takes an odd count to
    // mean that the light is leaving. The few photons in the gap with one slip past the paint.
    bool odd = false;
    AKTIS_NO_UNROLL
    for (int returns = 0; returns < most_returns; u = draws_.next()) {
      const Process process = meet_facet(scattered, u);
      const bool crossed = is_transmitted(process);
      in_gap = in_gap != crossed;
      odd = odd && crossed;
      const bool away = gets_away(process);
      if (away && !(painted && in_gap && !odd)) return process;
      if (crossed) {
        change_sides();
        odd = !odd;
      }
      if (!away) continue;

      const Uniforms v = draws_.next();
      const Process at_paint = meet_layer(v.a);
      if (at_paint != Process::specular) return is_fate(at_paint) ? at_paint : Process::refracted;
      turned_back_ = off_back_paint(surface_.ground_paint || process == Process::diffuse, v);
      ++returns;
    }
    return turned_back_;
  }

  /// Geant4 keeps the field that the light had before the paint.
  AKTIS_FUNCTION Process off_back_paint(bool diffuse, const Uniforms& u) {
    const Vec3f polarization = at_.light.polarization;
    at_.normal = -at_.normal;
    const Process process = off_paint(diffuse, u);
    at_.normal = -at_.normal;
    at_.light.polarization = polarization;
    return process;
  }

  AKTIS_FUNCTION float coating_transmittance(const Vec3f& facet) const {
    const float c1 = incidence_cosine(at_.light, facet);
    const float index = value(surface_.layer);
    if (!surface_.frustrated && wave_in({index}, at_.n1, c1).s.re == 0) return 0;
    const Responses r =
        film_response(at_.n1, c1, {index}, surface_.thickness / at_.wavelength.nm, at_.n2);
    return incidence(at_.light, facet).mean(r.s.transmittance, r.p.transmittance);
  }

  /// The coating sets the chances, and the bare boundary the light that leaves. With any
  /// efficiency, all that would pass is taken.
  AKTIS_FUNCTION Process coated(Uniforms u) {
    const float efficiency = value(surface_.efficiency);
    AKTIS_NO_UNROLL
    for (;; u = draws_.next()) {
      const Vec3f facet = new_facet();
      const float transmittance = coating_transmittance(facet);
      if (efficiency > 0) {
        const Process fate = take_share(transmittance, efficiency, at_.weight, u.a);
        if (is_fate(fate)) return fate;
      }
      const bool reflects = efficiency > 0 || u.a >= transmittance;
      Interaction outcome = fresnel_at_facet(at_.light, facet, at_.n1, at_.n2,
                                             reflects ? surely_reflects : surely_refracts);
      if (reflects && is_transmitted(outcome.process)) {
        outcome = {Process::fresnel_reflected, mirror(at_.light, facet)};
      }
      at_.light = outcome.light;
      if (gets_away(outcome.process)) return outcome.process;
      if (is_transmitted(outcome.process)) change_sides();
    }
  }

  const OpticsView& optics_;
  const Geant4Record& surface_;
  BoundaryState& at_;
  RandomStream draws_;
  Vec3f facet_;         ///< at which the complex index gave the reflectivity
  float s_share_ = -1;  ///< of the light reflected there; negative if there was no such facet
  float reflectivity_ = 1;
  Process turned_back_ = Process::fresnel_reflected;  ///< for light that came back by refraction
};

}  // namespace aktis
