// The threads that a GPU runs in lockstep, and what they can ask of each other. Elsewhere a thread
// is a group of one. Every thread of a group must take part in each call.
#pragma once

#include <cstdint>

#include "core/intrinsics.hpp"

namespace aktis::lanes {

struct Tickets {
  std::uint32_t chosen, extra;
};

#ifdef __CUDA_ARCH__

inline constexpr unsigned all = 0xffffffffU;

AKTIS_FUNCTION std::uint32_t index() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

AKTIS_FUNCTION std::uint32_t count(bool yes) { return __popc(__ballot_sync(all, yes)); }

AKTIS_FUNCTION std::uint32_t rank_among(unsigned votes) {
  return __popc(votes & ((1U << index()) - 1));
}

/// Consecutive numbers from counters in the team's scratch memory, one for each lane. A thread
/// draws from the one that it `chooses`, if that is among `Choices`, and from `Extra` if it wants
/// to.
///
/// Every lane serves one counter, if only by adding 0: after an atomic under a branch, the compiler
/// may leave the warp split in two for good.
template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION Tickets tickets(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  const unsigned extra_votes = __ballot_sync(all, wants_extra);
  unsigned served = index() == Extra ? extra_votes : 0, own = 0;
  [[maybe_unused]] const auto vote = [&](unsigned choice) {
    const unsigned votes = __ballot_sync(all, chooses == choice);
    served = index() == choice ? votes : served;
    own = chooses == choice ? votes : own;
  };
  (vote(Choices), ...);
  std::uint32_t first;
  asm volatile("atom.shared.add.u32 %0, [%1], %2;"
               : "=r"(first)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(counters)) + 4 * index()),
                 "r"(__popc(served)));
  return {__shfl_sync(all, first, chooses) + rank_among(own),
          __shfl_sync(all, first, Extra) + rank_among(extra_votes)};
}

#else

AKTIS_FUNCTION std::uint32_t index() { return 0; }

AKTIS_FUNCTION std::uint32_t count(bool yes) { return yes ? 1 : 0; }

template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION Tickets tickets(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  const bool chosen = ((chooses == Choices) || ...);
  return {chosen ? counters[chooses]++ : 0, wants_extra ? counters[Extra]++ : 0};
}

#endif

}  // namespace aktis::lanes
