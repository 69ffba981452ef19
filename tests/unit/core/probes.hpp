// Probes call core's device functions in a kernel on each backend. A probe holds the arguments of
// one call. Its Answer has no padding, so that backends can be compared byte by byte.
#pragma once

#include <vector>

#include "core/physics/boundary.hpp"

#include "core/math/transform.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis::test {

/// Runs the probes in a kernel on each backend. Throws if two backends differ in any bit.
template <class Probe>
std::vector<typename Probe::Answer> evaluate(const std::vector<Probe>& probes,
                                             const OpticsTables& tables = {{}, {}, {}});

struct VectorProbe {
  Vec3f a, b;
  float scale;

  struct Answer {
    float dot, norm;
    Vec3f sum, difference, fused, cross, unit;
    Tangents<float> tangents;
  };
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    return {dot(a, b),        norm(a),     a + b,         a - b,
            fma(scale, a, b), cross(a, b), normalized(a), tangents(normalized(a))};
  }
};

struct RotationProbe {
  Transform transform;
  Rotation<double> first;
  Vec3d point;

  struct Answer {
    Vec3d outer, local, after_first, inverted;
    Vec3f in_float, back_in_float;
  };
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    const Rotation<double>& r = transform.rotation;
    const Rotation<float> rounded{cast<float>(r.x), cast<float>(r.y), cast<float>(r.z)};
    return {transform.to_outer(point),    transform.to_local(point),
            (r * first) * point,          inverse(r) * point,
            rounded * cast<float>(point), unrotate(rounded, cast<float>(point))};
  }
};

struct LogarithmProbe {
  float x;

  using Answer = float;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const { return logarithm(x); }
};

struct AzimuthProbe {
  float turn;

  using Answer = Azimuth;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const { return azimuth(turn); }
};

struct PhiloxProbe {
  PhiloxWords counter;
  std::uint64_t key;

  using Answer = PhiloxWords;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    return philox(counter, key);
  }
};

struct UniformsProbe {
  PhiloxWords words;

  using Answer = Uniforms;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const { return uniforms(words); }
};

struct DrawProbe {
  std::uint64_t seed;
  PhotonId id;
  std::uint32_t step, draw;

  using Answer = Uniforms;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    return draw_uniforms(seed, id, step, draw);
  }
};

/// The light's direction also serves as the normal of the diffuse reflection.
struct SamplerProbe {
  Light light;
  Uniforms u;

  struct Answer {
    Light isotropic, lambertian, rayleigh;
    float exponential;
  };
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    return {isotropic(u.a, u.b, u.c), lambertian(light.direction, u.b, u.c, u.d),
            rayleigh_scatter(light, u), exponential(u.open)};
  }
};

struct SpectrumProbe {
  SpectrumRef spectrum;
  float u;

  using Answer = float;
  AKTIS_FUNCTION Answer operator()(const OpticsView& optics) const {
    return optics.sample(spectrum, u);
  }
};

struct MediumProbe {
  std::uint32_t material;
  float wavelength;

  struct Answer {
    float index, absorption, attenuation, inverse_speed;
  };
  AKTIS_FUNCTION Answer operator()(const OpticsView& optics) const {
    const MediumRecord medium = load(optics.media[material]);
    const WavelengthBin bin = optics.find_bin(wavelength);
    return {optics.value(medium.index, bin), optics.attenuation(medium.absorption, bin),
            total_attenuation(optics, medium, bin), optics.inverse_speed(medium, bin)};
  }
};

struct FresnelProbe {
  Light light;
  Vec3f normal;
  float n1, n2, u;

  using Answer = Interaction;
  AKTIS_FUNCTION Answer operator()(const OpticsView& /*optics*/) const {
    return fresnel(light, normal, n1, n2, u);
  }
};

/// A face with surface 0, from material 0 to material 1.
struct BoundaryProbe {
  Light light;
  Vec3f normal;
  float wavelength;
  Uniforms u;

  using Answer = Interaction;
  AKTIS_FUNCTION Answer operator()(const OpticsView& optics) const {
    Photon photon{{}, 0, light, optics.find_bin(wavelength)};
    float weight = 1;
    const Process process = interact_at_boundary<BasicOptics>(optics, optics.media[0], photon, 0, 1,
                                                              normal, u, {}, weight);
    return {process, photon.light};
  }
};

/// The first block of random numbers of each of `count` photons.
std::vector<Uniforms> draw(std::size_t count, std::uint64_t seed = 1);

}  // namespace aktis::test
