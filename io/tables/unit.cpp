#include "io/tables/unit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

using UnitsByName = std::map<std::string, Unit, std::less<>>;

UnitsByName make_names() {
  constexpr Dimension length = Dimension::length, time = Dimension::time;
  constexpr Dimension energy = Dimension::energy;
  const std::initializer_list<std::pair<std::string_view, Unit>> spellings{
      {"angstrom angstroms angstroem", {length, 1, 1e7}},
      {"nm нм 纳米", units::nm},
      {"um mum mic micron microns мкм 微米", units::um},
      {"mm мм 毫米", units::mm},
      {"cm см 厘米", {length, 10}},
      {"dm", {length, 100}},
      {"m м 米", {length, 1e3}},
      {"km км", {length, 1e6}},
      {"in inch inches \" '' ″", {length, 25.4}},
      {"ft foot feet", {length, 304.8}},
      {"yd yard yards", {length, 914.4}},
      {"fs fsec femtosecond femtoseconds", {time, 1, 1e6}},
      {"ps psec picosecond picoseconds", {time, 1, 1e3}},
      {"ns nsec nanosecond nanoseconds", units::ns},
      {"us mus usec microsecond microseconds", {time, 1e3}},
      {"ms msec millisecond milliseconds", {time, 1e6}},
      {"s sec secs second seconds", {time, 1e9}},
      {"ev electronvolt electronvolts эВ", units::ev},
      {"kev", {energy, 1, 1e3}},
      {"mev", units::mev},
      {"gev", {energy, 1e3}},
      {"tev", {energy, 1e6}},
      {"% percent percentage pct", units::percent},
      {"permille", {Dimension::ratio, 1, 1e3}},
      {"fraction dimensionless unitless i/i0 0-1 0..1", units::fraction},
      {"deg degree degrees rad radian radians mrad hz khz mhz ghz thz db ppm mil mils mile miles "
       "cm2 cm^2 m2 m^2 barn barns joule joules tick ticks a/w ma/w",
       {Dimension::other}}};
  UnitsByName names;
  for (const auto& [words, unit] : spellings) {
    for (const std::string_view word : text::split_words(words)) names.emplace(word, unit);
  }
  const std::initializer_list<std::pair<std::string, const char*>> prefixes{
      {"nano", "nm"}, {"micro", "um"}, {"milli", "mm"}, {"centi", "cm"},
      {"deci", "dm"}, {"", "m"},       {"kilo", "km"}};
  for (const auto& [prefix, symbol] : prefixes) {
    for (const char* stem :
         {"metre", "metres", "meter", "meters", "metern", "mètre", "mètres", "metros", "metri"}) {
      names.emplace(prefix + stem, names.at(symbol));
    }
  }
  return names;
}

std::optional<Unit> named_unit(std::string_view name) {
  static const UnitsByName names = make_names();
  const auto found = names.find(text::trimmed(name));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

/// "1/m", "per m" and "m^-1".
std::optional<Unit> reciprocal_unit(std::string_view s) {
  std::optional<Unit> unit;
  s = text::trimmed(s);
  for (const std::string_view start :
       {"1/", "1 /", "/", "per ", "1 per ", "1 over ", "inv", "inverse ", "reciprocal "}) {
    if (!unit && text::starts_with(s, start)) unit = named_unit(s.substr(start.size()));
  }
  for (const std::string_view end : {"-1", "^-1", "^(-1)", "inv"}) {
    if (!unit && text::ends_with(s, end)) unit = named_unit(s.substr(0, s.size() - end.size()));
  }
  if (!unit) return std::nullopt;
  if (unit->dimension != Dimension::length) return Unit{Dimension::other};
  return Unit{Dimension::coefficient, unit->per, unit->times};
}

std::optional<Unit> unscaled_unit(std::string_view s) {
  if (s == "per cent") return units::percent;
  if (const auto unit = named_unit(s)) return unit;
  if (!text::starts_with(s, "db")) return reciprocal_unit(s);
  std::optional<Unit> unit = reciprocal_unit(s.substr(2));
  if (unit) unit->times *= std::log(10.0) / 10;
  return unit;
}

}  // namespace

Unit Unit::in(const Unit& base) const {
  const double above = times * base.per, below = per * base.times;
  return above >= below ? Unit{dimension, above / below} : Unit{dimension, 1, below / above};
}

bool Unit::operator==(const Unit& other) const {
  return dimension == other.dimension && std::abs(convert(1) / other.convert(1) - 1) < 1e-12;
}

std::string plain_spelling(std::string_view text) {
  // Pairs of what is found and what replaces it, in the order of their application.
  // clang-format off
  static const std::initializer_list<std::pair<std::string_view, std::string_view>> signs{
      // Brackets, and an inch sign as CSV quotes it.
      {"（", "("}, {"）", ")"}, {"［", "("}, {"］", ")"}, {"【", "("}, {"】", ")"}, {"〔", "("}, {"〕", ")"},
      {"[", "("}, {"]", ")"}, {"<", "("}, {">", ")"}, {R"("")", R"(")"}, {"(in.)", "(in)"},
      // Full-width forms.
      {"％", "%"}, {"／", "/"}, {"，", ","}, {"：", ":"}, {"ｎ", "n"}, {"ｃ", "c"}, {"ｍ", "m"}, {"ｓ", "s"},
      {"㎚", "nm"}, {"㎛", "um"}, {"㎜", "mm"}, {"㎝", "cm"},
      // Letters. The byte B5, which is Latin-1's micro sign, also ends UTF-8's, so it comes later.
      {"\xC2\xB5", "u"}, {"\xCE\xBC", "u"}, {"\xB5m", "um"}, {"\xB5s", "us"},
      {"\xC3\x85", "angstrom"}, {"\xE2\x84\xAB", "angstrom"}, {"λ", "lambda"}, {"\xCE\x9C", "u"},
      {"α", "alpha"}, {"φ", "phi"}, {"θ", "theta"}, {"ρ", "rho"}, {"‰", "permille"},
      // Powers, dashes and spaces.
      {"⁻", "^-"}, {"^-¹", "^-1"}, {"^-²", "^-2"}, {"^-³", "^-3"}, {"²", "^2"}, {"³", "^3"},
      {"\xE2\x88\x92", "-"}, {"\xE2\x80\x93", "-"}, {"×", "x"}, {"·", " "}, {"\xC2\xA0", " "},
      {"\xE3\x80\x80", " "},
      // LaTeX, ROOT and Python.
      {"\\mathrm", ""}, {"\\text", ""}, {"\\rm", ""}, {"$", ""}, {"\\mu ", "u"}, {"\\mu", "u"},
      {"#mu", "u"}, {"\\AA", "angstrom"}, {"\\", ""}, {"**", "^"}, {"^{", "^"}, {"{", " "},
      {"}", ""}};
  // clang-format on
  std::string result(text);
  for (const auto& [from, to] : signs) {
    if (text::contains(result, from)) result = text::replaced(result, from, to);
  }
  return result;
}

std::optional<Unit> parse_unit(std::string_view text) {
  text = text::trimmed(text);
  if (text == "meV") return Unit{Dimension::energy, 1, 1e9};
  const std::string lower = text::replaced(text::lower_case(text), "_", " ");
  if (const auto unit = unscaled_unit(lower)) return unit;
  if (!text::starts_with(lower, "10^") && !text::starts_with(lower, "1e")) return std::nullopt;
  const std::size_t from = lower[1] == 'e' ? 2 : 3;
  const std::size_t end = std::min(lower.find_first_not_of("+-0123456789", from), lower.size());
  const std::optional<double> power = text::to_number(lower.substr(from, end - from));
  std::optional<Unit> unit = unscaled_unit(std::string_view(lower).substr(end));
  if (!power || std::abs(*power) > 30 || !unit) return std::nullopt;
  (*power < 0 ? unit->per : unit->times) *= std::pow(10.0, std::abs(*power));
  return unit;
}

}  // namespace aktis
