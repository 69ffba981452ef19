// A font of strokes for ASCII, so that pictures need no font file and are alike on every machine.
#pragma once

#include <string_view>
#include <vector>

namespace aktis {

struct Point2f {
  float x = 0, y = 0;
};

using Stroke = std::vector<Point2f>;

/// In units of a capital's height, from the left end of the baseline, with y upwards.
struct Lettering {
  std::vector<Stroke> strokes;
  float width = 0;
};

/// A character outside ASCII becomes a box.
Lettering letter(std::string_view text);

}  // namespace aktis
