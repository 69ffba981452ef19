// Warp operations: votes and counters among the threads that a GPU runs in lockstep. Every lane of
// a warp must take part in each call. On a CPU, a warp is one thread.
//
// With HIP and SYCL, the hardware's wavefront or sub-group may have any size up to 64. For `lane`,
// a warp is then `width` consecutive threads; all other operations act on the hardware's group.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

#include "core/base/intrinsics.hpp"

namespace aktis::warp {

/// What a lane got from the counter that it chose, and from the extra one.
struct OldValues {
  std::uint32_t chosen, extra;
};

/// The lanes of a warp on a GPU.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr std::uint32_t width = 64;
#else
inline constexpr std::uint32_t width = 32;
#endif

#ifdef __CUDA_ARCH__

inline constexpr unsigned all = 0xffffffffU;

AKTIS_FUNCTION std::uint32_t lane() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

AKTIS_FUNCTION std::uint32_t count(bool yes) { return __popc(__ballot_sync(all, yes)); }

AKTIS_FUNCTION std::uint32_t rank_among(unsigned votes) {
  return __popc(votes & ((1U << lane()) - 1));
}

/// Warp-aggregated atomic increments of counters in the team's scratch memory. Each lane increments
/// the counter that it `chooses`, if that is among `Choices`, and the counter `Extra` if it wants
/// to.
///
/// Lane k does the addition for counter k, even of 0: after an atomic under a branch, the compiler
/// may never reconverge the warp.
template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION OldValues increment(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  const unsigned extra_votes = __ballot_sync(all, wants_extra);
  unsigned served = lane() == Extra ? extra_votes : 0, own = 0;
  [[maybe_unused]] const auto vote = [&](unsigned choice) {
    const unsigned votes = __ballot_sync(all, chooses == choice);
    served = lane() == choice ? votes : served;
    own = chooses == choice ? votes : own;
  };
  (vote(Choices), ...);
  std::uint32_t first;
  asm volatile("atom.shared.add.u32 %0, [%1], %2;"
               : "=r"(first)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(counters)) + 4 * lane()),
                 "r"(__popc(served)));
  return {__shfl_sync(all, first, chooses) + rank_among(own),
          __shfl_sync(all, first, Extra) + rank_among(extra_votes)};
}

#elif defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)

/// AMD's wavefront, or SYCL's sub-group, which may have fewer threads than its capacity.
namespace wave {

#ifdef __HIP_DEVICE_COMPILE__

AKTIS_FUNCTION std::uint32_t team_rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
AKTIS_FUNCTION std::uint32_t capacity() { return warpSize; }
AKTIS_FUNCTION std::uint32_t size() { return warpSize; }  // a team is whole wavefronts
AKTIS_FUNCTION std::uint32_t wave_lane() { return __lane_id(); }
AKTIS_FUNCTION std::uint32_t votes(bool yes) { return __popcll(__ballot(yes)); }

AKTIS_FUNCTION std::uint32_t votes_before(bool yes) {
  return __popcll(__ballot(yes) & ((std::uint64_t{1} << wave_lane()) - 1));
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

AKTIS_FUNCTION std::uint32_t capacity() { return item::get_sub_group().get_max_local_range()[0]; }
AKTIS_FUNCTION std::uint32_t size() { return item::get_sub_group().get_local_linear_range(); }
AKTIS_FUNCTION std::uint32_t wave_lane() { return item::get_sub_group().get_local_linear_id(); }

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
AKTIS_FUNCTION std::uint32_t capacity() { return 1; }
AKTIS_FUNCTION std::uint32_t size() { return 1; }
AKTIS_FUNCTION std::uint32_t wave_lane() { return 0; }
AKTIS_FUNCTION std::uint32_t votes(bool yes) { return yes ? 1 : 0; }
AKTIS_FUNCTION std::uint32_t votes_before(bool /*yes*/) { return 0; }
AKTIS_FUNCTION std::uint32_t from_first(std::uint32_t value) { return value; }

#endif
#endif

AKTIS_FUNCTION std::uint32_t increment_one(bool wants, std::uint32_t& counter) {
  const std::uint32_t wanted = votes(wants);
  std::uint32_t first = 0;
  if (wave_lane() == 0 && wanted > 0) first = fetch_add(counter, wanted);
  first = from_first(first);
  return first + votes_before(wants);
}

}  // namespace wave

AKTIS_FUNCTION std::uint32_t lane() { return wave::team_rank() % width; }

/// The votes, scaled to `width` lanes. It is 0 only for none, and `width` only for all.
AKTIS_FUNCTION std::uint32_t count(bool yes) {
  const std::uint32_t votes = wave::votes(yes);
  const std::uint32_t share = (votes * width + wave::capacity() - 1) / wave::capacity();
  return votes == wave::size() ? width : min(share, width - 1);
}

template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION OldValues increment(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  OldValues own{0, wave::increment_one(wants_extra, counters[Extra])};
  [[maybe_unused]] const auto increment_choice = [&](unsigned choice) {
    const std::uint32_t old_value = wave::increment_one(chooses == choice, counters[choice]);
    own.chosen = chooses == choice ? old_value : own.chosen;
  };
  (increment_choice(Choices), ...);
  return own;
}

#else

AKTIS_FUNCTION std::uint32_t lane() { return 0; }

AKTIS_FUNCTION std::uint32_t count(bool yes) { return yes ? 1 : 0; }

template <unsigned Extra, unsigned... Choices>
AKTIS_FUNCTION OldValues increment(unsigned chooses, bool wants_extra, std::uint32_t* counters) {
  const bool chosen = ((chooses == Choices) || ...);
  return {chosen ? counters[chooses]++ : 0, wants_extra ? counters[Extra]++ : 0};
}

#endif

/// Remembers the lanes that are active where it is made. After an atomic under a branch, CUDA may
/// never reconverge them unless they all call `reconverge`.
class Reconvergence {
 public:
#ifdef __CUDA_ARCH__
  AKTIS_FUNCTION Reconvergence() : mask_(__activemask()) {}
  AKTIS_FUNCTION void reconverge() const { __syncwarp(mask_); }

 private:
  unsigned mask_;
#else
  AKTIS_FUNCTION void reconverge() const {}
#endif
};

}  // namespace aktis::warp
