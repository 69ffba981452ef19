// Materials, surfaces and spectra as kernels read them. OpticsTables builds these arrays.
//
// All curves share one wavelength grid, the union of their own points. Each curve is therefore
// exact on the grid, and a photon looks up its bin only when its wavelength changes.
#pragma once

#include <cstdint>

#include "core/base/search.hpp"
#include "core/math/sampling.hpp"
#include "core/model/curve.hpp"
#include "core/model/process.hpp"

namespace aktis {

/// A wavelength with its place on the grid.
struct WavelengthBin {
  float nm = 0;
  std::uint32_t bin = 0;
  float along_wavelength = 0;  ///< the fraction of the bin below it, measured in wavelength
  float along_energy = 0;      ///< the same, measured in energy
};

/// The values at the two ends of an interval.
struct alignas(8) Endpoints {
  float first, last;
};

/// A curve: the index of its first entry in `values`, shifted left to make room for three flags.
struct CurveRef {
  static constexpr std::uint32_t tabulated = 1, by_energy = 2, coefficient = 4, shift = 3;
  std::uint32_t bits = 0;
};

/// A spectrum: a range of `pieces`.
struct SpectrumRef {
  std::uint32_t first = 0, count = 0;
};

/// An interval of a spectrum over which the density is linear.
struct alignas(16) SpectrumPiece {
  float lower, upper;  ///< in nm, or negated and in eV
  float start;         ///< the density at `lower`, divided by the sum of the densities at both ends
  float cumulative;    ///< the probability of this piece and all before it
};

struct alignas(16) MediumRecord {
  static constexpr std::uint32_t no_index = 1, geant4_rules = 2;

  CurveRef index, absorption, rayleigh, group_velocity;
  std::uint32_t first_component = 0, components = 0;
  std::uint32_t flags = 0;
};

/// A wavelength shifter, or a medium's Mie scattering, whose length is then in `absorption`.
struct ComponentRecord {
  CurveRef absorption, probability;
  SpectrumRef spectrum;
  float decay_time = 0;
};

/// The members of a component that BasicOptics never reads.
struct ComponentOptions {
  static constexpr std::uint32_t fixed_delay = 1, cut_off = 2, poisson = 4, mie = 8;

  std::uint32_t flags = 0;
  float mean_photons = 1;
  float longest = 0;  ///< the end of the spectrum's table, in nm
  float forward = 0, backward = 0, forward_ratio = 1;

  /// False if the spectrum is cut off at the absorbed wavelength, and lies wholly below it.
  AKTIS_FUNCTION bool can_emit(const WavelengthBin& absorbed) const {
    return (flags & cut_off) == 0 || absorbed.nm <= longest;
  }
};

/// The probabilities of a default surface. Unlike the records of other models they are found
/// directly by the surface's index, since the basic kernel reads them at most boundaries.
struct alignas(16) DefaultSurfaceRecord {
  CurveRef detect, absorb, diffuse, specular;
};

struct alignas(8) SurfaceRef {
  std::uint32_t model = 0;  ///< the index of its alternative in SurfaceModel
  /// What the model's `add_to` returned. Only a default surface that does not re-emit has none.
  std::uint32_t record = none;
};

struct OpticsView {
  static constexpr std::uint32_t guide_cells = 2048;

  const Endpoints* bins = nullptr;       ///< in nm
  const std::uint32_t* guide = nullptr;  ///< for equal cells of wavelength, the first bin to try
  const Endpoints* values = nullptr;     ///< one for a constant curve, else one for each bin
  const SpectrumPiece* pieces = nullptr;
  const MediumRecord* media = nullptr;
  const ComponentRecord* components = nullptr;
  const DefaultSurfaceRecord* default_surfaces = nullptr;  ///< by surface
  const ComponentOptions* options = nullptr;               ///< by component
  const SurfaceRef* surfaces = nullptr;
  const unsigned char* records = nullptr;  ///< the surface models' records, of any type
  Endpoints range{};                       ///< of the grid, in nm
  float cells_per_nm = 0;
  CurveRef transparent;  ///< an infinite length
  bool group_velocity = true;
  bool weighted = false;

  /// The record for which OpticsTables::add_record returned `offset`.
  template <class Record>
  AKTIS_FUNCTION const Record& record(std::uint32_t offset) const {
    AKTIS_EXPECT(offset % alignof(Record) == 0);
    return *reinterpret_cast<const Record*>(records + offset);
  }

  AKTIS_FUNCTION std::uint32_t index_of(const ComponentRecord& component) const {
    return static_cast<std::uint32_t>(&component - components);
  }

  AKTIS_FUNCTION std::uint32_t guide_cell(float wavelength) const {
    return min(static_cast<std::uint32_t>((wavelength - range.first) * cells_per_nm),
               guide_cells - 1);
  }

  AKTIS_FUNCTION WavelengthBin find_bin(float wavelength) const {
    const float x = min(max(wavelength, range.first), range.last);
    std::uint32_t bin = guide[guide_cell(x)];
    Endpoints ends = bins[bin];
    while (x > ends.last) ends = bins[++bin];
    AKTIS_ENSURE(x >= ends.first);
    const float along = (x - ends.first) / (ends.last - ends.first);
    return {wavelength, bin, along, min(along * ends.last / x, 1.F)};
  }

  AKTIS_FUNCTION float value(CurveRef curve, const WavelengthBin& wavelength) const {
    const bool tabulated = (curve.bits & CurveRef::tabulated) != 0;
    const Endpoints y = values[(curve.bits >> CurveRef::shift) + (tabulated ? wavelength.bin : 0)];
    const float f = (curve.bits & CurveRef::by_energy) != 0 ? wavelength.along_energy
                                                            : wavelength.along_wavelength;
    return std::fma(f, y.last, std::fma(-f, y.first, y.first));
  }

  /// The reciprocal of a length, in 1/mm.
  AKTIS_FUNCTION float attenuation(CurveRef length, const WavelengthBin& wavelength) const {
    const float y = value(length, wavelength);
    return (length.bits & CurveRef::coefficient) != 0 ? y : 1 / y;
  }

  /// In ns/mm.
  AKTIS_FUNCTION float inverse_speed(const MediumRecord& medium,
                                     const WavelengthBin& wavelength) const {
    return group_velocity
               ? 1 / value(medium.group_velocity, wavelength)
               : value(medium.index, wavelength) * static_cast<float>(1 / speed_of_light);
  }

  /// A wavelength drawn from a spectrum, by inverting its cumulative distribution.
  AKTIS_FUNCTION float sample(SpectrumRef spectrum, float u) const {
    AKTIS_EXPECT(spectrum.count > 0);
    float below = 0;  // the cumulative probability before the piece that is found
    const std::uint32_t found =
        partition_index(spectrum.first, spectrum.first + spectrum.count - 1, [&](std::uint32_t i) {
          const float cumulative = pieces[i].cumulative;
          below = u >= cumulative ? cumulative : below;
          return u >= cumulative;
        });
    const SpectrumPiece& piece = load(pieces[found]);
    const float f = linear_density(piece.start, (u - below) / (piece.cumulative - below));
    const float x = std::fma(f, piece.upper - piece.lower, piece.lower);
    return x > 0 ? x : static_cast<float>(-hc) / x;  // an energy is stored negated
  }

  /// The range of `u` for which `sample` gives at least this wavelength.
  AKTIS_FUNCTION Endpoints quantiles_above(SpectrumRef spectrum, float wavelength) const {
    const bool by_energy = pieces[spectrum.first].lower < 0;
    const float x = by_energy ? static_cast<float>(hc) / wavelength : wavelength;
    const std::uint32_t found =
        partition_index(spectrum.first, spectrum.first + spectrum.count - 1,
                        [&](std::uint32_t i) { return x >= std::fabs(pieces[i + 1].lower); });
    const SpectrumPiece& piece = load(pieces[found]);
    const float lower = std::fabs(piece.lower);
    const float upper = std::fabs(piece.upper);
    float split = piece.cumulative;
    if (x < upper) {
      const float below = found > spectrum.first ? pieces[found - 1].cumulative : 0;
      const float f = x > lower ? (x - lower) / (upper - lower) : 0;
      const float part = f * std::fma(1 - 2 * piece.start, f, 2 * piece.start);
      split = std::fma(part, piece.cumulative - below, below);
    }
    return by_energy ? Endpoints{0, split} : Endpoints{split, 1};
  }
};

}  // namespace aktis
