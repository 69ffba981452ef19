// A picture, and its PNG file.
#pragma once

#include <string>
#include <vector>

#include "core/math/colour.hpp"

namespace aktis {

/// The rows [first_row, first_row + rows()) of a picture.
struct Image {
  std::uint32_t width = 0, height = 0, first_row = 0;
  std::vector<PackedColour> pixels;
  std::vector<float> depths{};  ///< distances from the camera; empty if nothing needs them

  std::uint32_t rows() const { return static_cast<std::uint32_t>(pixels.size() / width); }
};

/// Throws InputError if this build has no libpng.
void require_png(const std::string& command);

enum class PngCompression { small, quick };

/// The bytes of a PNG file of the image's rows.
std::string encode_png(const Image& image, PngCompression compression);

}  // namespace aktis
