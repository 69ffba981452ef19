#include "io/meshes/coordinates.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "geometry/bvh/bounds.hpp"

namespace aktis {
namespace {

/// The power of ten of the first significant digit.
int leading_place(double value) {
  return static_cast<int>(std::floor(std::log10(std::abs(value))));
}

bool all_floats(const std::vector<Vec3d>& points, double tolerance) {
  const auto is_float = [tolerance](double x) {
    return std::abs(x) <= std::numeric_limits<float>::max() &&
           std::abs(x - static_cast<float>(x)) <= tolerance;
  };
  return std::all_of(points.begin(), points.end(), [&](const Vec3d& p) {
    return is_float(p.x) && is_float(p.y) && is_float(p.z);
  });
}

}  // namespace

double float_rounding(double magnitude) {
  if (!(magnitude > 0)) return 0;
  return std::ldexp(1.0, std::ilogb(magnitude) - std::numeric_limits<float>::digits);
}

std::string_view MeshText::next_word() {
  std::string_view word = text::take_word(line);
  while (word.empty() && lines.next(line)) word = text::take_word(line);
  return word;
}

void MeshText::fail(const std::string& cause) const {
  throw InputError(text::at_line(name, lines.number()), cause);
}

double MeshText::coordinate(std::string_view word) {
  std::optional<double> value = text::to_number(word);
  if (!value && !text::ends_with(word, ","))
    value = text::to_number(text::replaced(word, ",", "."));
  if (word.empty()) fail("a vertex needs three coordinates");
  if (!value) fail(fmt::format("the coordinate {} is not a finite number", quote(word)));
  if (*value == 0) return *value;
  int seen = 0, digits = 0;  // significant digits, with and without trailing zeros
  for (const char c : word.substr(0, 400)) {
    if (c == 'e' || c == 'E') break;
    if (!text::is_digit(c) || (c == '0' && seen == 0)) continue;
    ++seen;
    if (c != '0') digits = seen;
  }
  digits_ = std::max(digits_, digits);
  finest_place_ = std::min(finest_place_, leading_place(*value) + 1 - digits);
  return *value;
}

double MeshText::rounding(const std::vector<Vec3d>& points) const {
  const double reach = bounds_of(points).extent();
  if (digits_ < 6 || !(reach > 0)) return 0;
  // The first term fits a fixed number of digits, the second a fixed number of decimals.
  const int place = std::max(leading_place(reach) + 1 - digits_, finest_place_);
  const double written = 0.5 * text::to_number(fmt::format("1e{}", place)).value_or(0);
  const bool from_floats =
      digits_ <= std::numeric_limits<float>::max_digits10 || all_floats(points, 2 * written);
  return from_floats ? std::max(written, float_rounding(reach)) : written;
}

}  // namespace aktis
