// The fates of 32 consecutive photons, which a GPU's thread fetches in a few wide loads.
#pragma once

#include "backends/transport/scoring/transport_output.hpp"

namespace aktis {

struct alignas(16) FateBlock {
  static constexpr std::uint32_t size = 32;

  FateRecord fates[size];

  AKTIS_FUNCTION static std::uint32_t count(std::uint32_t photons) {
    return (photons + size - 1) / size;
  }

  /// Block `number` of the fates of `photons`. Beyond the last photon, records have no fate.
  AKTIS_FUNCTION static FateBlock at(const FateRecord* all, std::uint32_t photons,
                                     std::uint32_t number) {
    const std::uint32_t first = number * size;
    if (first + size <= photons) return load(*reinterpret_cast<const FateBlock*>(all + first));
    FateBlock block;
    AKTIS_UNROLL
    for (std::uint32_t k = 0; k < size; ++k) {
      block.fates[k] = first + k < photons ? all[first + k] : FateRecord::without_fate();
    }
    return block;
  }

  /// A bit for each record that passes the test.
  template <class Test>
  AKTIS_FUNCTION std::uint32_t mask(const Test& test) const {
    std::uint32_t bits = 0;
    AKTIS_UNROLL
    for (std::uint32_t k = 0; k < size; ++k) bits |= (test(fates[k]) ? 1U : 0U) << k;
    return bits;
  }

  /// Calls `visit` with the index in the block of each photon that was detected, in order.
  template <class Visit>
  AKTIS_FUNCTION void for_each_hit(const Visit& visit) const {
    std::uint32_t hits = mask([](const FateRecord& fate) { return fate.is(Process::detected); });
    for (; hits != 0; hits &= hits - 1) visit(lowest_bit(hits));
  }

  /// The index of the lowest set bit, read from the exponent of that bit's value as a float.
  AKTIS_FUNCTION static std::uint32_t lowest_bit(std::uint32_t bits) {
    AKTIS_EXPECT(bits != 0);
    return (bit_cast<std::uint32_t>(static_cast<float>(bits & (0U - bits))) >> 23U) - 127;
  }
};

}  // namespace aktis
