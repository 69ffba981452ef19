#include "io/images/legend.hpp"

#include "core/base/format.hpp"

namespace aktis {
namespace {

constexpr std::size_t most_swatches = 12, longest_name = 22;

/// Lengths are in pixels of a picture of the default size, and `unit_` scales them to this one.
class LegendPainter {
 public:
  LegendPainter(Canvas& canvas, const Legend& legend)
      : canvas_(canvas),
        legend_(legend),
        unit_(canvas.scale()),
        right_(canvas.width() / unit_),
        bottom_(canvas.height() / unit_),
        faint_(pack_colour(lerp(unpack_colour(legend.ink), unpack_colour(legend.paper), 0.3F))) {}

  void heading() {
    label(legend_.title, 32, 50, 19, legend_.ink);
    label(legend_.caption, 32, 77, 12, faint_);
  }

  void swatches() {
    float y = legend_.title.empty() ? 46.F : legend_.caption.empty() ? 84.F : 112.F;
    const std::size_t count = legend_.swatches.size();
    const std::size_t shown = count > most_swatches + 1 ? most_swatches : count;
    for (std::size_t i = 0; i < shown; ++i, y += 25) {
      std::string name = printable(legend_.swatches[i].name);
      if (name.size() > longest_name) name.replace(9, name.size() - 20, "...");
      label(name, 56, y, 12, legend_.ink);
      canvas_.box(at(32, y - 13), at(47, y + 2), legend_.swatches[i].paint);
    }
    if (shown < count) label("and " + grouped(count - shown) + " more", 56, y, 12, faint_);
  }

  void scales() {
    const auto count = static_cast<float>(legend_.scales.size());
    const float length = count > 1 ? 240 : 360, pitch = length + 90;
    float top = (bottom_ - count * pitch + 120) / 2;
    for (const ColourScale& scale : legend_.scales) {
      colour_bar(scale, top, length);
      top += pitch;
    }
  }

  void axes() {
    const Point2f origin{64, bottom_ - 60};
    const PackedColour paints[] = {0xe6645a, 0x50b464, 0x5a8cf0};
    for (int axis = 0; axis < 3; ++axis) {
      const Point2f direction{legend_.right[axis], -legend_.up[axis]};
      const float length = norm(Vec3f{direction.x, direction.y, 0});
      if (length < 0.15F) continue;
      canvas_.strokes(
          {{at(origin.x, origin.y), at(origin.x + 32 * direction.x, origin.y + 32 * direction.y)}},
          {paints[axis], 2 * unit_});
      const float out = 32 + 11 / length;
      canvas_.text(std::string_view("xyz").substr(axis, 1),
                   at(origin.x + out * direction.x, origin.y + out * direction.y + 4), 12 * unit_,
                   paints[axis], 0.5F);
    }
  }

  void scale_bar() {
    const double mm = round_step(150 * unit_ * legend_.mm_per_pixel);
    const float end = right_ - 36, y = bottom_ - 36;
    const float start = end - static_cast<float>(mm / legend_.mm_per_pixel) / unit_;
    label(mm >= 1000 ? format_number(mm / 1000, 6) + " m" : format_number(mm, 6) + " mm",
          (start + end) / 2, y - 12, 12, legend_.ink, 0.5F);
    canvas_.strokes({{at(start, y - 5), at(start, y), at(end, y), at(end, y - 5)}},
                    {faint_, 1.5F * unit_});
  }

 private:
  Point2f at(float x, float y) const { return {unit_ * x, unit_ * y}; }

  /// Draws text on a translucent box, which keeps it legible over the detector.
  void label(const std::string& text, float x, float y, float size, PackedColour paint,
             float anchor = 0) {
    if (text.empty()) return;
    const float width = size * layout_text(text).width, left = x - anchor * width;
    canvas_.box(at(left - 4, y - size - 4), at(left + width + 4, y + 6), legend_.paper, 0.6F);
    canvas_.text(text, at(left, y), size * unit_, paint);
  }

  void colour_bar(const ColourScale& scale, float top, float length) {
    const float left = right_ - 54;
    label(scale.title, left + 18, top - 20, 13, legend_.ink, 1);
    const Point2f from = at(left, top), to = at(left + 18, top + length);
    const auto rows = static_cast<int>(std::ceil(to.y - from.y));
    for (int row = 0; row < rows; ++row) {
      const float y = from.y + static_cast<float>(row);
      canvas_.box({from.x, y}, {to.x, y + 1}, scale.paint_at((to.y - y) / (to.y - from.y)));
    }
    for (const double tick : scale.ticks()) {
      const float y = top + length * (1 - scale.place(tick));
      canvas_.strokes({{at(left - 5, y), at(left, y)}}, {faint_, 1.2F * unit_});
      label(format_number(tick, 7), left - 11, y + 6, 12, legend_.ink, 1);
    }
  }

  Canvas& canvas_;
  const Legend& legend_;
  float unit_, right_, bottom_;
  PackedColour faint_;
};

}  // namespace

void draw_legend(Canvas& canvas, const Legend& legend) {
  LegendPainter painter(canvas, legend);
  painter.heading();
  painter.swatches();
  painter.scales();
  painter.axes();
  painter.scale_bar();
}

}  // namespace aktis
