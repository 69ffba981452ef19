// Converts, checks and sorts the points that the user gave, and makes a Curve of them.
#include <algorithm>
#include <cmath>

#include "core/base/assert.hpp"
#include "core/model/run_settings.hpp"
#include "io/tables/curves/curve_reading.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

using Points = std::vector<CurvePoint>;

constexpr double shortest_optical = 50, longest_optical = 2500;  // nm
constexpr double probability_rounding = 1e-6;  // an excess that is clipped without a warning
constexpr double most_probability = 1.1;       // up to here, an excess is clipped with a warning
constexpr double most_negative = 0.05;  // likewise below 0, as a share of 1 or of the maximum

bool by_x(const CurvePoint& a, const CurvePoint& b) { return a.x < b.x; }
bool by_y(const CurvePoint& a, const CurvePoint& b) { return a.y < b.y; }

/// For an axis without a unit: refuses values that look like another unit than nm.
void require_nanometres(const CurvePoints& input) {
  const Points& points = input.points;
  const CurvePoint& least = *std::min_element(points.begin(), points.end(), by_x);
  const std::size_t small = std::count_if(
      points.begin(), points.end(), [](const CurvePoint& p) { return p.x < shortest_optical; });
  const bool too_small = least.x < 1 || small > points.size() / 2;
  if (!too_small && least.x <= longest_optical) return;
  fail_at(input.where_x(least.place),
          R"({:g} is {} for a wavelength in nm; set "axis" to {} or "nm")", least.x,
          too_small ? "small" : "large", too_small ? R"("um", "eV")" : R"("angstrom")");
}

bool is_energy(const std::optional<Unit>& axis) {
  return axis && axis->dimension == Dimension::energy;
}

void convert_axis(CurvePoints& input, const std::optional<Unit>& axis, Quantity quantity,
                  Warnings& warnings) {
  for (const CurvePoint& p : input.points) {
    if (p.x > 0) continue;
    fail_at(input.where_x(p.place), "a wavelength or energy must be positive, not {:g}", p.x + 0.0);
  }
  if (!axis) require_nanometres(input);
  const Unit unit = axis.value_or(units::nm).in(is_energy(axis) ? units::ev : units::nm);
  double shortest = HUGE_VAL, longest = 0;
  for (CurvePoint& p : input.points) {
    p.x = unit.convert(p.x);
    const double nm = is_energy(axis) ? hc / p.x : p.x;
    const double limit = quantity == Quantity::spectrum ? limits::max_wavelength : 1e15;
    if (nm < limits::min_wavelength || nm > limit) {
      fail_at(input.where_x(p.place),
              "a wavelength of {:g} nm is outside the limits of {:g} and {:g} nm", nm,
              limits::min_wavelength, limit);
    }
    shortest = std::min(shortest, nm);
    longest = std::max(longest, nm);
  }
  if (longest < shortest_optical || shortest > longest_optical) {
    const std::string cause = fmt::format(
        "the curve runs from {:g} to {:g} nm, far from visible light; ", shortest, longest);
    if (input.axis_from_header) throw InputError(input.where, cause + R"(set "axis" or "columns")");
    warnings.push_back({"wavelength-far-from-visible", input.where, cause + R"(check "axis")"});
  }
}

/// A table of lengths with no unit is in mm, but one that is opaque throughout the visible is more
/// likely in metres, or holds coefficients.
void warn_of_short_lengths(const CurvePoints& input, const Curve& curve, Warnings& warnings) {
  constexpr std::array visible{400.0, 450.0, 500.0, 550.0, 600.0};
  const auto is_short = [&](double wavelength) { return curve.at(wavelength) < 1; };
  if (curve.at(500) == 0 || !std::all_of(visible.begin(), visible.end(), is_short)) return;
  const double x = curve.axis == Axis::energy ? hc / 500 : 500;
  const auto is_nearer = [x](const CurvePoint& a, const CurvePoint& b) {
    return std::abs(a.x - x) < std::abs(b.x - x);
  };
  const CurvePoint& point = *std::min_element(input.points.begin(), input.points.end(), is_nearer);
  warnings.push_back(
      {"curve-unit-missing", input.where_y(point.place),
       fmt::format(R"(no unit is given, so {:g} is taken as a length in mm, which is )"
                   R"(very short; set "unit" to "1/m" or "1/cm" for a coefficient, )"
                   R"(to "m" or "cm", or to "mm" to confirm it)",
                   point.y)});
}

std::string too_low(Quantity quantity, double value) {
  constexpr std::array rules{"a refractive index must be positive",
                             "a length or coefficient cannot be negative",
                             "a probability cannot be negative", "a spectrum cannot be negative",
                             "the value cannot be negative"};
  return fmt::format("{}, but this is {:g}", rules[static_cast<int>(quantity)], value);
}

void check_range(const CurvePoints& input, const std::optional<Unit>& unit, Quantity quantity) {
  const Unit used = unit.value_or(units::mm);
  const CurvePoint& low = *std::min_element(input.points.begin(), input.points.end(), by_y);
  const CurvePoint& high = *std::max_element(input.points.begin(), input.points.end(), by_y);
  const double largest = used.convert(high.y);
  if (quantity == Quantity::probability && largest > most_probability) {
    const char* const excess = unit == units::percent ? "percent is above 100" : "is above 1";
    fail_at(input.where_y(high.place), "a probability of {:g} {}{}", high.y, excess,
            unit ? "" : R"(; if it is in percent, set "unit" to "percent")");
  }
  if (!std::isfinite(largest)) fail_at(input.where_y(high.place), "{:g} is too large", high.y);
  // A slightly negative probability, spectrum or coefficient is noise around zero.
  double scale = quantity == Quantity::probability ? 1 : 0;
  if (quantity == Quantity::spectrum || used.dimension == Dimension::coefficient)
    scale = std::max(largest, 0.0);
  if (used.convert(low.y) < -most_negative * scale || (quantity == Quantity::index && low.y <= 0))
    throw InputError(input.where_y(low.place), too_low(quantity, low.y));
}

void convert_values(CurvePoints& input, const Unit& unit, Quantity quantity, Warnings& warnings) {
  const bool probability = quantity == Quantity::probability;
  Points below, above;
  for (CurvePoint& p : input.points) {
    const double value = unit.convert(p.y);
    if (value < (probability ? -probability_rounding : 0)) below.push_back(p);
    if (probability && value > 1 + probability_rounding) above.push_back(p);
    p.y = std::clamp(value, 0.0, probability ? 1 : HUGE_VAL);
  }
  if (!below.empty()) {
    const CurvePoint& p = *std::min_element(below.begin(), below.end(), by_y);
    warnings.push_back({"curve-values-clipped", input.where_y(p.place),
                        fmt::format("clipped {} to 0; the lowest is {:g}",
                                    counted(below.size(), "negative value"), p.y)});
  }
  if (!above.empty()) {
    const CurvePoint& p = *std::max_element(above.begin(), above.end(), by_y);
    warnings.push_back(
        {"curve-values-clipped", input.where_y(p.place),
         fmt::format("clipped {} to {}; the highest is {:g}", counted(above.size(), "value"),
                     unit == units::percent ? "100 percent" : "1", p.y)});
  }
}

/// Returns whether the points were in order, ascending or descending.
bool sort_points(CurvePoints& input, Warnings& warnings) {
  Points& points = input.points;
  if (points.front().x > points.back().x) std::reverse(points.begin(), points.end());
  const auto stray = std::is_sorted_until(points.begin(), points.end(), by_x);
  if (stray == points.end()) return true;
  warnings.push_back({"curve-points-sorted", input.where_x(stray->place),
                      "the points are out of order, and were sorted"});
  std::stable_sort(points.begin(), points.end(), by_x);
  return false;
}

/// Makes x strictly ascending. Two values at one x are a step if `steps`; else their mean counts.
Curve merge_points(CurvePoints& input, bool steps, Warnings& warnings) {
  constexpr double step_width = 1e-6;  // relative; float32 can still tell its ends apart
  Points& points = input.points;
  const auto same = [](const CurvePoint& a, const CurvePoint& b) {
    return a.x == b.x && a.y == b.y;
  };
  points.erase(std::unique(points.begin(), points.end(), same), points.end());
  Curve curve{{}, {}};
  std::array<Points, 2> merged;  // means, steps
  for (auto first = points.begin(); first != points.end();) {
    const auto last = std::upper_bound(first, points.end(), *first, by_x);
    const double after = first->x * (1 + step_width);
    const bool step = steps && last - first == 2 && (last == points.end() || after < last->x);
    double mean = 0;
    for (auto p = first; p != last; ++p) mean += p->y / static_cast<double>(last - first);
    curve.x.push_back(first->x);
    const auto [low, high] = std::minmax_element(first, last, by_y);
    curve.y.push_back(step ? first->y : std::clamp(mean, low->y, high->y));
    if (step) {
      curve.x.push_back(after);
      curve.y.push_back(first[1].y);
    }
    if (last - first > 1) merged[step ? 1 : 0].push_back(first[1]);
    first = last;
  }
  for (const int step : {0, 1}) {
    if (merged[step].empty()) continue;
    warnings.push_back({"curve-points-merged", input.where_x(merged[step][0].place),
                        fmt::format("different values at one wavelength were {} ({})",
                                    step == 1 ? "taken as a step" : "averaged",
                                    counted(merged[step].size(), "place"))});
  }
  return curve;
}

}  // namespace

bool unit_fits(const Unit& unit, Quantity quantity) {
  return quantity != Quantity::index && quantity != Quantity::amount &&
         (unit.dimension == Dimension::ratio) != (quantity == Quantity::length);
}

void check_unit_key(const CurveFormat& format, Quantity quantity, const std::string& where) {
  if (!format.unit || unit_fits(*format.unit, quantity)) return;
  constexpr std::array rules{"a refractive index has no \"unit\"",
                             "\"unit\" must be a length or its reciprocal",
                             R"("unit" must be "percent" or "fraction")",
                             "a spectrum needs no \"unit\"", "this property has no \"unit\""};
  throw InputError(where, rules[static_cast<int>(quantity)]);
}

Curve make_curve(CurvePoints input, const std::optional<Unit>& axis,
                 const std::optional<Unit>& unit, Quantity quantity, Warnings& warnings) {
  AKTIS_EXPECT(!input.points.empty());
  convert_axis(input, axis, quantity, warnings);
  check_range(input, unit, quantity);
  convert_values(input, unit.value_or(units::mm), quantity, warnings);
  const bool in_order = sort_points(input, warnings);
  // A step in an index would give a group velocity of zero.
  Curve curve = merge_points(input, in_order && quantity != Quantity::index, warnings);
  curve.axis = is_energy(axis) ? Axis::energy : Axis::wavelength;
  curve.coefficient = unit && unit->dimension == Dimension::coefficient;
  if (quantity == Quantity::length && !unit) warn_of_short_lengths(input, curve, warnings);
  if (quantity == Quantity::spectrum &&
      (input.points.front().x == input.points.back().x || curve.maximum() == 0)) {
    throw InputError(input.where,
                     "a spectrum needs at least two wavelengths, and a positive value");
  }
  AKTIS_ENSURE(curve.x.size() == curve.y.size() && std::is_sorted(curve.x.begin(), curve.x.end()));
  return curve;
}

Curve inline_curve(const std::vector<double>& x, const std::vector<double>& y,
                   const std::string& where, const CurveFormat& format, Quantity quantity,
                   Warnings& warnings) {
  if (x.empty() || x.size() != y.size()) {
    fail_at(where, "a curve needs one value for each wavelength, but this has {} and {}",
            counted(x.size(), "wavelength"), counted(y.size(), "value"));
  }
  const auto where_x = [&where](std::size_t i) {
    return fmt::format("{}/wavelength/{}", where, i);
  };
  const auto where_y = [&where](std::size_t i) { return fmt::format("{}/value/{}", where, i); };
  CurvePoints input{{}, where, where_x, where_y};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(x[i])) throw InputError(input.where_x(i), "must be a finite number");
    if (!std::isfinite(y[i])) throw InputError(input.where_y(i), "must be a finite number");
    input.points.push_back({x[i], y[i], i});
  }
  check_unit_key(format, quantity, where);
  return make_curve(std::move(input), format.axis, format.unit, quantity, warnings);
}

Curve constant_curve(double value, const std::string& where, Quantity quantity) {
  if (quantity == Quantity::spectrum)
    throw InputError(where, "a spectrum needs at least two wavelengths, not one number");
  if (!std::isfinite(value)) throw InputError(where, "must be a finite number");
  const bool probability = quantity == Quantity::probability;
  if (value < (probability ? -probability_rounding : 0) ||
      (quantity == Quantity::index && value == 0))
    throw InputError(where, too_low(quantity, value));
  if (probability && value > 1 + probability_rounding) {
    fail_at(where, "a probability of {:g} is above 1; write a fraction, not a percentage", value);
  }
  return Curve::constant(probability ? std::clamp(value, 0.0, 1.0) : value);
}

}  // namespace aktis
