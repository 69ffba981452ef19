#include "backends/sources/steps/material_usage.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/elementary.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {
namespace {

/// The wavelengths of the index's table at which beta n > 1. There are some.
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

bool has_share(const Scintillation& scintillation, std::size_t component) {
  const auto has_own = [component](const ParticleYield& yield) {
    return !yield.fractions.empty() && yield.fractions[component] > 0;
  };
  return scintillation.components[component].fraction > 0 ||
         std::any_of(scintillation.by_particle.begin(), scintillation.by_particle.end(), has_own);
}

/// Of all components together.
WavelengthBand scintillation_band(std::string name, const Scintillation& scintillation) {
  WavelengthBand all{std::move(name), HUGE_VAL, 0};
  for (std::size_t i = 0; i < scintillation.components.size(); ++i) {
    if (!has_share(scintillation, i)) continue;
    const WavelengthBand own = spectrum_band("", scintillation.components[i].spectrum);
    all.lower = std::min(all.lower, own.lower);
    all.upper = std::max(all.upper, own.upper);
  }
  return all;
}

std::vector<WavelengthBand> bands_of(const Source& source, const std::vector<Material>& materials,
                                     const std::vector<MediumUse>& uses) {
  std::vector<WavelengthBand> bands;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Material& material = materials[i];
    const auto name = [&](const char* process) {
      return source_name(source) + " by " + process + " in \"" + material.name + '"';
    };
    if (uses[i].fastest != 0) {
      bands.push_back(cherenkov_band(name("Cherenkov radiation"), material.refractive_index,
                                     bit_cast<float>(uses[i].fastest)));
    }
    if ((uses[i].flags & MediumUse::scintillates) != 0) {
      bands.push_back(scintillation_band(name("scintillation"), *material.scintillation));
    }
  }
  return bands;
}

/// Of the materials that have the flag and pass the test.
template <class Test>
std::string names_of(const std::vector<Material>& materials, const std::vector<MediumUse>& uses,
                     std::uint32_t flag, const Test& test) {
  std::string names;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if ((uses[i].flags & flag) == 0 || !test(materials[i])) continue;
    names += (names.empty() ? "\"" : ", \"") + materials[i].name + '"';
  }
  return names;
}

bool any_material(const Material& /*material*/) { return true; }

void warn_of_deposits(const Source& source, const std::vector<Material>& materials,
                      const std::vector<MediumUse>& uses, Warnings& warnings) {
  const std::string media = names_of(materials, uses, MediumUse::deposit, any_material);
  if (!media.empty() && names_of(materials, uses, MediumUse::scintillates, any_material).empty()) {
    warnings.push_back(source.where +
                       ": none of its deposits lies in a scintillator; they lie in " + media +
                       R"(. Give the material a "scintillation" with a yield, or set the )" +
                       R"(source's "scintillation" to false.)");
  }
  const std::string guessed = names_of(materials, uses, MediumUse::neutral_quenched,
                                       [](const Material& material) { return !material.ranges; });
  if (guessed.empty()) return;
  warnings.push_back(source.where + ": the deposits of neutral particles in " + guessed +
                     " are quenched with the ranges of polystyrene. For another material, give " +
                     R"(its "ranges".)");
}

}  // namespace

void review_media(const Source& source, const Detector& detector,
                  const std::vector<MediumUse>& uses, Warnings& warnings) {
  std::vector<WavelengthBand> lights = bands_of(source, detector.materials, uses);
  require_efficiencies(detector, lights);
  if (!detector.tree) {
    for (WavelengthBand& band : shifted_bands(detector, lights)) lights.push_back(std::move(band));
    warn_of_end_values(source.where, detector, lights, warnings);
  }
  warn_of_deposits(source, detector.materials, uses, warnings);
}

bool warn_of_plain_indices(const Source& source, const Detector& detector,
                           const std::vector<MediumUse>& uses, Warnings& warnings) {
  const std::string names =
      names_of(detector.materials, uses, MediumUse::without_range, any_material);
  if (names.empty()) return false;
  const std::string cause = "no Cherenkov light is made in " + names +
                            ": its wavelengths are those of the table of the refractive index, and "
                            "a plain number has none. Give a table; two points are enough.";
  const auto radiates = [](const MediumUse& use) { return use.fastest != 0; };
  if (std::holds_alternative<CherenkovTrack>(source.kind) &&
      std::none_of(uses.begin(), uses.end(), radiates)) {
    throw InputError(source.where, cause);
  }
  warnings.push_back(source.where + ": " + cause);
  return true;
}

}  // namespace aktis
