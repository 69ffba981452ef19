#pragma once

#include <string>

#include "io/images/image.hpp"

namespace aktis {

/// Throws InputError if this build has no libpng.
void require_png(const std::string& command);

enum class PngCompression { small, quick };

/// The bytes of a PNG file of the image's rows.
std::string encode_png(const Image& image, PngCompression compression);

}  // namespace aktis
