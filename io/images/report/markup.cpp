#include "io/images/report/markup.hpp"

#include <fmt/format.h>
#include "core/base/format.hpp"
#include "io/images/colour_scale.hpp"

namespace aktis::markup {

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    text += special ? "&#" + std::to_string(int{c}) + ";" : std::string(1, c);
  }
  return text;
}

std::string element(const std::string& tag, const std::string& content,
                    const std::string& attributes) {
  return "<" + tag + attributes + ">" + content + "</" + tag + ">";
}

std::string attribute(const char* name, double value) {
  return std::string(" ") + name + "=\"" + fmt::format("{:.1f}", value) + '"';
}

std::string svg(double width, double height, const std::string& attributes,
                const std::string& content) {
  return element("svg", content,
                 attributes + " viewBox=\"0 0 " + fmt::format("{:.0f}", width) + " " +
                     fmt::format("{:.0f}", height) + '"') +
         '\n';
}

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return element("text", escaped(text),
                 attribute("x", x) + attribute("y", y) + " text-anchor=\"" + anchor + '"');
}

std::string rectangle(double x, double y, double width, double height, PackedColour paint) {
  return "<rect" + attribute("x", x) + attribute("y", y) + attribute("width", width) +
         attribute("height", height) + " fill=\"" + css_colour(paint) +
         R"(" shape-rendering="crispEdges"/>)";
}

}  // namespace aktis::markup
