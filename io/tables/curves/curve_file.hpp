// Reads curves from table files and from the config, with the same checks for both.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/curve.hpp"
#include "io/tables/cell.hpp"
#include "io/tables/unit.hpp"
#include "io/text/byte_stream.hpp"

namespace aktis {

/// What a curve's values are, which sets their units and range. An amount is any number that is
/// not negative, without a unit.
enum class Quantity { index, length, probability, spectrum, amount };

/// The values of the config keys "axis", "unit" and "decimal". parse_unit reads the units.
inline constexpr std::array<std::string_view, 4> axis_unit_names{"nm", "um", "eV", "angstrom"};
inline constexpr std::array<std::string_view, 15> value_unit_names{
    "nm",   "um",  "mm",   "cm",   "m",     "km",       "in",     "1/mm",
    "1/cm", "1/m", "1/km", "dB/m", "dB/km", "fraction", "percent"};
inline constexpr std::array<std::pair<std::string_view, Decimal>, 2> decimal_names{
    {{"point", Decimal::point}, {"comma", Decimal::comma}}};

/// The optional keys of a curve in the config. Messages refer to them by these names.
struct CurveFormat {
  std::optional<Unit> axis, unit;
  std::optional<std::array<std::size_t, 2>> columns;  ///< from 0; tables only
  std::optional<std::size_t> block;                   ///< from 0; tables only
  std::optional<Decimal> decimal;                     ///< tables only
  std::string property{};  ///< the curve's key in the config, by which a wrong column is noticed
};

/// Whether `unit` can measure `quantity`. The functions below refuse a unit that cannot.
bool unit_fits(const Unit& unit, Quantity quantity);

/// Each function below gives a Curve that is sorted, in Aktis's units, and within the range of its
/// `quantity`. They throw InputError.
Curve read_curve(std::unique_ptr<ByteStream> bytes, const CurveFormat& format, Quantity quantity,
                 Warnings& warnings);

/// The curve {"wavelength": x, "value": y}, whose place in the config is `where`.
/// Errors name where/wavelength/I or where/value/I. Only the axis and unit of `format` are used.
Curve inline_curve(const std::vector<double>& x, const std::vector<double>& y,
                   const std::string& where, const CurveFormat& format, Quantity quantity,
                   Warnings& warnings);

/// The curve of a plain number. It is clipped only within rounding; a spectrum is refused.
Curve constant_curve(double value, const std::string& where, Quantity quantity);

}  // namespace aktis
