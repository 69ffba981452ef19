// The threads that a GPU runs in lockstep, and what they can ask of each other. Elsewhere a thread
// is a group of one. Every thread of a group must take part in each call.
#pragma once

#include <cstdint>

#include "core/intrinsics.hpp"

namespace aktis::lanes {

/// How many threads said yes, and how many of those come before this one.
struct Poll {
  std::uint32_t total, before;
};

#ifdef __CUDA_ARCH__

inline constexpr unsigned all = 0xffffffffU;

AKTIS_FUNCTION std::uint32_t index() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

AKTIS_FUNCTION std::uint32_t count(bool yes) { return __popc(__ballot_sync(all, yes)); }

AKTIS_FUNCTION Poll poll(bool yes) {
  const unsigned votes = __ballot_sync(all, yes);
  return {static_cast<std::uint32_t>(__popc(votes)),
          static_cast<std::uint32_t>(__popc(votes & ((1U << index()) - 1)))};
}

/// The first thread's value.
AKTIS_FUNCTION std::uint32_t broadcast(std::uint32_t value) { return __shfl_sync(all, value, 0); }

/// Makes what each thread wrote visible to the others.
AKTIS_FUNCTION void synchronise() { __syncwarp(); }

/// Keeps `state` in memory during `work`. Left to itself, the compiler would keep it there always.
template <class State, class Work>
AKTIS_FUNCTION void set_aside(State& state, const Work& work) {
  struct alignas(16) {
    State copy;
  } aside{state};
  asm volatile("" : : "l"(&aside) : "memory");
  work();
  asm volatile("" : : "l"(&aside) : "memory");
  state = aside.copy;
}

#else

template <class State, class Work>
AKTIS_FUNCTION void set_aside(State& /*state*/, const Work& work) {
  work();
}

AKTIS_FUNCTION std::uint32_t index() { return 0; }
AKTIS_FUNCTION std::uint32_t count(bool yes) { return yes ? 1 : 0; }
AKTIS_FUNCTION Poll poll(bool yes) { return {count(yes), 0}; }
AKTIS_FUNCTION std::uint32_t broadcast(std::uint32_t value) { return value; }
AKTIS_FUNCTION void synchronise() {}

#endif

}  // namespace aktis::lanes
