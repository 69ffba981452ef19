// The threads that a GPU runs in lockstep, and what they can ask of each other. Elsewhere a thread
// is a group of one. Every thread of a group must take part in each call.
#pragma once

#include <cstdint>

#include "core/intrinsics.hpp"

namespace aktis::lanes {

#ifdef __CUDA_ARCH__

inline constexpr unsigned all = 0xffffffffU;

AKTIS_FUNCTION std::uint32_t index() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

AKTIS_FUNCTION std::uint32_t count(bool yes) { return __popc(__ballot_sync(all, yes)); }

/// Consecutive numbers for the threads that want one. The first thread gets the lowest from
/// `reserve(how many)`.
template <class Reserve>
AKTIS_FUNCTION std::uint32_t tickets(bool wants, const Reserve& reserve) {
  const unsigned votes = __ballot_sync(all, wants);
  std::uint32_t first = 0;
  if (votes != 0 && index() == 0) first = reserve(__popc(votes));
  return __shfl_sync(all, first, 0) + __popc(votes & ((1U << index()) - 1));
}

/// Adds to a counter in the team's scratch memory, and returns its former value.
AKTIS_FUNCTION std::uint32_t team_add(std::uint32_t& counter, std::uint32_t amount) {
  std::uint32_t before;
  asm volatile("atom.shared.add.u32 %0, [%1], %2;"
               : "=r"(before)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&counter))), "r"(amount));
  return before;
}

#else

AKTIS_FUNCTION std::uint32_t index() { return 0; }

AKTIS_FUNCTION std::uint32_t count(bool yes) { return yes ? 1 : 0; }

template <class Reserve>
AKTIS_FUNCTION std::uint32_t tickets(bool wants, const Reserve& reserve) {
  return wants ? reserve(1) : 0;
}

AKTIS_FUNCTION std::uint32_t team_add(std::uint32_t& counter, std::uint32_t amount) {
  return (counter += amount) - amount;
}

#endif

}  // namespace aktis::lanes
