#include "backends/sources/steps/material_usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/format.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {
namespace {

/// The range of the table's wavelengths at which beta n > 1, which must not be empty.
WavelengthBand cherenkov_band(std::string name, const Curve& index, double beta) {
  double first = HUGE_VAL, last = 0;
  const auto add = [&](double x) {
    const double wavelength = index.axis == Axis::energy ? hc / x : x;
    first = std::min(first, wavelength);
    last = std::max(last, wavelength);
  };
  const double threshold = std::min(1 / beta, index.maximum());
  for (std::size_t i = 0; i < index.x.size(); ++i) {
    if (index.y[i] >= threshold) add(index.x[i]);
    if (i == 0 || (index.y[i] >= threshold) == (index.y[i - 1] >= threshold)) continue;
    const double f = (threshold - index.y[i - 1]) / (index.y[i] - index.y[i - 1]);
    add(index.x[i - 1] + f * (index.x[i] - index.x[i - 1]));
  }
  return {std::move(name), first, last};
}

/// The range of wavelengths of all components that emit.
WavelengthBand scintillation_band(std::string name, const Scintillation& scintillation) {
  WavelengthBand all{std::move(name), HUGE_VAL, 0};
  for (std::size_t i = 0; i < scintillation.components.size(); ++i) {
    bool emits = scintillation.components[i].fraction > 0;
    for (const ParticleYield& yield : scintillation.by_particle) {
      emits = emits || (!yield.fractions.empty() && yield.fractions[i] > 0);
    }
    if (!emits) continue;
    const WavelengthBand own = spectrum_band("", scintillation.components[i].spectrum);
    all.lower = std::min(all.lower, own.lower);
    all.upper = std::max(all.upper, own.upper);
  }
  return all;
}

std::vector<WavelengthBand> emitted_bands(const Source& source,
                                          const std::vector<Material>& materials,
                                          const std::vector<MaterialUsage>& usages) {
  std::vector<WavelengthBand> bands;
  for (std::size_t i = 0; i < usages.size(); ++i) {
    const Material& material = materials[i];
    const auto name = [&](const char* process) {
      return fmt::format("{} by {} in {}", source_name(source), process, quote(material.name));
    };
    if (usages[i].fastest != 0) {
      bands.push_back(cherenkov_band(name("Cherenkov radiation"), material.refractive_index,
                                     bit_cast<float>(usages[i].fastest)));
    }
    if ((usages[i].flags & MaterialUsage::scintillates) != 0) {
      bands.push_back(scintillation_band(name("scintillation"), *material.scintillation));
    }
  }
  return bands;
}

/// The quoted names of the materials for whose index `test` holds.
template <class Test>
std::string material_names(const std::vector<Material>& materials, const Test& test) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (test(i)) names.push_back(quote(materials[i].name));
  }
  return join({names.begin(), names.end()});
}

void warn_of_deposits(const Source& source, const std::vector<Material>& materials,
                      const std::vector<MaterialUsage>& usages, Warnings& warnings) {
  const auto with = [&](std::uint32_t flag) {
    return material_names(materials, [&](std::size_t i) { return (usages[i].flags & flag) != 0; });
  };
  const std::string media = with(MaterialUsage::deposit);
  if (!media.empty() && with(MaterialUsage::scintillates).empty()) {
    warnings.push_back(
        {"deposits-without-scintillator", source.where,
         fmt::format(
             "none of its deposits lies in a scintillator; they lie in {}. Give the material a "
             "\"scintillation\" with a yield, or set the source's \"scintillation\" to false.",
             media)});
  }
  const std::string guessed = material_names(materials, [&](std::size_t i) {
    return (usages[i].flags & MaterialUsage::neutral_quenched) != 0 && !materials[i].ranges;
  });
  if (guessed.empty()) return;
  warnings.push_back(
      {"neutral-ranges-assumed", source.where,
       fmt::format("the deposits of neutral particles in {} are quenched with the ranges of "
                   "polystyrene. For another material, give its \"ranges\".",
                   guessed)});
}

}  // namespace

void check_materials(const Source& source, const Detector& detector,
                     const std::vector<MaterialUsage>& usages, Warnings& warnings) {
  std::vector<WavelengthBand> bands = emitted_bands(source, detector.materials, usages);
  require_efficiencies(detector, bands);
  if (!detector.tree) {
    for (WavelengthBand& band : shifted_bands(detector, bands)) bands.push_back(std::move(band));
    warn_of_end_values(source.where, detector, bands, warnings);
  }
  warn_of_deposits(source, detector.materials, usages, warnings);
}

void check_plain_indices(const Source& source, const std::vector<Material>& materials,
                         const std::vector<MaterialUsage>& usages, double photons,
                         Warnings& warnings, bool accepted) {
  constexpr double refused_share = 0.01;
  double omitted = 0;
  for (const MaterialUsage& usage : usages) omitted += static_cast<double>(usage.omitted_ticks);
  if (omitted == 0) return;
  const double share = omitted / (omitted + photons * MaterialUsage::ticks_per_photon);
  const bool is_track = std::holds_alternative<CherenkovTrack>(source.kind);
  const std::string message = fmt::format(
      "no Cherenkov light is made in {}: the refractive index is a plain number, which gives no "
      "range of wavelengths. Between 300 and 600 nm, that light would be {}% of the source's. Give "
      "the index as a table (two points are enough), or {}.",
      material_names(materials, [&](std::size_t i) { return usages[i].omitted_ticks > 0; }),
      format_number(100 * share, 3),
      is_track ? "keep the track out of that material"
               : R"(set the source's "cherenkov" to false)");
  if (share >= refused_share && !accepted) throw InputError(source.where, message);
  warnings.push_back({"cherenkov-plain-index", source.where, message});
}

}  // namespace aktis
