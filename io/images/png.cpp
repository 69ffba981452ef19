#include "io/images/image.hpp"

#include <png.h>

#include <stdexcept>

namespace aktis {

void require_png(const std::string& /*command*/) {}

std::string encode_png(const Image& image, PngCompression compression) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(3 * image.pixels.size());
  for (const PackedColour pixel : image.pixels) {
    for (const unsigned shift : {16U, 8U, 0U}) bytes.push_back(pixel >> shift & 0xffU);
  }
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.rows();
  png.format = PNG_FORMAT_RGB;
  if (compression == PngCompression::quick) png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&png, file.data(), &size, 0, bytes.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("libpng failed: ") + png.message);
  }
  file.resize(size);
  return file;
}

}  // namespace aktis
