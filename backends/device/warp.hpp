// The threads that a GPU runs in lockstep, and what they can ask of each other. Elsewhere a thread
// is a group of one. Every thread of a group must take part in each call.
//
// CUDA's warp is a group. With HIP and SYCL, the threads in lockstep may be any number up to 64: a
// group is then `width` threads in a row for `index`, and those in lockstep for all else.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

#include "core/base/intrinsics.hpp"

namespace aktis::warp {

struct Tickets {
  std::uint32_t chosen, extra;
};

/// The threads in a group on a GPU.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr std::uint32_t width = 64;
#else
inline constexpr std::uint32_t width = 32;
#endif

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

#elif defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)

/// AMD's wavefront, or SYCL's sub-group, which may have fewer threads than it has room for.
namespace wave {

#ifdef __HIP_DEVICE_COMPILE__

AKTIS_FUNCTION std::uint32_t team_rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
AKTIS_FUNCTION std::uint32_t room() { return warpSize; }
AKTIS_FUNCTION std::uint32_t size() { return warpSize; }  // a team is whole wavefronts
AKTIS_FUNCTION std::uint32_t lane() { return __lane_id(); }
AKTIS_FUNCTION std::uint32_t votes(bool yes) { return __popcll(__ballot(yes)); }

AKTIS_FUNCTION std::uint32_t votes_before(bool yes) {
  return __popcll(__ballot(yes) & ((std::uint64_t{1} << lane()) - 1));
}

AKTIS_FUNCTION std::uint32_t from_first(std::uint32_t value) { return __shfl(value, 0); }

AKTIS_FUNCTION std::uint32_t fetch_add(std::uint32_t& counter, std::uint32_t amount) {
  return atomicAdd(&counter, amount);
}

#else

namespace item = sycl::ext::oneapi::this_work_item;

AKTIS_FUNCTION std::uint32_t team_rank() { return item::get_nd_item<2>().get_local_linear_id(); }

AKTIS_FUNCTION std::uint32_t fetch_add(std::uint32_t& counter, std::uint32_t amount) {
  using Atomic =
      sycl::atomic_ref<std::uint32_t, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                       sycl::access::address_space::local_space>;
  return Atomic(counter).fetch_add(amount);
}

#if defined(KOKKOS_ARCH_INTEL_GPU) || defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU) || \
    defined(KOKKOS_ARCH_AMD_GPU)

AKTIS_FUNCTION std::uint32_t room() { return item::get_sub_group().get_max_local_range()[0]; }
AKTIS_FUNCTION std::uint32_t size() { return item::get_sub_group().get_local_linear_range(); }
AKTIS_FUNCTION std::uint32_t lane() { return item::get_sub_group().get_local_linear_id(); }

AKTIS_FUNCTION std::uint32_t votes(bool yes) {
  return sycl::reduce_over_group(item::get_sub_group(), yes ? 1U : 0U, sycl::plus<>());
}

AKTIS_FUNCTION std::uint32_t votes_before(bool yes) {
  return sycl::exclusive_scan_over_group(item::get_sub_group(), yes ? 1U : 0U, sycl::plus<>());
}

AKTIS_FUNCTION std::uint32_t from_first(std::uint32_t value) {
  return sycl::group_broadcast(item::get_sub_group(), value);
}

#else

// The device may be a CPU, where Intel's runtime 2025.3 gives wrong results once it vectorises the
// transport kernel with votes in sub-groups. Each thread acts alone.
AKTIS_FUNCTION std::uint32_t room() { return 1; }
AKTIS_FUNCTION std::uint32_t size() { return 1; }
AKTIS_FUNCTION std::uint32_t lane() { return 0; }
AKTIS_FUNCTION std::uint32_t votes(bool yes) { return yes ? 1 : 0; }
AKTIS_FUNCTION std::uint32_t votes_before(bool /*yes*/) { return 0; }
AKTIS_FUNCTION std::uint32_t from_first(std::uint32_t value) { return value; }

#endif
#endif

AKTIS_FUNCTION std::uint32_t ticket(bool wants, std::uint32_t& counter) {
  const std::uint32_t wanted = votes(wants);
  std::uint32_t first = 0;
  if (lane() == 0 && wanted > 0) first = fetch_add(counter, wanted);
  first = from_first(first);
  return first + votes_before(wants);
}

}  // namespace wave

AKTIS_FUNCTION std::uint32_t index() { return wave::team_rank() % width; }

/// Scaled to `width` threads. It is 0 only for none, and `width` only for all.
AKTIS_FUNCTION std::uint32_t count(bool yes) {
  const std::uint32_t votes = wave::votes(yes);
  const std::uint32_t share = (votes * width + wave::room() - 1) / wave::room();
  return votes == wave::size() ? width : min(share, width - 1);
}

template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION Tickets tickets(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  Tickets own{0, wave::ticket(wants_extra, counters[Extra])};
  [[maybe_unused]] const auto draw = [&](unsigned choice) {
    const std::uint32_t ticket = wave::ticket(chooses == choice, counters[choice]);
    own.chosen = chooses == choice ? ticket : own.chosen;
  };
  (draw(Choices), ...);
  return own;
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

/// The threads that are in lockstep where it is made. After an atomic under a branch, CUDA's may
/// stay apart for good, unless they all call `reconverge`.
class Reconvergence {
 public:
#ifdef __CUDA_ARCH__
  AKTIS_FUNCTION Reconvergence() : members_(__activemask()) {}
  AKTIS_FUNCTION void reconverge() const { __syncwarp(members_); }

 private:
  unsigned members_;
#else
  AKTIS_FUNCTION void reconverge() const {}
#endif
};

}  // namespace aktis::warp
