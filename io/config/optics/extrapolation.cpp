#include "io/config/optics/extrapolation.hpp"

#include <fmt/format.h>

#include <array>

#include "io/config/context.hpp"

namespace aktis::config {
namespace {

enum class BeyondRule { refuse, zero, end_value };

constexpr std::array<std::pair<std::string_view, BeyondRule>, 3> beyond_rules{
    {{"refuse", BeyondRule::refuse},
     {"zero", BeyondRule::zero},
     {"end_value", BeyondRule::end_value}}};

void end_at_zero(Curve& curve) {
  constexpr double step_width = 1e-6;  // relative; kernels hold wavelengths as floats
  if (curve.x.size() < 2) return;
  if (curve.y.front() > 0) {
    curve.x.insert(curve.x.begin(), curve.x.front() * (1 - step_width));
    curve.y.insert(curve.y.begin(), 0);
  }
  if (curve.y.back() > 0) {
    curve.x.push_back(curve.x.back() * (1 + step_width));
    curve.y.push_back(0);
  }
}

}  // namespace

Extrapolation read_beyond(const Node& owner, std::string_view table,
                          const std::vector<Curve*>& efficiencies) {
  const std::optional<Node> given = owner.find("beyond");
  const BeyondRule rule = given ? choose(*given, "rule", beyond_rules) : BeyondRule::refuse;
  if (rule == BeyondRule::zero) {
    for (Curve* curve : efficiencies) end_at_zero(*curve);
  }
  const std::string place = owner.place();
  return {rule == BeyondRule::end_value, fmt::format("{}/{}", place, table),
          place.substr(place.rfind(": /") + 2) + "/beyond"};
}

}  // namespace aktis::config
