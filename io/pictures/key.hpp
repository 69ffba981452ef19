// The legend of a picture.
#pragma once

#include <string>
#include <vector>

#include "io/pictures/canvas.hpp"
#include "io/pictures/scale.hpp"

namespace aktis {

struct Swatch {
  std::string name;
  Paint paint = 0;
};

struct Key {
  std::string title, caption;
  std::vector<Swatch> swatches;  ///< the first few are drawn
  std::vector<Scale> scales;
  Vec3f right, up;           ///< of the camera, for the axes
  double mm_per_pixel = 1;   ///< at the camera's target
  Paint ink = 0, paper = 0;  ///< for text, and behind it
};

void draw_key(Canvas& canvas, const Key& key);

}  // namespace aktis
