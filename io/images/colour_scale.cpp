#include "io/images/colour_scale.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/assert.hpp"
#include "core/math/elementary.hpp"

namespace aktis {
namespace {

/// Lightness is monotonic along each colour map, so it reads in grey and for the colour-blind.
constexpr int stops = 6;
constexpr PackedColour heat[stops] = {0x4a38c8, 0x962ec4, 0xdc3c8c, 0xff7046, 0xffb428, 0xfffa82};
constexpr PackedColour early_to_late[stops] = {0xfff046, 0x96dc46, 0x28be82,
                                               0x1996b4, 0x3264cd, 0x5f32b4};

double quantile(std::vector<double>& values, double share) {
  AKTIS_EXPECT(!values.empty() && share >= 0 && share <= 1);
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(
                                       std::rint(share * static_cast<double>(values.size() - 1)));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

double log_of(double x) { return logarithm(static_cast<float>(std::clamp(x, 1e-30, 1e30))); }

template <class Unfit>
void drop_values(std::vector<double>& values, const Unfit& unfit) {
  values.erase(std::remove_if(values.begin(), values.end(), unfit), values.end());
}

}  // namespace

float ColourScale::place(double value) const {
  const double share = logarithmic ? log_of(value / lower) / log_of(upper / lower)
                                   : (value - lower) / (upper - lower);
  return share > 0 ? static_cast<float>(std::min(share, 1.0)) : 0;
}

PackedColour ColourScale::paint_at(float place) const {
  if (colours == Colours::spectrum) {
    return pack_colour(spectral_colour(static_cast<float>(lower + place * (upper - lower))));
  }
  const PackedColour* const paints = colours == Colours::heat ? heat : early_to_late;
  const float along = place * (stops - 1);
  const int stop = std::min(static_cast<int>(along), stops - 2);
  return pack_colour(lerp(unpack_colour(paints[stop]), unpack_colour(paints[stop + 1]),
                          along - static_cast<float>(stop)));
}

std::vector<double> ColourScale::ticks() const {
  constexpr std::size_t most = 12;
  std::vector<double> ticks;
  if (logarithmic) {
    const double spacing = upper / lower > 300 ? 9 : 1.5;
    for (double limit = upper; limit >= lower && ticks.size() < most;) {
      const double tick = round_step(limit);
      if (tick >= lower) ticks.insert(ticks.begin(), tick);
      limit = tick / spacing;
    }
    return ticks;
  }
  const double step = round_step((upper - lower) / 2.9);
  const double first = std::ceil(lower / step);
  while (ticks.size() < most) {
    const double tick = (first + static_cast<double>(ticks.size())) * step;
    if (tick > upper) break;
    ticks.push_back(tick);
  }
  return ticks;
}

ColourScale time_scale(std::string title, std::vector<double> values) {
  ColourScale scale{std::move(title), ColourScale::Colours::early_to_late};
  drop_values(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return scale;
  scale.lower = quantile(values, 0);
  scale.upper = quantile(values, 0.95);
  const double least = 1e-3 + 1e-9 * std::abs(scale.lower);
  if (scale.upper - scale.lower < least) scale.upper = scale.lower + 1000 * least;
  return scale;
}

ColourScale charge_scale(std::string title, std::vector<double> values) {
  ColourScale scale{std::move(title)};
  drop_values(values, [](double x) { return !(x > 1e-30 && x < 1e30); });
  if (values.empty()) return scale;
  scale.upper = quantile(values, 0.995);
  const double low = quantile(values, 0.02);
  scale.logarithmic = scale.upper > 30 * low;
  if (scale.logarithmic) scale.lower = low;
  return scale;
}

double round_step(double limit) {
  double power = 1;
  while (power > limit && power > 1e-300) power /= 10;
  while (10 * power <= limit && power < 1e300) power *= 10;
  return power * (5 * power <= limit ? 5 : 2 * power <= limit ? 2 : 1);
}

std::string css_colour(PackedColour paint) { return fmt::format("#{:06x}", paint & 0xffffffU); }

}  // namespace aktis
