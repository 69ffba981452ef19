// The colours of pictures.
#pragma once

#include <cstdint>

#include "core/base/intrinsics.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// 0xAARRGGBB, as a screen shows it.
using PackedColour = std::uint32_t;

/// Red, green and blue, from 0 to 1.
AKTIS_FUNCTION Vec3f unpack_colour(PackedColour paint) {
  return (1.F / 255) *
         cast<float>(Vec3<PackedColour>{paint >> 16U & 0xffU, paint >> 8U & 0xffU, paint & 0xffU});
}

AKTIS_FUNCTION PackedColour pack_colour(const Vec3f& rgb) {
  const auto byte = [](float x) {
    return static_cast<PackedColour>(std::rint(255 * min(max(x, 0.F), 1.F)));
  };
  return 0xff000000U | byte(rgb.x) << 16U | byte(rgb.y) << 8U | byte(rgb.z);
}

AKTIS_FUNCTION Vec3f elementwise_product(const Vec3f& a, const Vec3f& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

AKTIS_FUNCTION Vec3f lerp(const Vec3f& a, const Vec3f& b, float share_of_b) {
  return fma(share_of_b, b - a, a);
}

/// Light adds up in these units. A gamma of 2 keeps to operations that round alike everywhere.
AKTIS_FUNCTION Vec3f to_linear_rgb(PackedColour paint) {
  return elementwise_product(unpack_colour(paint), unpack_colour(paint));
}

AKTIS_FUNCTION PackedColour from_linear_rgb(const Vec3f& radiance) {
  return pack_colour({std::sqrt(radiance.x), std::sqrt(radiance.y), std::sqrt(radiance.z)});
}

/// Roughly as the eye sees it. The ultraviolet goes on to a pale violet, and the infrared stays
/// red.
AKTIS_FUNCTION Vec3f spectral_colour(float wavelength) {
  const float knots[] = {200, 380, 440, 485, 520, 575, 610, 660};
  const PackedColour paints[] = {0xf0b4ff, 0xa050ff, 0x3c64ff, 0x14d2f0,
                                 0x28e650, 0xf5e61e, 0xff8c14, 0xff2828};
  int i = 0;
  while (i < 6 && wavelength > knots[i + 1]) ++i;
  const float along = (wavelength - knots[i]) / (knots[i + 1] - knots[i]);
  return lerp(unpack_colour(paints[i]), unpack_colour(paints[i + 1]), min(max(along, 0.F), 1.F));
}

}  // namespace aktis
