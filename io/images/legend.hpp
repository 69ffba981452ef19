// The legend of a picture.
#pragma once

#include <string>
#include <vector>

#include "io/images/canvas.hpp"
#include "io/images/colour_scale.hpp"

namespace aktis {

struct Swatch {
  std::string name;
  PackedColour paint = 0;
};

struct Legend {
  std::string title, caption;
  std::vector<Swatch> swatches;  ///< the first few are drawn
  std::vector<ColourScale> scales;
  Vec3f right, up;                  ///< of the camera, for the axes
  double mm_per_pixel = 1;          ///< at the camera's target
  PackedColour ink = 0, paper = 0;  ///< for text, and behind it
};

void draw_legend(Canvas& canvas, const Legend& key);

}  // namespace aktis
