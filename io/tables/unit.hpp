// Physical units, and the ways in which users spell them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace aktis {

/// Aktis's own units are mm, 1/mm, ns, MeV and the fraction. `other` has units that it knows but
/// cannot use, such as degrees.
enum class Dimension { length, coefficient, time, energy, ratio, other };

struct Unit {
  Dimension dimension;
  double times = 1, per = 1;  ///< it is times / per of Aktis's unit

  /// Converts to Aktis's unit. Dividing by `per` makes 35 percent exactly the double 0.35.
  double convert(double value) const { return value * times / per; }
  /// Whether it is a length of less than `mm`, as the unit of a wavelength is.
  bool is_length_below(double mm) const {
    return dimension == Dimension::length && convert(1) < mm;
  }
  /// The same unit, but its convert() gives values in `base`.
  Unit in(const Unit& base) const;

  bool operator==(const Unit& other) const;
  bool operator!=(const Unit& other) const { return !(*this == other); }
};

namespace units {
inline constexpr Unit nm{Dimension::length, 1, 1e6};
inline constexpr Unit um{Dimension::length, 1, 1e3};
inline constexpr Unit mm{Dimension::length};
inline constexpr Unit ns{Dimension::time};
inline constexpr Unit ev{Dimension::energy, 1, 1e6};
inline constexpr Unit mev{Dimension::energy};
inline constexpr Unit fraction{Dimension::ratio};
inline constexpr Unit percent{Dimension::ratio, 1, 100};
}  // namespace units

/// The values of the config's "unit" for meshes and placements, with their sizes in mm.
inline constexpr std::array<std::pair<std::string_view, double>, 5> length_units{
    {{"um", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1000}, {"in", 25.4}}};

/// Replaces full-width and typographic signs, Greek letters and LaTeX by ASCII.
std::string plain_spelling(std::string_view text);

/// A unit in plain_spelling that takes up all of `text`: "cm", "metres", "m^-1", "per cm",
/// "dB/km", "10^-3 m".
std::optional<Unit> parse_unit(std::string_view text);

}  // namespace aktis
