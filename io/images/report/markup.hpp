// Helpers that write HTML and SVG elements.
#pragma once

#include <string>
#include <string_view>

#include "core/math/colour.hpp"

namespace aktis::markup {

/// Escapes any bytes for use as text within an element or a quoted attribute.
std::string escaped(std::string_view bytes);

/// `content` and `attributes` are markup already.
std::string element(const std::string& tag, const std::string& content,
                    const std::string& attributes = "");

/// ` name="value"`
std::string attribute(const char* name, double value);

std::string svg(double width, double height, const std::string& attributes,
                const std::string& content);
/// `anchor` is start, middle or end.
std::string label(double x, double y, const char* anchor, const std::string& text);
std::string rectangle(double x, double y, double width, double height, PackedColour paint);

}  // namespace aktis::markup
