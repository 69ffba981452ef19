#include "geometry/check/wavelength_coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/base/format.hpp"
#include "core/physics/surfaces/surface.hpp"

namespace aktis {
namespace {

constexpr double negligible_tail = 1e-3;  // of a spectrum's light, at each end
constexpr double end_rounding = 1e-3;     // relative; a table in eV seldom ends on a round nm
constexpr double transparent = 1e8;       // mm; tables give such lengths for no absorption

/// The materials, surfaces and parts that a detector places.
struct UsedIndices {
  std::set<std::uint32_t> materials, surfaces, parts;

  explicit UsedIndices(const Detector& detector) : materials{detector.world} {
    add_items(detector, detector.items);
    if (!detector.tree) return;
    for (const LogicalVolume& volume : detector.tree->logical) {
      materials.insert(volume.material);
      add_surface(volume.skin);
      add_surface(volume.sensor);
    }
    for (const PhysicalVolume& volume : detector.tree->physical) add_surface(volume.sensor);
    for (const Border& border : detector.tree->borders) add_surface(border.surface);
  }

  void add_surface(const std::optional<std::uint32_t>& surface) {
    if (surface) surfaces.insert(*surface);
  }

  void add_items(const Detector& detector, const std::vector<Item>& items) {
    for (const Item& item : items) {
      if (const auto* solid = std::get_if<Solid>(&item.content)) {
        materials.insert(solid->inside);
        if (solid->outside) materials.insert(*solid->outside);
        add_surface(solid->surface);
      } else if (const auto part = std::get<PartUse>(item.content).part;
                 parts.insert(part).second) {
        add_items(detector, detector.parts[part].items);
      }
    }
  }
};

WavelengthBand table_band(std::string name, const Curve& table) {
  if (table.axis == Axis::wavelength) return {std::move(name), table.x.front(), table.x.back()};
  return {std::move(name), hc / table.x.back(), hc / table.x.front()};
}

bool is_below(const WavelengthBand& light, const WavelengthBand& table) {
  return light.lower < table.lower * (1 - end_rounding);
}

bool is_above(const WavelengthBand& light, const WavelengthBand& table) {
  return light.upper > table.upper * (1 + end_rounding);
}

bool exceeds(const WavelengthBand& light, const WavelengthBand& table) {
  return is_below(light, table) || is_above(light, table);
}

/// Whether `test` holds for the curve's value anywhere from `lower` to `upper`.
template <class Test>
bool anywhere(const Curve& curve, double lower, double upper, const Test& test) {
  if (lower > upper) return false;
  if (test(curve.at(lower)) || test(curve.at(upper))) return true;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    const double wavelength = curve.axis == Axis::energy ? hc / curve.x[i] : curve.x[i];
    if (wavelength > lower && wavelength < upper && test(curve.y[i])) return true;
  }
  return false;
}

bool is_positive(double value) { return value > 0; }

struct Shifter {
  std::string name;
  const Reemission* reemission;
  const Curve* absorb;  ///< of its surface; null in a material

  /// Whether it absorbs any light from `lower` to `upper` that it could emit again.
  bool absorbs(double lower, double upper) const {
    if (reemission->cut_off) upper = std::min(upper, table_band("", reemission->spectrum).upper);
    if (absorb != nullptr) return anywhere(*absorb, lower, upper, is_positive);
    const Curve& length = reemission->absorption_length;
    return anywhere(length, lower, upper, [&](double value) {
      return length.coefficient ? value * transparent > 1 : value < transparent;
    });
  }

  bool is_excited_by(const WavelengthBand& light) const {
    return absorbs(light.lower, light.upper) &&
           anywhere(reemission->probability, light.lower, light.upper, is_positive);
  }
};

std::vector<Shifter> shifters_of(const Detector& detector, const UsedIndices& used) {
  std::vector<Shifter> shifters;
  for (const std::uint32_t index : used.materials) {
    const Material& material = detector.materials[index];
    for (std::size_t i = 0; i < material.reemission.size(); ++i) {
      shifters.push_back({fmt::format("/materials/{}/reemission/{}", material.name, i),
                          &material.reemission[i], nullptr});
    }
  }
  for (const std::uint32_t index : used.surfaces) {
    const Surface& surface = detector.surfaces[index];
    const auto* model = std::get_if<DefaultSurface>(&surface.model);
    if (model == nullptr || !model->reemission) continue;
    shifters.push_back(
        {"/surfaces/" + surface.name + "/reemission", &*model->reemission, &model->absorb});
  }
  return shifters;
}

std::vector<WavelengthBand> shifted_by(std::vector<Shifter> idle,
                                       const std::vector<WavelengthBand>& lights) {
  std::vector<WavelengthBand> shifted;
  for (std::size_t i = 0; i < lights.size() + shifted.size() && !idle.empty(); ++i) {
    const WavelengthBand light = i < lights.size() ? lights[i] : shifted[i - lights.size()];
    const auto excited = std::stable_partition(
        idle.begin(), idle.end(), [&](const Shifter& s) { return !s.is_excited_by(light); });
    for (auto shifter = excited; shifter != idle.end(); ++shifter) {
      shifted.push_back(spectrum_band(shifter->name, shifter->reemission->spectrum));
    }
    idle.erase(excited, idle.end());
  }
  return shifted;
}

std::string bands_text(const std::vector<WavelengthBand>& bands, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(bands.size(), most); ++i) {
    const auto& [name, lower, upper] = bands[i];
    text += fmt::format("{}{} ({})", i == 0 ? "" : ", ", name, wavelength_text(lower, upper));
  }
  return bands.size() > most ? fmt::format("{} and {} more", text, bands.size() - most) : text;
}

/// Whether a table of efficiency ends above zero, with no rule for the light beyond that end.
bool has_open_end(const Curve& efficiency, const Extrapolation& rule) {
  return !rule.end_value && efficiency.x.size() > 1 &&
         (efficiency.y.front() > 0 || efficiency.y.back() > 0);
}

bool has_open_table(const Detector& detector) {
  for (const Material& material : detector.materials) {
    for (const Reemission& shifter : material.reemission) {
      if (has_open_end(shifter.probability, shifter.beyond)) return true;
    }
  }
  for (const Surface& surface : detector.surfaces) {
    const Reemission* shifter = reemission_of(surface);
    if (shifter && has_open_end(shifter->probability, shifter->beyond)) return true;
    for (const Curve* efficiency : efficiencies(surface)) {
      if (has_open_end(*efficiency, surface.beyond)) return true;
    }
  }
  return false;
}

/// `applies(lower, upper)` tells whether the efficiency is looked up for any such light.
template <class Applies>
void require_table(const Curve& efficiency, const Extrapolation& rule,
                   const std::vector<WavelengthBand>& lights, const Applies& applies) {
  if (!has_open_end(efficiency, rule)) return;
  const WavelengthBand table = table_band("", efficiency);
  const bool open_below = efficiency.at(table.lower / 2) > 0;
  const bool open_above = efficiency.at(table.upper * 2) > 0;
  for (const WavelengthBand& light : lights) {
    const bool below = open_below && is_below(light, table) &&
                       applies(light.lower, std::min(light.upper, table.lower));
    const bool above = open_above && is_above(light, table) &&
                       applies(std::max(light.lower, table.upper), light.upper);
    if (!below && !above) continue;
    throw InputError(
        rule.table,
        fmt::format("light from {} lies beyond this table ({}), which does not end at zero; "
                    R"(extend the table, or set {} to "zero" for no efficiency beyond it, )"
                    R"(or to "end_value" to keep the value at its end)",
                    bands_text({light}, 1), wavelength_text(table.lower, table.upper), rule.key));
  }
}

std::vector<WavelengthBand> other_tables(const Detector& detector) {
  std::vector<WavelengthBand> bands;
  const auto add = [&bands](const auto& owner, const std::vector<const Curve*>& left_out) {
    for (const NamedCurve& property : named_curves(owner)) {
      const bool is_left_out = std::count(left_out.begin(), left_out.end(), property.curve) != 0;
      if (property.curve->x.size() < 2 || is_left_out) continue;
      bands.push_back(table_band(owner.name + "/" + property.key, *property.curve));
    }
  };
  const UsedIndices used(detector);
  for (const std::uint32_t index : used.materials) {
    std::vector<const Curve*> left_out;
    for (const Reemission& shifter : detector.materials[index].reemission) {
      left_out.push_back(&shifter.probability);
    }
    add(detector.materials[index], left_out);
  }
  for (const std::uint32_t index : used.surfaces) {
    const Surface& surface = detector.surfaces[index];
    std::vector<const Curve*> left_out = efficiencies(surface);
    if (const auto* shifter = reemission_of(surface)) left_out.push_back(&shifter->probability);
    add(surface, left_out);
  }
  return bands;
}

/// The bands of the sources that state their wavelengths: all but tracks, steps and guns.
std::vector<WavelengthBand> source_bands(const std::vector<Source>& sources) {
  std::vector<WavelengthBand> bands;
  for (const Source& source : sources) {
    if (!may_emit(source)) continue;
    const std::string name = source_name(source);
    if (has_spectrum(source)) {
      const auto* uniform = std::get_if<UniformWavelength>(&source.wavelength);
      bands.push_back(uniform ? WavelengthBand{name, uniform->lower, uniform->upper}
                              : spectrum_band(name, std::get<Curve>(source.wavelength)));
    } else if (const auto* list = std::get_if<PhotonList>(&source.kind)) {
      bands.push_back({name, list->rows->ranges.shortest, list->rows->ranges.longest});
    }
  }
  return bands;
}

}  // namespace

std::string wavelength_text(double lower, double upper) {
  const auto text = [](double nm) { return format_number(std::round(10 * nm) / 10); };
  return lower == upper ? text(lower) + " nm"
                        : fmt::format("{} to {} nm", text(lower), text(upper));
}

std::string source_name(const Source& source) {
  const std::size_t pointer = source.where.rfind(": /");
  if (pointer == std::string::npos) return source.where;
  return source.where.substr(pointer + 2, source.where.find(' ', pointer + 2) - pointer - 2);
}

WavelengthBand spectrum_band(std::string name, const Curve& spectrum) {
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
  return table_band(std::move(name), {{x[first], x[last + 1]}, {}, spectrum.axis});
}

std::vector<WavelengthBand> shifted_bands(const Detector& detector,
                                          const std::vector<WavelengthBand>& lights) {
  return shifted_by(shifters_of(detector, UsedIndices(detector)), lights);
}

void require_efficiencies(const Detector& detector, std::vector<WavelengthBand> lights) {
  if (!has_open_table(detector)) return;
  const UsedIndices used(detector);
  const std::vector<Shifter> shifters = shifters_of(detector, used);
  for (WavelengthBand& band : shifted_by(shifters, lights)) lights.push_back(std::move(band));
  for (const std::uint32_t index : used.surfaces) {
    const Surface& surface = detector.surfaces[index];
    for (const Curve* efficiency : efficiencies(surface)) {
      require_table(*efficiency, surface.beyond, lights, [](double, double) { return true; });
    }
  }
  for (const Shifter& shifter : shifters) {
    require_table(shifter.reemission->probability, shifter.reemission->beyond, lights,
                  [&](double lower, double upper) { return shifter.absorbs(lower, upper); });
  }
}

void require_efficiencies(const Detector& detector, const std::vector<Source>& sources) {
  if (has_open_table(detector)) require_efficiencies(detector, source_bands(sources));
}

void warn_of_end_values(const std::string& where, const Detector& detector,
                        const std::vector<WavelengthBand>& lights, Warnings& warnings) {
  if (detector.tree || lights.empty()) return;
  const std::vector<WavelengthBand> tables = other_tables(detector);
  WavelengthBand common{"", 0, HUGE_VAL};  // what every table covers
  for (const WavelengthBand& table : tables) {
    common = {"", std::max(common.lower, table.lower), std::min(common.upper, table.upper)};
  }
  WavelengthBand all{"", HUGE_VAL, 0};  // of the light that exceeds a table
  std::vector<WavelengthBand> beyond;
  for (const WavelengthBand& light : lights) {
    if (!exceeds(light, common)) continue;
    beyond.push_back(light);
    all = {"", std::min(all.lower, light.lower), std::max(all.upper, light.upper)};
  }
  if (beyond.empty()) return;
  std::vector<WavelengthBand> exceeded;
  std::copy_if(tables.begin(), tables.end(), std::back_inserter(exceeded),
               [&all](const WavelengthBand& table) { return exceeds(all, table); });
  warnings.push_back(
      {"light-beyond-tables", where,
       fmt::format("light from {} lies beyond these tables, whose end values stand in for it: {}",
                   bands_text(beyond, 3), bands_text(exceeded, 10))});
}

void warn_of_light_outside_tables(const std::string& where, const Detector& detector,
                                  const std::vector<Source>& sources, Warnings& warnings) {
  const std::vector<WavelengthBand> lights = source_bands(sources);
  warn_of_end_values(where, detector, lights, warnings);
  warn_of_end_values(where, detector, shifted_bands(detector, lights), warnings);
}

}  // namespace aktis
