#include "drivers/app/maps/compatibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/format.hpp"
#include "io/results/maps/detector_hashes.hpp"

namespace aktis::app {
namespace {

/// In the order of Mismatch.
constexpr std::array<const char*, 6> mismatch_names{"detector", "spectrum", "cherenkov",
                                                    "unmapped", "mixed",    "lost"};

constexpr double share_tolerance = 2e-3;       ///< of the light, between two spectra
constexpr double wavelength_tolerance = 1e-5;  ///< relative; they are floats

double share_below(const Quantiles& spectrum, double wavelength) {
  const auto below = std::lower_bound(spectrum.begin(), spectrum.end(), wavelength);
  return static_cast<double>(below - spectrum.begin()) / static_cast<double>(spectrum.size());
}

/// The difference in a visibility V is the integral of (A - B) dV over the wavelengths, for the
/// spectra's distribution functions A and B. So they need to agree only where the optics vary.
bool are_seen_alike(const Quantiles& a, const Quantiles& b, const Detector& detector) {
  Quantiles points(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), points.begin());
  const auto ranges = dispersive_ranges(detector);
  if (b.empty()) return ranges.empty();
  const auto differ = [&](double wavelength) {
    const double low = wavelength * (1 - wavelength_tolerance);
    const double high = wavelength * (1 + wavelength_tolerance);
    return share_below(a, low) > share_below(b, high) + share_tolerance ||
           share_below(b, low) > share_below(a, high) + share_tolerance;
  };
  return std::none_of(ranges.begin(), ranges.end(), [&](const std::pair<double, double>& range) {
    // Between two neighbouring points, A and B are constant.
    const auto first = std::upper_bound(points.begin(), points.end(), range.first);
    double from = range.first;
    for (auto point = first; point != points.end() && *point < range.second; ++point) {
      if (differ((from + *point) / 2)) return true;
      from = *point;
    }
    return differ((from + range.second) / 2);
  });
}

std::string spectrum_text(const Quantiles& spectrum) {
  if (spectrum.empty()) return "from a file that is not found";
  const std::string median = format_number(spectrum[spectrum.size() / 2], 5);
  if (spectrum.front() == spectrum.back()) return median + " nm";
  return fmt::format("{} to {} nm, with the median {}", format_number(spectrum.front(), 5),
                     format_number(spectrum.back(), 5), median);
}

}  // namespace

Mismatches mismatches_named(const std::vector<std::string>& words) {
  const Words known(mismatch_names.begin(), mismatch_names.end());
  Mismatches mismatches;
  for (const std::string& word : words) {
    const auto found = std::find(known.begin(), known.end(), word);
    if (found == known.end()) {
      throw ArgumentError("accept " + abridged(word), unknown_word("mismatch", word, known));
    }
    mismatches.insert(static_cast<Mismatch>(found - known.begin()));
  }
  return mismatches;
}

MismatchError::MismatchError(Mismatch mismatch, const std::string& where, const std::string& cause,
                             const std::string& remedy)
    : InputError(where, cause + ". " + remedy),
      name_(mismatch_names.at(static_cast<std::size_t>(mismatch))) {}

MapCompatibility::MapCompatibility(const MemoryMap& map, Mismatches accepted, const Config& config,
                                   const Scene& scene, Warnings& warnings)
    : map_(map),
      provenance_(map.name(), map.header()),
      accepted_(std::move(accepted)),
      config_(config),
      scene_(scene),
      warnings_(warnings),
      spectrum_(provenance_.spectrum(config)) {
  if (map.header().failure.empty()) return;
  report(Mismatch::lost, map.name(), "it lacks light that was lost or cut off while it was made",
         "Mend what its attribute \"failure\" names, and make it again");
}

void MapCompatibility::check_detector(bool timed) const {
  std::string difference = provenance_.difference(config_, scene_.detector(), timed);
  if (difference.empty()) difference = channel_difference(map_.map().layout, scene_);
  if (!difference.empty()) {
    report(Mismatch::detector, map_.name(),
           "it is a map of another detector, from which the config's differs: " + difference,
           "Make the map again");
  } else if (provenance_.has_facets_for(scene_.detector())) {
    add_once(warnings_,
             {"map-from-facets", map_.name(),
              "an earlier version made this map with facets in place of the detector's curves. "
              "Facets spoil focusing and total reflection, and close thin gaps. For exact curves, "
              "make the map again"});
  }
}

void MapCompatibility::check_spectrum(const Source& source, const Material* material,
                                      const Quantiles& light) const {
  if (are_seen_alike(light, spectrum_, scene_.detector())) return;
  report(Mismatch::spectrum, source.where,
         fmt::format("the spectrum of its light{} ({}) is not that of {} ({}), and the detector's "
                     "optics vary with the wavelength",
                     material != nullptr ? " in " + quote(material->name) : "",
                     spectrum_text(light), printable(map_.name()), spectrum_text(spectrum_)),
         material != nullptr ? "Make a map with that /map/medium and no /map/wavelength"
                             : "Make a map with that /map/wavelength");
}

std::optional<std::uint32_t> MapCompatibility::medium() const {
  const std::optional<std::string> name = provenance_.medium();
  if (!name) return std::nullopt;
  const std::vector<Material>& materials = scene_.detector().materials;
  const auto found = std::find_if(materials.begin(), materials.end(),
                                  [&](const Material& material) { return material.name == *name; });
  if (found == materials.end()) {
    throw InputError(map_.name(), fmt::format("its photons started in {}, and the config has no "
                                              "such material",
                                              quote(*name)));
  }
  return static_cast<std::uint32_t>(found - materials.begin());
}

double MapCompatibility::wavelength() const {
  constexpr double blue = 420;
  return spectrum_.empty() ? blue : spectrum_[spectrum_.size() / 2];
}

void MapCompatibility::report(Mismatch mismatch, const std::string& where, const std::string& cause,
                              const std::string& remedy) const {
  if (accepted_.count(mismatch) == 0) throw MismatchError(mismatch, where, cause, remedy);
  add_once(warnings_, {"map-mismatch", where, cause + "."});
}

std::string channel_difference(const MapLayout& map, const Scene& scene) {
  constexpr double tolerance = 1e-3;  // mm
  const std::vector<Vec3d>& positions = map.channel_positions;
  if (positions.size() != scene.channels().size()) {
    return fmt::format("the map has {}, but the config has {}",
                       counted(positions.size(), "channel"), grouped(scene.channels().size()));
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (norm(positions[i] - scene.channels()[i].placement.position) <= tolerance) continue;
    return fmt::format("the map's channel {} does not lie where the config's does", i);
  }
  return "";
}

}  // namespace aktis::app
