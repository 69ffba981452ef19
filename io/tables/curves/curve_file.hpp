// Curves from tables and from the config, checked alike.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/curve.hpp"

namespace aktis {

/// What a curve's values are, which sets their units and range. An amount is any number that is
/// not negative, without a unit.
enum class Quantity { index, length, probability, spectrum, amount };

enum class AxisUnit { nm, um, ev, angstrom };
enum class ValueUnit {
  nm,
  um,
  mm,
  cm,
  m,
  per_mm,
  per_cm,
  per_m,
  fraction,
  percent,
  km,
  inch,
  per_km,
  db_per_m,
  db_per_km
};
enum class Decimal { point, comma };

/// The values of the config keys "axis", "unit" and "decimal".
inline constexpr std::array<std::pair<std::string_view, AxisUnit>, 4> axis_unit_names{
    {{"nm", AxisUnit::nm},
     {"um", AxisUnit::um},
     {"eV", AxisUnit::ev},
     {"angstrom", AxisUnit::angstrom}}};
inline constexpr std::array<std::pair<std::string_view, ValueUnit>, 15> value_unit_names{
    {{"nm", ValueUnit::nm},
     {"um", ValueUnit::um},
     {"mm", ValueUnit::mm},
     {"cm", ValueUnit::cm},
     {"m", ValueUnit::m},
     {"km", ValueUnit::km},
     {"in", ValueUnit::inch},
     {"1/mm", ValueUnit::per_mm},
     {"1/cm", ValueUnit::per_cm},
     {"1/m", ValueUnit::per_m},
     {"1/km", ValueUnit::per_km},
     {"dB/m", ValueUnit::db_per_m},
     {"dB/km", ValueUnit::db_per_km},
     {"fraction", ValueUnit::fraction},
     {"percent", ValueUnit::percent}}};
inline constexpr std::array<std::pair<std::string_view, Decimal>, 2> decimal_names{
    {{"point", Decimal::point}, {"comma", Decimal::comma}}};

/// The optional keys of a curve in the config, under the same names, which messages use.
struct CurveFormat {
  std::optional<AxisUnit> axis;
  std::optional<ValueUnit> unit;
  std::optional<std::array<std::size_t, 2>> columns;  ///< from 0; tables only
  std::optional<std::size_t> block;                   ///< from 0; tables only
  std::optional<Decimal> decimal;                     ///< tables only
  std::string property{};  ///< the key that the curve is the value of; it tells a wrong column
};

/// Whether `unit` can measure `quantity`. The functions below refuse a unit that cannot.
bool unit_fits(ValueUnit unit, Quantity quantity);

/// Each function below gives a Curve as core/model/run_settings.hpp wants it for `quantity`:
/// sorted, in Aktis's units, clipped and in range. They throw InputError.
Curve read_curve(const std::filesystem::path& file, const CurveFormat& format, Quantity quantity,
                 Warnings& warnings);

/// read_curve for a table's text, as read_text gives it. `name` is for messages.
Curve parse_curve(std::string_view text, const std::string& name, const CurveFormat& format,
                  Quantity quantity, Warnings& warnings);

/// For {"wavelength": x, "value": y} at `where` ("tank.json: /materials/water/rayleigh_length").
/// Errors name where/wavelength/I or where/value/I. Of `format`, axis and unit count.
Curve inline_curve(const std::vector<double>& x, const std::vector<double>& y,
                   const std::string& where, const CurveFormat& format, Quantity quantity,
                   Warnings& warnings);

/// For a plain number at `where`. It is clipped only within rounding; a spectrum is refused.
Curve constant_curve(double value, const std::string& where, Quantity quantity);

}  // namespace aktis
