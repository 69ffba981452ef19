#include "io/config/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "core/properties.hpp"
#include "io/config/document.hpp"
#include "io/config/words.hpp"

namespace aktis::config {
namespace {

constexpr double negligible_tail = 1e-3;  // of a spectrum's light, at each end
constexpr double end_rounding = 1e-3;     // relative; a table in eV seldom ends on a round nm

/// The range of wavelengths of a table or of some light.
struct Band {
  std::string name;
  double lower, upper;
};

struct Placed {
  std::set<std::uint32_t> materials, surfaces, parts;
};

void collect(const Detector& detector, const std::vector<Item>& items, Placed& placed) {
  for (const Item& item : items) {
    if (const auto* solid = std::get_if<Solid>(&item.content)) {
      placed.materials.insert(solid->inside);
      if (solid->outside) placed.materials.insert(*solid->outside);
      if (solid->surface) placed.surfaces.insert(*solid->surface);
    } else if (const auto part = std::get<PartUse>(item.content).part;
               placed.parts.insert(part).second) {
      collect(detector, detector.parts[part].items, placed);
    }
  }
}

std::vector<Band> table_bands(const Detector& detector, const Placed& placed) {
  std::vector<Band> bands;
  const auto add = [&bands](const auto& owner) {
    for (const Property& property : properties(owner)) {
      const std::vector<double> points = property.curve->wavelengths();
      if (points.size() < 2) continue;
      bands.push_back({owner.name + "/" + property.key, points.front(), points.back()});
    }
  };
  for (const std::uint32_t index : placed.materials) add(detector.materials[index]);
  for (const std::uint32_t index : placed.surfaces) add(detector.surfaces[index]);
  return bands;
}

/// Leaves out the intervals at either end that hold next to no light.
Band spectrum_band(const std::string& name, const Curve& spectrum) {
  const std::vector<double>& x = spectrum.x;
  const double peak = spectrum.maximum();
  std::vector<double> light(x.size() - 1);
  for (std::size_t i = 0; i < light.size(); ++i) {
    light[i] = (spectrum.y[i] / peak + spectrum.y[i + 1] / peak) * (x[i + 1] - x[i]);
  }
  const double tail = negligible_tail * std::accumulate(light.begin(), light.end(), 0.0);
  std::size_t first = 0;
  std::size_t last = light.size() - 1;
  for (double sum = light[first]; sum <= tail && first < last;) sum += light[++first];
  for (double sum = light[last]; sum <= tail && first < last;) sum += light[--last];
  if (spectrum.axis == Axis::energy) return {name, hc / x[last + 1], hc / x[first]};
  return {name, x[first], x[last + 1]};
}

std::vector<Band> source_bands(const std::vector<Source>& sources) {
  std::vector<Band> bands;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!may_shine(sources[i]) || !has_spectrum(sources[i])) continue;
    const std::string name = "/sources/" + std::to_string(i);
    const auto* uniform = std::get_if<UniformWavelength>(&sources[i].wavelength);
    bands.push_back(uniform ? Band{name, uniform->lower, uniform->upper}
                            : spectrum_band(name, std::get<Curve>(sources[i].wavelength)));
  }
  return bands;
}

std::vector<Band> reemission_bands(const Detector& detector, const Placed& placed) {
  std::vector<Band> bands;
  for (const std::uint32_t index : placed.materials) {
    const Material& material = detector.materials[index];
    for (std::size_t i = 0; i < material.reemission.size(); ++i) {
      bands.push_back(spectrum_band(
          "/materials" + pointer_step(material.name) + "/reemission/" + std::to_string(i),
          material.reemission[i].spectrum));
    }
  }
  for (const std::uint32_t index : placed.surfaces) {
    const Surface& surface = detector.surfaces[index];
    if (!surface.reemission) continue;
    bands.push_back(spectrum_band("/surfaces" + pointer_step(surface.name) + "/reemission",
                                  surface.reemission->spectrum));
  }
  return bands;
}

bool exceeds(const Band& light, const Band& table) {
  return light.lower < table.lower * (1 - end_rounding) ||
         light.upper > table.upper * (1 + end_rounding);
}

std::string listing(const std::vector<Band>& bands, std::size_t most) {
  const auto rounded = [](double nm) { return format_number(std::round(10 * nm) / 10); };
  std::vector<std::string> entries;
  entries.reserve(bands.size());
  for (const Band& band : bands) {
    entries.push_back(band.name + " (" + rounded(band.lower) +
                      (band.lower == band.upper ? "" : " to " + rounded(band.upper)) + " nm)");
  }
  return join(Words(entries.begin(), entries.end()), most);
}

void warn(const std::string& file, const std::vector<Band>& lights, const std::vector<Band>& tables,
          Warnings& warnings) {
  const double infinity = std::numeric_limits<double>::infinity();
  Band common{"", 0, infinity};  // what every table covers
  for (const Band& table : tables) {
    common = {"", std::max(common.lower, table.lower), std::min(common.upper, table.upper)};
  }
  Band all{"", infinity, 0};  // of the light that exceeds a table
  std::vector<Band> beyond;
  for (const Band& light : lights) {
    if (!exceeds(light, common)) continue;
    beyond.push_back(light);
    all = {"", std::min(all.lower, light.lower), std::max(all.upper, light.upper)};
  }
  if (beyond.empty()) return;
  std::vector<Band> exceeded;
  std::copy_if(tables.begin(), tables.end(), std::back_inserter(exceeded),
               [&all](const Band& table) { return exceeds(all, table); });
  warnings.push_back(
      file + ": light from " + listing(beyond, 3) +
      " lies beyond these tables, whose end values stand in for it: " + listing(exceeded, 10));
}

}  // namespace

void warn_beyond_tables(const std::string& file, const Detector& detector,
                        const std::vector<Source>& sources, Warnings& warnings) {
  Placed placed;
  placed.materials.insert(detector.world);
  collect(detector, detector.items, placed);
  const std::vector<Band> tables = table_bands(detector, placed);
  warn(file, source_bands(sources), tables, warnings);
  warn(file, reemission_bands(detector, placed), tables, warnings);
}

}  // namespace aktis::config
