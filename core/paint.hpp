// The colours of pictures.
#pragma once

#include <cstdint>

#include "core/intrinsics.hpp"
#include "core/vec.hpp"

namespace aktis {

/// 0xAARRGGBB, as a screen shows it.
using Paint = std::uint32_t;

/// Red, green and blue, from 0 to 1.
AKTIS_FUNCTION Vec3f unpacked(Paint paint) {
  return (1.F / 255) *
         cast<float>(Vec3<Paint>{paint >> 16U & 0xffU, paint >> 8U & 0xffU, paint & 0xffU});
}

AKTIS_FUNCTION Paint packed(const Vec3f& rgb) {
  const auto byte = [](float x) {
    return static_cast<Paint>(std::rint(255 * min(max(x, 0.F), 1.F)));
  };
  return 0xff000000U | byte(rgb.x) << 16U | byte(rgb.y) << 8U | byte(rgb.z);
}

AKTIS_FUNCTION Vec3f product(const Vec3f& a, const Vec3f& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

AKTIS_FUNCTION Vec3f mixed(const Vec3f& a, const Vec3f& b, float share_of_b) {
  return fma(share_of_b, b - a, a);
}

/// Light adds up in these units. A gamma of 2 keeps to operations that round alike everywhere.
AKTIS_FUNCTION Vec3f radiance_of(Paint paint) { return product(unpacked(paint), unpacked(paint)); }

AKTIS_FUNCTION Paint paint_of(const Vec3f& radiance) {
  return packed({std::sqrt(radiance.x), std::sqrt(radiance.y), std::sqrt(radiance.z)});
}

/// Roughly as the eye sees it. The ultraviolet goes on to a pale violet, and the infrared stays
/// red.
AKTIS_FUNCTION Vec3f spectral_colour(float wavelength) {
  const float knots[] = {200, 380, 440, 485, 520, 575, 610, 660};
  const Paint paints[] = {0xf0b4ff, 0xa050ff, 0x3c64ff, 0x14d2f0,
                          0x28e650, 0xf5e61e, 0xff8c14, 0xff2828};
  int i = 0;
  while (i < 6 && wavelength > knots[i + 1]) ++i;
  const float along = (wavelength - knots[i]) / (knots[i + 1] - knots[i]);
  return mixed(unpacked(paints[i]), unpacked(paints[i + 1]), min(max(along, 0.F), 1.F));
}

}  // namespace aktis
