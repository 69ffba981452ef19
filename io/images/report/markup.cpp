#include "io/images/report/markup.hpp"

#include <fmt/format.h>
#include "core/base/format.hpp"
#include "io/images/colour_scale.hpp"

namespace aktis::markup {

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    text += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return text;
}

std::string element(const std::string& tag, const std::string& content,
                    const std::string& attributes) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, content);
}

std::string attribute(const char* name, double value) {
  return fmt::format(R"( {}="{:.1f}")", name, value);
}

std::string svg(double width, double height, const std::string& attributes,
                const std::string& content) {
  return fmt::format("<svg{} viewBox=\"0 0 {:.0f} {:.0f}\">{}</svg>\n", attributes, width, height,
                     content);
}

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(text));
}

std::string rectangle(double x, double y, double width, double height, PackedColour paint) {
  return "<rect" + attribute("x", x) + attribute("y", y) + attribute("width", width) +
         attribute("height", height) + " fill=\"" + css_colour(paint) +
         R"(" shape-rendering="crispEdges"/>)";
}

}  // namespace aktis::markup
