// Helpers that write HTML and SVG elements.
#pragma once

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "io/images/colour_scale.hpp"

namespace aktis::markup {

/// Escapes any bytes for use as text within an element or a quoted attribute.
inline std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    text += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return text;
}

/// `content` and `attributes` are markup already.
inline std::string element(const std::string& tag, const std::string& content,
                           const std::string& attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, content);
}

inline std::string svg(double width, double height, const std::string& attributes,
                       const std::string& content) {
  return fmt::format("<svg{} viewBox=\"0 0 {:.0f} {:.0f}\">{}</svg>\n", attributes, width, height,
                     content);
}

/// `anchor` is start, middle or end.
inline std::string label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(text));
}

inline std::string rectangle(double x, double y, double width, double height, PackedColour paint) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" )"
                     R"(shape-rendering="crispEdges"/>)",
                     x, y, width, height, css_colour(paint));
}

}  // namespace aktis::markup
