#include "io/images/font.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// The glyphs from '!' on. Spaces separate the strokes. A point is two hexadecimal digits, x and y,
/// with the baseline at y = 3 and the top of capitals at 13. A point after '~' is the control point
/// of a quadratic Bezier curve. Between two control points, the curve passes through the midpoint.
// clang-format off
constexpr std::string_view glyphs[] = {
    "0d06 0303", "0d0a 2d2a", "3d13 6d43 0a7a 0676",                        // ! " #
    "6b~5c3c~0c~0938~67~6434~1405 3e32", "138d 1d~3d~3a~0a~0d1d 76~96~93~63~6676",  // $ %
    "832a~0d3d~6d49~0805~0333~6378", "0d0a", "2e~0b08~0421", "0e~2b28~2401",  // & ' ( )
    "2d29 0c4a 4c0a", "0767 3a34", "1402", "0747", "0303", "025d",          // * + , - . /
    "3d~6d68~6333~0308~0d3d", "1b3d33 1353", "0b~0d3d~6d6a~68460363",       // 0 1 2
    "0c~1d3d~6d~6828~68~6333~1304", "535d0676", "6d1d08~2939~6966~6333~1304",  // 3 4 5
    "5d~0d06~0333~6366~6939~0906", "0d6d23",                                // 6 7
    "38~08~0333~63~6838~08~0d3d~6d~6838", "13~636a~6d3d~0d0a~0737~676a",    // 8 9
    "0303 0909", "1402 1919", "6b0764", "0969 0565", "0b6704",              // : ; < = >
    "0c~1d3d~5d5b~5a39~2826 2323",                                          // ?
    "6a66~6575~9598~9c5c~0c07~0252 68~6a~3a~35~6568",                       // @
    "034d83 1676", "08~080d3d~6d~6838 0838~78~7333030d", "7c~6d4d~0d08~0343~6374",  // A B C
    "030d3d~7d78~733303", "6d0d0363 0858", "6d0d03 0858",                   // D E F
    "7c~6d4d~0d08~0343~63747848", "030d 737d 0878", "030d", "4d46~4323~1304",  // G H I J
    "030d 6d07 2963", "0d0363", "030d458d83", "030d737d",                   // K L M N
    "4d~8d88~8343~0308~0d4d", "030d3d~6d6a~673707",                         // O P
    "4d~8d88~8343~0308~0d4d 5582", "030d3d~6d~683808 3863",                 // Q R
    "6c~5d3d~0d~0938~67~6333~1304", "0d8d 4d43", "0d07~03~7377~777d", "0d438d",  // S T U V
    "0d336c93cd", "0d73 7d03", "0d488d 4843", "0d7d0373",                   // W X Y Z
    "2e0e0121", "0d52", "0e2e2101", "093d69", "0161", "0d2b",               // [ \ ] ^ _ `
    "19~2a3a~6a6763 6737~07~0323~5365", "0d03 08~1a3a~6a~6333~1305",        // a b
    "59~4a3a~0a~0333~4354", "6d63 68~5a3a~0a~0333~5365",                    // c d
    "0767~6a3a~0a~0333~5364", "4d~1d1b13 0a4a",                             // e f
    "6a63~6030~2011 68~5a3a~0a~0333~5365", "0d03 08~1a3a~6a6763",           // g h
    "0a03 0d0d", "2a22~2000 2d2d", "0d03 5a05 2753", "0d03",                // i j k l
    "0a03 08~1a3a~5a5853 58~6a8a~aaa8a3", "0a03 08~1a3a~6a6763",            // m n
    "3a~6a~6333~03~0a3a", "0a00 08~1a3a~6a~6333~1305",                      // o p
    "6a60 68~5a3a~0a~0333~5365", "0a03 07~1a4a", "59~4a3a~0a~07~56~5323~1304",  // q r s
    "1c15~1343 0a4a", "6a63 65~5333~03060a", "0a336a", "0a235a83aa",        // t u v w
    "0a63 6a03", "0a33 6a33~2000", "0a5a0353",                              // x y z
    "3e~1e~1808~18~1131", "0e01", "0e~2e~2838~28~2101", "07~29~4567"};      // { | } ~
// clang-format on
constexpr std::string_view unknown_glyph = "030b5b5303";
constexpr float glyph_unit = 0.1F, glyph_gap = 0.27F, space_width = 0.4F;

float hex_digit(char c) { return static_cast<float>(c <= '9' ? c - '0' : c - 'a' + 10); }

Point2f lerp_point(const Point2f& a, const Point2f& b, float t) {
  return {a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)};
}

void add_bezier(Stroke& stroke, const Point2f& control, const Point2f& end) {
  constexpr int pieces = 6;
  const Point2f start = stroke.back();
  for (int i = 1; i <= pieces; ++i) {
    const float t = static_cast<float>(i) / pieces;
    stroke.push_back(lerp_point(lerp_point(start, control, t), lerp_point(control, end, t), t));
  }
}

void add_glyph(std::string_view glyph, TextLayout& layout) {
  const float left = layout.width;
  layout.strokes.emplace_back();
  Point2f control;
  for (bool bending = false; !glyph.empty(); glyph.remove_prefix(2)) {
    const bool is_control = glyph[0] == '~';
    if (glyph[0] == ' ') layout.strokes.emplace_back();
    if (glyph[0] == ' ' || is_control) glyph.remove_prefix(1);
    const Point2f point{left + glyph_unit * hex_digit(glyph[0]),
                        glyph_unit * (hex_digit(glyph[1]) - 3)};
    Stroke& stroke = layout.strokes.back();
    if (bending) {
      add_bezier(stroke, control, is_control ? lerp_point(control, point, 0.5F) : point);
    } else if (!is_control) {
      stroke.push_back(point);
    }
    bending = is_control;
    control = point;
    layout.width = std::max(layout.width, point.x);
  }
}

}  // namespace

TextLayout layout_text(std::string_view text) {
  static_assert(std::size(glyphs) == '~' - ' ');
  TextLayout layout;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) == 0x80U) continue;  // the rest of a UTF-8 character
    if (byte == ' ') {
      layout.width += space_width;
      continue;
    }
    if (!layout.strokes.empty()) layout.width += glyph_gap;
    add_glyph(byte > ' ' && byte <= '~' ? glyphs[byte - '!'] : unknown_glyph, layout);
  }
  return layout;
}

}  // namespace aktis
