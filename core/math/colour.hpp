// Colours for pictures.
#pragma once

#include <cstdint>

#include "core/base/intrinsics.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// 0xAARRGGBB, as a screen shows it.
using PackedColour = std::uint32_t;

/// Red, green and blue, from 0 to 1.
AKTIS_FUNCTION Vec3f unpack_colour(PackedColour colour) {
  return (1.F / 255) * cast<float>(Vec3<PackedColour>{colour >> 16U & 0xffU, colour >> 8U & 0xffU,
                                                      colour & 0xffU});
}

AKTIS_FUNCTION PackedColour pack_colour(const Vec3f& rgb) {
  const auto byte = [](float x) {
    return static_cast<PackedColour>(std::rint(255 * min(max(x, 0.F), 1.F)));
  };
  return 0xff000000U | byte(rgb.x) << 16U | byte(rgb.y) << 8U | byte(rgb.z);
}

AKTIS_FUNCTION Vec3f lerp(const Vec3f& a, const Vec3f& b, float t) { return fma(t, b - a, a); }

/// Linear RGB, in which light adds up. A gamma of 2 rounds alike on every backend.
AKTIS_FUNCTION Vec3f to_linear_rgb(PackedColour colour) {
  return elementwise_product(unpack_colour(colour), unpack_colour(colour));
}

AKTIS_FUNCTION PackedColour from_linear_rgb(const Vec3f& linear) {
  return pack_colour({std::sqrt(linear.x), std::sqrt(linear.y), std::sqrt(linear.z)});
}

/// A wavelength's approximate colour. Ultraviolet fades to a pale violet, and infrared is red.
AKTIS_FUNCTION Vec3f spectral_colour(float wavelength) {
  const float knots[] = {200, 380, 440, 485, 520, 575, 610, 660};
  const PackedColour colours[] = {0xf0b4ff, 0xa050ff, 0x3c64ff, 0x14d2f0,
                                  0x28e650, 0xf5e61e, 0xff8c14, 0xff2828};
  int i = 0;
  while (i < 6 && wavelength > knots[i + 1]) ++i;
  const float along = (wavelength - knots[i]) / (knots[i + 1] - knots[i]);
  return lerp(unpack_colour(colours[i]), unpack_colour(colours[i + 1]), min(max(along, 0.F), 1.F));
}

}  // namespace aktis
