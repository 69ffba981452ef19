#include "io/images/canvas.hpp"

#include <map>

#include "core/math/elementary.hpp"

namespace aktis {
namespace {

/// The pixels whose centres lie in [from, to], among [first, last).
std::pair<std::uint32_t, std::uint32_t> pixels_in(float from, float to, std::uint32_t first,
                                                  std::uint32_t last) {
  const auto pixel = [&](float x) {
    return static_cast<std::uint32_t>(
        std::clamp(std::ceil(x - 0.5F), static_cast<float>(first), static_cast<float>(last)));
  };
  return {pixel(from), pixel(to)};
}

}  // namespace

template <class Visit>
void Canvas::rasterize_line(Point2f from, Point2f to, float line_width, const Visit& visit) const {
  const float reach = 0.5F * line_width + 0.5F;
  const float dx = to.x - from.x, dy = to.y - from.y, squared = std::max(dx * dx + dy * dy, 1e-9F);
  const auto [top, bottom] =
      pixels_in(std::min(from.y, to.y) - reach, std::max(from.y, to.y) + reach, image_.first_row,
                image_.first_row + image_.rows());
  for (std::uint32_t row = top; row < bottom; ++row) {
    const float y = static_cast<float>(row) + 0.5F - from.y;
    const auto x_at = [&](float rise, float if_level) {
      return from.x + dx * (dy == 0 ? if_level : std::clamp(rise / dy, 0.F, 1.F));
    };
    const float a = x_at(y - reach, 0), b = x_at(y + reach, 1);
    const auto [left, right] =
        pixels_in(std::min(a, b) - reach, std::max(a, b) + reach, 0, image_.width);
    for (std::uint32_t column = left; column < right; ++column) {
      const float x = static_cast<float>(column) + 0.5F - from.x;
      const float t = std::clamp((x * dx + y * dy) / squared, 0.F, 1.F);
      const float coverage = reach - norm(Vec3f{x - t * dx, y - t * dy, 0});
      if (coverage <= 0) continue;
      visit(std::size_t{row - image_.first_row} * image_.width + column, std::min(coverage, 1.F), t,
            x + from.x, y + from.y);
    }
  }
}

void Canvas::blend(std::size_t pixel, PackedColour paint, float opacity) {
  image_.pixels[pixel] =
      pack_colour(lerp(unpack_colour(image_.pixels[pixel]), unpack_colour(paint), opacity));
}

void Canvas::box(const Point2f& from, const Point2f& to, PackedColour paint, float opacity) {
  const auto [top, bottom] =
      pixels_in(from.y, to.y, image_.first_row, image_.first_row + image_.rows());
  const auto [left, right] = pixels_in(from.x, to.x, 0, image_.width);
  for (std::size_t row = top; row < bottom; ++row) {
    for (std::size_t column = left; column < right; ++column) {
      blend((row - image_.first_row) * image_.width + column, paint, opacity);
    }
  }
}

void Canvas::strokes(const std::vector<Stroke>& strokes, const Pen& pen) {
  std::map<std::size_t, float> covered;
  for (const Stroke& stroke : strokes) {
    for (std::size_t i = 1; i < stroke.size(); ++i) {
      const bool dot =
          stroke.size() == 2 && stroke[0].x == stroke[1].x && stroke[0].y == stroke[1].y;
      rasterize_line(stroke[i - 1], stroke[i], (dot ? 1.4F : 1) * pen.width,
                     [&](std::size_t pixel, float coverage, float, float, float) {
                       covered[pixel] = std::max(covered[pixel], coverage);
                     });
    }
  }
  for (const auto& [pixel, coverage] : covered) blend(pixel, pen.paint, coverage * pen.opacity);
}

void Canvas::ring(const Point2f& centre, float radius, const Pen& pen) {
  constexpr int sides = 24;
  Stroke stroke;
  for (int i = 0; i <= sides; ++i) {
    const Azimuth angle = azimuth(static_cast<float>(i) / sides);
    stroke.push_back({centre.x + radius * angle.cos, centre.y + radius * angle.sin});
  }
  strokes({stroke}, pen);
}

void Canvas::text(std::string_view text, const Point2f& at, float height, PackedColour paint,
                  float anchor) {
  TextLayout layout = layout_text(text);
  for (Stroke& stroke : layout.strokes) {
    for (Point2f& point : stroke) {
      point = {at.x + height * (point.x - anchor * layout.width), at.y - height * point.y};
    }
  }
  strokes(layout.strokes, {paint, 0.125F * height});
}

void Canvas::depth_tested_line(const End& from, const End& to, float pitch, const Pen& pen) {
  rasterize_line(
      from.at, to.at, pen.width, [&](std::size_t pixel, float coverage, float t, float x, float y) {
        const float slant = norm(Vec3f{pitch * (x - width() / 2), pitch * (y - height() / 2), 1});
        const float distance =
            slant / (from.inverse_depth + t * (to.inverse_depth - from.inverse_depth));
        if (distance * (1 - 2 * pitch) > image_.depths[pixel]) return;
        blend(pixel, pen.paint, coverage * pen.opacity);
      });
}

}  // namespace aktis
