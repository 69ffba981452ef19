// Materials, surfaces and spectra as kernels read them.
//
// All curves share one grid: the union of their own points. Each is therefore exact on it, and a
// photon looks up its place on the grid only when its wavelength changes.
#pragma once

#include <cstdint>

#include "core/math/sampling.hpp"
#include "core/model/curve.hpp"

namespace aktis {

/// A wavelength and its place on the grid.
struct WavelengthBin {
  float nm = 0;
  std::uint32_t bin = 0;
  float along_wavelength = 0;  ///< how far through the bin it is, on either axis
  float along_energy = 0;
};

/// The values at the two ends of a bin.
struct alignas(8) Span {
  float first, last;
};

/// Where a curve's spans start, above three flags.
struct CurveRef {
  static constexpr std::uint32_t tabulated = 1, by_energy = 2, coefficient = 4, shift = 3;
  std::uint32_t bits = 0;
};

struct SpectrumRef {
  std::uint32_t first = 0, count = 0;
};

/// A piece of a spectrum over which the density is linear.
struct alignas(16) SpectrumPiece {
  float lower, upper;  ///< nm, or minus eV
  float start;         ///< the density at `lower`, over the sum of those at both ends
  float cumulative;    ///< the probability of this piece and all before it
};

struct alignas(16) MediumRecord {
  static constexpr std::uint32_t no_index = 1, geant4_rules = 2;

  CurveRef index, absorption, rayleigh, group_velocity;
  std::uint32_t first_component = 0, components = 0;
  std::uint32_t flags = 0;
};

struct ComponentRecord {
  CurveRef absorption, probability;
  SpectrumRef spectrum;
  float decay_time = 0;
};

struct alignas(16) SurfaceRecord {
  CurveRef detect, absorb, diffuse, specular;
};

/// What only the full set of models reads of a component. Mie scattering is a component too.
struct ComponentDetail {
  static constexpr std::uint32_t fixed_delay = 1, cut_off = 2, poisson = 4, mie = 8;

  std::uint32_t flags = 0;
  float mean_photons = 1;
  float longest = 0;  ///< the end of the spectrum's table, in nm
  float forward = 0, backward = 0, forward_ratio = 1;
};

/// Which model a surface has, and the place of its record. That of a shifter is a component.
struct alignas(8) SurfaceModel {
  enum class Kind : std::uint32_t { plain, shifter, geant4, film, angles };

  Kind kind = Kind::plain;
  std::uint32_t record = 0;
};

/// A row of an AngleTable. Each tells how many follow it.
struct AngleRecord {
  float angle = 0;
  std::uint32_t following = 0;
  CurveRef detect, diffuse, specular, transmit;
};

struct FilmRecord {
  CurveRef real, imaginary, efficiency, diffuse;
  float thickness = 0;  ///< nm
  bool transmissive = true;
};

/// A Geant4Surface, with its type, model and finish resolved into what they do.
struct Geant4Record {
  enum class Kind : std::uint8_t {
    dielectric,
    front_painted,
    back_painted,
    metal,
    dichroic,
    coated,
    black,
  };

  Kind kind = Kind::dielectric;
  bool ground = false;             ///< the finish is `ground` itself
  bool ground_paint = false;       ///< the paint follows Lambert's law
  bool needs_two_media = false;    ///< it does nothing within one material
  bool gaussian_facets = false;    ///< `spread` is sigma_alpha, not 1 - polish
  bool unified = false;            ///< a reflection picks its kind by the three constants
  bool complex = false;            ///< it has `real` and `imaginary`
  bool given_reflectivity = true;  ///< else the complex index tells it
  bool frustrated = true;
  float spread = 0, roughness = 0, thickness = 0;
  std::uint32_t first_row = 0;
  CurveRef reflectivity, transmittance, efficiency, lobe, spike, backscatter, real, imaginary;
  CurveRef layer;  ///< the index of the gap or the coating
};

struct OpticsView {
  static constexpr std::uint32_t guide_cells = 2048;

  const Span* bins = nullptr;            ///< in nm
  const std::uint32_t* guide = nullptr;  ///< for equal cells of wavelength, the first bin to try
  const Span* values = nullptr;
  const SpectrumPiece* pieces = nullptr;
  const MediumRecord* media = nullptr;
  const ComponentRecord* components = nullptr;
  const SurfaceRecord* surfaces = nullptr;
  const ComponentDetail* details = nullptr;  ///< for each component
  const SurfaceModel* models = nullptr;      ///< for each surface
  const Geant4Record* geant4 = nullptr;
  const FilmRecord* films = nullptr;
  const AngleRecord* rows = nullptr;
  Span range{};  ///< of the grid
  float cells_per_nm = 0;
  CurveRef transparent;  ///< an infinite length
  bool group_velocity = true;
  bool weighted = false;

  AKTIS_FUNCTION std::uint32_t guide_cell(float wavelength) const {
    return min(static_cast<std::uint32_t>((wavelength - range.first) * cells_per_nm),
               guide_cells - 1);
  }

  AKTIS_FUNCTION WavelengthBin find_bin(float wavelength) const {
    const float x = min(max(wavelength, range.first), range.last);
    std::uint32_t bin = guide[guide_cell(x)];
    Span ends = bins[bin];
    while (x > ends.last) ends = bins[++bin];
    const float along = (x - ends.first) / (ends.last - ends.first);
    return {wavelength, bin, along, min(along * ends.last / x, 1.F)};
  }

  AKTIS_FUNCTION float value(CurveRef curve, const WavelengthBin& colour) const {
    const bool tabulated = (curve.bits & CurveRef::tabulated) != 0;
    const Span span = values[(curve.bits >> CurveRef::shift) + (tabulated ? colour.bin : 0)];
    const float f =
        (curve.bits & CurveRef::by_energy) != 0 ? colour.along_energy : colour.along_wavelength;
    return std::fma(f, span.last, std::fma(-f, span.first, span.first));
  }

  /// The reciprocal of a length, in 1/mm.
  AKTIS_FUNCTION float attenuation(CurveRef length, const WavelengthBin& colour) const {
    const float y = value(length, colour);
    return (length.bits & CurveRef::coefficient) != 0 ? y : 1 / y;
  }

  /// The reciprocal of the speed, in ns/mm.
  AKTIS_FUNCTION float inverse_speed(const MediumRecord& medium,
                                     const WavelengthBin& colour) const {
    return group_velocity ? 1 / value(medium.group_velocity, colour)
                          : value(medium.index, colour) * static_cast<float>(1 / speed_of_light);
  }

  /// A wavelength drawn from a spectrum, by inverting its cumulative distribution.
  AKTIS_FUNCTION float sample(SpectrumRef spectrum, float u) const {
    std::uint32_t first = spectrum.first;
    float below = 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t count = spectrum.count; count > 1;) {
      const std::uint32_t half = count / 2;
      const float cumulative = pieces[first + half - 1].cumulative;
      const bool later = u >= cumulative;
      below = later ? cumulative : below;
      first += later ? half : 0;
      count = later ? count - half : half;
    }
    const SpectrumPiece piece = load(pieces[first]);
    const float f = linear_density(piece.start, (u - below) / (piece.cumulative - below));
    const float x = std::fma(f, piece.upper - piece.lower, piece.lower);
    return x > 0 ? x : static_cast<float>(-hc) / x;
  }

  /// The range of `u` for which `sample` gives at least this wavelength.
  AKTIS_FUNCTION Span beyond(SpectrumRef spectrum, float wavelength) const {
    const bool by_energy = pieces[spectrum.first].lower < 0;
    const float x = by_energy ? static_cast<float>(hc) / wavelength : wavelength;
    std::uint32_t first = spectrum.first;
    AKTIS_NO_UNROLL
    for (std::uint32_t count = spectrum.count; count > 1;) {
      const std::uint32_t half = count / 2;
      const bool later = x >= std::fabs(pieces[first + half].lower);
      first += later ? half : 0;
      count = later ? count - half : half;
    }
    const SpectrumPiece piece = load(pieces[first]);
    const float lower = std::fabs(piece.lower);
    const float upper = std::fabs(piece.upper);
    float split = piece.cumulative;
    if (x < upper) {
      const float below = first > spectrum.first ? pieces[first - 1].cumulative : 0;
      const float f = x > lower ? (x - lower) / (upper - lower) : 0;
      const float part = f * std::fma(1 - 2 * piece.start, f, 2 * piece.start);
      split = std::fma(part, piece.cumulative - below, below);
    }
    return by_energy ? Span{0, split} : Span{split, 1};
  }
};

}  // namespace aktis
