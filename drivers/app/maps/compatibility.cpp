#include "drivers/app/maps/compatibility.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/format.hpp"
#include "io/results/maps/detector_hashes.hpp"

namespace aktis::cli {
namespace {

/// In the order of Mismatch.
constexpr std::array<std::string_view, 6> mismatch_names{"detector", "spectrum", "cherenkov",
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
  return format_number(spectrum.front(), 5) + " to " + format_number(spectrum.back(), 5) +
         " nm, with the median " + median;
}

}  // namespace

Accepted::Accepted(const std::vector<std::string>& words, std::string before, std::string after)
    : before_(std::move(before)), after_(std::move(after)) {
  const Words known(mismatch_names.begin(), mismatch_names.end());
  for (const std::string& word : words) {
    const auto found = std::find(known.begin(), known.end(), word);
    if (found == known.end()) {
      throw InputError(before_ + printable(word) + after_, unknown_word("mismatch", word, known));
    }
    mismatches_.insert(static_cast<Mismatch>(found - known.begin()));
  }
}

Accepted::Accepted(const Arguments& arguments)
    : Accepted(arguments.values("accept"), "--accept ", "") {}

void Accepted::refuse(Mismatch mismatch, const std::string& where, const std::string& cause,
                      const std::string& remedy) const {
  throw InputError(where, cause + ". " + remedy + ", or allow this with " + before_ +
                              std::string(mismatch_names.at(static_cast<std::size_t>(mismatch))) +
                              after_);
}

MapCompatibility::MapCompatibility(std::string name, const MapFileHeader& header, Accepted accepted,
                                   const Config& config, const Scene& scene, Warnings& warnings)
    : name_(std::move(name)),
      origin_(name_, header),
      accepted_(std::move(accepted)),
      config_(&config),
      scene_(&scene),
      warnings_(&warnings),
      spectrum_(origin_.spectrum(config)) {
  if (header.failure.empty()) return;
  report(Mismatch::lost, name_, "it lacks light that was lost or cut off while it was made",
         "Mend what its attribute \"failure\" names, and make it again");
}

void MapCompatibility::check_detector(const MapLayout& layout, bool timed) const {
  std::string difference = origin_.difference(*config_, scene_->detector(), timed);
  if (difference.empty()) difference = channel_difference(layout, *scene_);
  if (difference.empty()) return;
  report(Mismatch::detector, name_,
         "it is a map of another detector, from which the config's differs: " + difference,
         "Make the map again");
}

void MapCompatibility::check_spectrum(const Source& source, const Material* material,
                                      const Quantiles& light) const {
  if (are_seen_alike(light, spectrum_, scene_->detector())) return;
  report(Mismatch::spectrum, source.where,
         "the spectrum of its light" + (material != nullptr ? " in " + quote(material->name) : "") +
             " (" + spectrum_text(light) + ") is not that of " + printable(name_) + " (" +
             spectrum_text(spectrum_) + "), and the detector's optics vary with the wavelength",
         material != nullptr ? "Make a map with that /map/medium and no /map/wavelength"
                             : "Make a map with that /map/wavelength");
}

std::optional<std::uint32_t> MapCompatibility::medium() const {
  const std::optional<std::string> name = origin_.medium();
  if (!name) return std::nullopt;
  const std::vector<Material>& materials = scene_->detector().materials;
  const auto found = std::find_if(materials.begin(), materials.end(),
                                  [&](const Material& material) { return material.name == *name; });
  if (found == materials.end()) {
    throw InputError(
        name_, "its photons started in " + quote(*name) + ", and the config has no such material");
  }
  return static_cast<std::uint32_t>(found - materials.begin());
}

double MapCompatibility::wavelength() const {
  constexpr double blue = 420;
  return spectrum_.empty() ? blue : spectrum_[spectrum_.size() / 2];
}

void MapCompatibility::report(Mismatch mismatch, const std::string& where, const std::string& cause,
                              const std::string& remedy) const {
  if (!accepted_.has(mismatch)) accepted_.refuse(mismatch, where, cause, remedy);
  const std::string warning = where + ": " + cause + ".";
  if (std::count(warnings_->begin(), warnings_->end(), warning) == 0) warnings_->push_back(warning);
}

std::string channel_difference(const MapLayout& map, const Scene& scene) {
  constexpr double tolerance = 1e-3;  // mm
  const std::vector<Vec3d>& positions = map.channel_positions;
  if (positions.size() != scene.channels().size()) {
    return "the map has " + counted(positions.size(), "channel") + ", but the config has " +
           grouped(scene.channels().size());
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (norm(positions[i] - scene.channels()[i].placement.position) <= tolerance) continue;
    return "the map's channel " + std::to_string(i) + " does not lie where the config's does";
  }
  return "";
}

}  // namespace aktis::cli
