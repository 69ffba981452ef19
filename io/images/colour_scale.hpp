// Scales that turn numbers into colours, and their ticks.
#pragma once

#include <string>
#include <vector>

#include "core/math/colour.hpp"

namespace aktis {

struct ColourScale {
  enum class Colours { heat, early_to_late, spectrum };

  std::string title;
  Colours colours = Colours::heat;
  double lower = 0, upper = 1;  ///< lower < upper
  bool logarithmic = false;     ///< `lower` is then positive

  /// Where `value` lies on the scale: 0 at `lower` and below, 1 at `upper` and above.
  float place(double value) const;
  PackedColour paint_at(float place) const;
  PackedColour paint(double value) const { return paint_at(place(value)); }
  /// A few round values to label.
  std::vector<double> ticks() const;
};

/// Spans all but the highest few `values`, which would crowd the rest together.
ColourScale time_scale(std::string title, std::vector<double> values);
/// Logarithmic if the values, of which only the positive ones count, lie far apart.
ColourScale charge_scale(std::string title, std::vector<double> values);

/// The largest of 1, 2 or 5 times a power of 10 that is at most `limit`, which is positive.
double round_step(double limit);

/// "#rrggbb"
std::string css_colour(PackedColour paint);

}  // namespace aktis
