// The irradiance on faces, counted in a sparse grid of cells.
//
// A photon is counted under one signed axis of its face's normal. So the two sides of a wall stay
// apart, and a row of cells along that axis holds a known area of a flat face. The cells are hashed
// into three tables without keys, and the least of the three counts is used (Cormode and
// Muthukrishnan's count-min sketch). All sums are integers, so the order of threads does not
// matter.
#pragma once

#include "core/math/colour.hpp"

namespace aktis {

struct IrradianceGrid {
  static constexpr std::uint32_t tables = 3, table_bits = 21, slots = 1U << table_bits;
  static constexpr std::uint32_t words = tables * 3 * slots;  ///< red, green and blue
  static constexpr float full_count = 15;                     ///< of one photon

  std::uint32_t* counts = nullptr;
  Vec3d origin;
  float per_mm = 1;

  /// A point in units of cells and a normal, both with the chosen axis first.
  struct AxisFrame {
    Vec3f place, normal;
    std::uint32_t side;
  };

  AKTIS_FUNCTION AxisFrame along_axis(const Vec3d& point, const Vec3f& normal, int axis) const {
    const auto turned = [&](const Vec3f& a) {
      return Vec3f{a[axis], a[(axis + 1) % 3], a[(axis + 2) % 3]};
    };
    return {turned(per_mm * cast<float>(point - origin)), turned(normal),
            2U * static_cast<std::uint32_t>(axis) + (normal[axis] < 0 ? 1 : 0)};
  }

  AKTIS_FUNCTION std::uint32_t* cell(const Vec3f& place, std::uint32_t side,
                                     std::uint32_t table) const {
    std::uint64_t key = side;
    AKTIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float whole = std::floor(min(max(place[axis], -5e5F), 5e5F));
      key = key << 20U | static_cast<std::uint32_t>(whole + 0x1p19F);
    }
    key = (key ^ key >> 30U) * 0xBF58476D1CE4E5B9ULL;
    key = (key ^ key >> 27U) * 0x94D049BB133111EBULL;
    const std::uint64_t slot = key >> (64 - table_bits * (table + 1)) & (slots - 1);
    return counts + 3 * (std::uint64_t{table} * slots + slot);
  }

  /// Counts a photon. The uniform number `u` picks the axis; `add(word, count)` must be atomic.
  template <class Add>
  AKTIS_FUNCTION void deposit(const Vec3d& point, const Vec3f& normal, const Vec3f& colour, float u,
                              const Add& add) const {
    const Vec3f chance = elementwise_product(normal, normal);
    const AxisFrame at = along_axis(point, normal,
                                    u < chance.x              ? 0
                                    : u < chance.x + chance.y ? 1
                                                              : 2);
    for (std::uint32_t table = 0; table < tables; ++table) {
      std::uint32_t* const word = cell(at.place, at.side, table);
      for (int band = 0; band < 3; ++band) {
        add(word + band, static_cast<std::uint32_t>(std::rint(full_count * colour[band])));
      }
    }
  }

  /// The counts in the three cells of a row that lie nearest to `place`.
  AKTIS_FUNCTION Vec3f row_sum(const Vec3f& place, std::uint32_t side) const {
    Vec3f sum;
    AKTIS_NO_UNROLL
    for (int layer = -1; layer <= 1; ++layer) {
      const Vec3f here = place + Vec3f{static_cast<float>(layer), 0, 0};
      Vec3<std::uint32_t> least{~0U, ~0U, ~0U};
      AKTIS_UNROLL
      for (std::uint32_t table = 0; table < tables; ++table) {
        const std::uint32_t* count = cell(here, side, table);
        least = {min(least.x, count[0]), min(least.y, count[1]), min(least.z, count[2])};
      }
      sum = sum + cast<float>(least);
    }
    return sum;
  }

  /// The counts per area of a cell's side, interpolated between four rows for each axis.
  AKTIS_FUNCTION Vec3f irradiance(const Vec3d& point, const Vec3f& normal) const {
    Vec3f sum;
    AKTIS_NO_UNROLL
    for (int term = 0; term < 12; ++term) {
      const AxisFrame at = along_axis(point, normal, term / 4);
      if (std::abs(at.normal.x) < 0.1F) continue;
      const float dy = std::floor(at.place.y - 0.5F) + (term % 2 == 0 ? 0.5F : 1.5F) - at.place.y;
      const float dz = std::floor(at.place.z - 0.5F) + (term % 4 < 2 ? 0.5F : 1.5F) - at.place.z;
      const float dx = -(at.normal.y * dy + at.normal.z * dz) / at.normal.x;
      const float weight = (1 - std::abs(dy)) * (1 - std::abs(dz)) * std::abs(at.normal.x);
      sum = fma(weight, row_sum(at.place + Vec3f{dx, dy, dz}, at.side), sum);
    }
    return sum;
  }
};

}  // namespace aktis
