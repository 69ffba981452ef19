// The legend of a picture: its title, colour swatches, colour bars, axes and scale bar.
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
  Vec3f right, up;                  ///< the camera's axes
  double mm_per_pixel = 1;          ///< at the camera's target
  PackedColour ink = 0, paper = 0;  ///< the colours of text and of its background
};

void draw_legend(Canvas& canvas, const Legend& legend);

}  // namespace aktis
