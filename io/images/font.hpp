// A stroke font for ASCII, so that pictures need no font file and are alike on every machine.
#pragma once

#include <string_view>
#include <vector>

namespace aktis {

struct Point2f {
  float x = 0, y = 0;
};

using Stroke = std::vector<Point2f>;

/// The strokes of a line of text, in units of the cap height. The origin is the left end of the
/// baseline, and y points up.
struct TextLayout {
  std::vector<Stroke> strokes;
  float width = 0;
};

/// A character outside ASCII becomes a box.
TextLayout layout_text(std::string_view text);

}  // namespace aktis
