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

/// Half of ten to the power of `place`.
double half_unit(int place) {
  return 0.5 * text::to_number(fmt::format("1e{}", place)).value_or(0);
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

void set_float_rounding(Mesh& mesh) {
  mesh.rounding = float_rounding(bounds_of(mesh.vertices).extent());
  mesh.relative_rounding = float_rounding(1);
  mesh.least_rounding_share = 0;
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

void MeshText::set_rounding(Mesh& mesh) const {
  const double reach = bounds_of(mesh.vertices).extent();
  if (digits_ < 6 || !(reach > 0)) return;
  // The first term fits a fixed number of digits, the second a fixed number of decimals.
  const double written = half_unit(std::max(leading_place(reach) + 1 - digits_, finest_place_));
  if (digits_ <= std::numeric_limits<float>::max_digits10 || all_floats(mesh.vertices, 2 * written))
    set_float_rounding(mesh);
  mesh.rounding = std::max(mesh.rounding, written);
  mesh.relative_rounding = std::max(mesh.relative_rounding, half_unit(1 - digits_));
  mesh.least_rounding_share = written > 0 ? half_unit(finest_place_) / mesh.rounding : 0;
}

}  // namespace aktis
