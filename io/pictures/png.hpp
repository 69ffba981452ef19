#pragma once

#include <string>

#include "io/pictures/image.hpp"

namespace aktis {

/// Throws InputError if this build cannot encode.
void require_png(const std::string& command);

enum class Packing { small, quick };

/// The bytes of a PNG file of the image's rows.
std::string encode_png(const Image& image, Packing packing);

}  // namespace aktis
