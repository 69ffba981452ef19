// Sorts boxes by the Morton codes of their centres, along a space-filling curve.
#pragma once

#include "geometry/bvh/bounds.hpp"
#include "geometry/bvh/executor.hpp"

namespace aktis {

/// Divides an array into runs of consecutive entries, one run for each thread.
struct Chunks {
  static constexpr std::uint32_t length = 512;
  std::uint32_t entries;

  AKTIS_FUNCTION std::uint32_t count() const { return (entries + length - 1) / length; }
  AKTIS_FUNCTION std::uint32_t end(std::uint32_t chunk) const {
    return min(entries, (chunk + 1) * length);
  }
};

struct BoundCentres {
  Chunks chunks;
  const Bounds* items;
  Bounds* parts;

  AKTIS_FUNCTION void operator()(std::uint32_t chunk) const {
    Bounds part;
    for (std::uint32_t i = chunk * Chunks::length; i < chunks.end(chunk); ++i) {
      part.add(items[i].centre());
    }
    parts[chunk] = part;
  }
};

template <class Executor>
Bounds bound_centres(Executor& executor, const Bounds* items, std::uint32_t count) {
  const Chunks chunks{count};
  const auto parts = executor.template make_array<Bounds>(chunks.count());
  executor.for_each(chunks.count(), BoundCentres{chunks, items, parts.get()});
  const auto on_host = executor.download(parts, chunks.count());
  Bounds all;
  for (std::uint32_t i = 0; i < chunks.count(); ++i) all.add(on_host[i]);
  return all;
}

struct alignas(16) KeyedItem {
  std::uint64_t key;
  std::uint32_t item;
};

struct MortonKey {
  static constexpr unsigned bits = 21;  ///< of each axis

  const Bounds* items;
  KeyedItem* keyed;
  Vec3d origin;
  double scale;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const auto cell = cast<std::uint32_t>(scale * (items[i].centre() - origin));
    std::uint64_t key = 0;
    for (unsigned bit = bits; bit-- > 0;) {
      key = key << 3U | (cell.x >> bit & 1U) << 2U | (cell.y >> bit & 1U) << 1U |
            (cell.z >> bit & 1U);
    }
    keyed[i] = {key, i};
  }
};

/// One digit of a stable radix sort. Kokkos 3.4 has only a bin sort, which slows to quadratic time
/// on crowded keys. The pass runs twice: first to count, and then to `scatter`.
struct SortDigit {
  static constexpr unsigned bits = 7, values = 1U << bits;

  Chunks chunks;
  const KeyedItem* from;
  KeyedItem* to;
  std::uint32_t* table;  ///< by digit and chunk: the counts or, to scatter, their prefix sums
  unsigned shift;
  bool scatter;

  AKTIS_FUNCTION void operator()(std::uint32_t chunk) const {
    std::uint32_t offsets[values];
    for (unsigned digit = 0; digit < values; ++digit) {
      offsets[digit] = scatter ? table[digit * chunks.count() + chunk] : 0;
    }
    for (std::uint32_t i = chunk * Chunks::length; i < chunks.end(chunk); ++i) {
      const std::uint32_t offset = offsets[from[i].key >> shift & (values - 1)]++;
      if (scatter) to[offset] = from[i];
    }
    for (unsigned digit = 0; digit < values && !scatter; ++digit) {
      table[digit * chunks.count() + chunk] = offsets[digit];
    }
  }
};

struct ExclusiveSum {
  const std::uint32_t* counts;
  std::uint32_t* sums;

  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const { return counts[i]; }
  AKTIS_FUNCTION void write(std::uint32_t i, std::uint32_t offset) const { sums[i] = offset; }
};

template <class Executor>
ExecutorArray<KeyedItem> morton_order(Executor& executor, const Bounds* items, std::uint32_t count,
                                      const Bounds& centres) {
  auto keyed = executor.template make_array<KeyedItem>(count);
  auto other = executor.template make_array<KeyedItem>(count);
  const double scale =
      ((1U << MortonKey::bits) - 1) / std::max(largest_magnitude(centres.size()), 1e-100);
  executor.for_each(count, MortonKey{items, keyed.get(), centres.lower, scale});

  const Chunks chunks{count};
  const std::uint32_t cells = SortDigit::values * chunks.count();
  const auto counts = executor.template make_array<std::uint32_t>(cells);
  const auto offsets = executor.template make_array<std::uint32_t>(cells);
  for (unsigned shift = 0; shift < 3 * MortonKey::bits; shift += SortDigit::bits) {
    executor.for_each(chunks.count(),
                      SortDigit{chunks, keyed.get(), nullptr, counts.get(), shift, false});
    executor.scan(cells, ExclusiveSum{counts.get(), offsets.get()});
    executor.for_each(chunks.count(),
                      SortDigit{chunks, keyed.get(), other.get(), offsets.get(), shift, true});
    std::swap(keyed, other);
  }
  return keyed;
}

}  // namespace aktis
