// Antialiased lines, boxes and text over an image. Positions are in pixels from the top left.
#pragma once

#include <algorithm>

#include "io/images/font.hpp"
#include "io/images/image.hpp"

namespace aktis {

struct Pen {
  PackedColour paint = 0;
  float width = 1;
  float opacity = 1;
};

class Canvas {
 public:
  explicit Canvas(Image& image) : image_(image) {}

  float width() const { return static_cast<float>(image_.width); }
  float height() const { return static_cast<float>(image_.height); }
  /// The factor for sizes of text and lines: 1 in a picture of the default size.
  float scale() const { return std::min(width() / 1280, height() / 800); }

  void box(const Point2f& from, const Point2f& to, PackedColour paint, float opacity = 1);
  void strokes(const std::vector<Stroke>& strokes, const Pen& pen);
  void ring(const Point2f& centre, float radius, const Pen& pen);
  /// `at` is on the baseline; `anchor` is 0 at the text's left end, and 1 at its right.
  void text(std::string_view text, const Point2f& at, float height, PackedColour paint,
            float anchor = 0);

  /// One end of a line in the scene.
  struct End {
    Point2f at;
    float inverse_depth = 0;  ///< 1 over the distance along the camera's axis
  };
  /// Draws the parts of a line that the image's depths do not hide. `pitch` is the size of a pixel
  /// at a distance of 1.
  void depth_tested_line(const End& from, const End& to, float pitch, const Pen& pen);

 private:
  /// Calls `visit(pixel, coverage, fraction along the line, x, y)` for the pixels that a line
  /// touches.
  template <class Visit>
  void rasterize_line(Point2f from, Point2f to, float line_width, const Visit& visit) const;
  void blend(std::size_t pixel, PackedColour paint, float opacity);

  Image& image_;
};

}  // namespace aktis
