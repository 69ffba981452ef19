// The few operations that a GPU does in one instruction, each with a portable fallback. None
// changes a result: the approximate ones serve only culling tests whose margin exceeds their error.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/base/portability.hpp"

namespace aktis {

template <class To, class From>
AKTIS_FUNCTION To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

template <class T>
AKTIS_FUNCTION T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
AKTIS_FUNCTION T max(T a, T b) {
  return a < b ? b : a;
}

/// Reads a record that no kernel writes. CUDA copies it 16 bytes at a time; a CPU is faster without
/// a copy, so bind the result to a reference.
template <class T>
AKTIS_FUNCTION decltype(auto) load(const T& record) {
  static_assert(alignof(T) % 16 == 0);
#ifdef __CUDA_ARCH__
  struct {
    int4 part[sizeof(T) / 16];
  } parts;
  AKTIS_UNROLL
  for (unsigned i = 0; i < sizeof(T) / 16; ++i) {
    parts.part[i] = __ldg(reinterpret_cast<const int4*>(&record) + i);
  }
  return bit_cast<T>(parts);
#else
  return record;
#endif
}

/// Prefetches memory on a CPU; an offset beyond the array does no harm. A GPU
/// gains nothing from that, since it runs other threads while one waits.
AKTIS_FUNCTION void prefetch([[maybe_unused]] const void* array,
                             [[maybe_unused]] std::size_t offset) {
#ifndef AKTIS_ON_DEVICE
  __builtin_prefetch(bit_cast<const void*>(bit_cast<std::uintptr_t>(array) + offset));
#endif
}

/// 1 / x within one unit in the last place, for x in the normal range.
AKTIS_FUNCTION float approximate_reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / x;
#endif
}

/// The square root within one unit in the last place.
AKTIS_FUNCTION float approximate_sqrt(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return std::sqrt(x);
#endif
}

#ifdef __CUDACC__
/// The bits of 32768. As a literal, it would cost each __byte_perm an extra move instruction.
static __constant__ std::uint32_t byte_bias = 0x47000000U;
#endif

/// 32768 + byte `index` of `word`, without a conversion instruction.
AKTIS_FUNCTION float biased_byte(std::uint32_t word, unsigned index) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(__byte_perm(word, byte_bias, 0x7404U | index << 4U));
#else
  return bit_cast<float>(0x47000000U | (word >> 8 * index & 0xffU) << 8U);
#endif
}

/// Puts `value` on a stack if `wanted`. A CPU writes it either way, to avoid a branch.
template <class T>
AKTIS_FUNCTION void push_if(bool wanted, T value, T* stack, int& size) {
#ifdef __CUDA_ARCH__
  if (wanted) stack[size++] = value;
#else
  stack[size] = value;
  size += wanted ? 1 : 0;
#endif
}

/// The object at `address`, with a promise of alignment that lets the compiler use wider loads.
template <class T>
AKTIS_FUNCTION T& aligned(void* address) {
  return *static_cast<T*>(__builtin_assume_aligned(address, alignof(T)));
}

/// Hides from a GPU's compiler that `x` stays the same in a loop. It would otherwise hoist the
/// calculations of every branch out of the loop, and run out of registers.
AKTIS_FUNCTION double hide_from_optimizer(double x) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+d"(x));
#endif
  return x;
}

/// Spills `state` to local memory during `work`, which needs all of a GPU thread's registers. Left
/// to itself, the compiler would keep the state in local memory throughout the kernel.
template <class State, class Work>
AKTIS_FUNCTION void spill_during([[maybe_unused]] State& state, const Work& work) {
#ifdef __CUDA_ARCH__
  struct alignas(16) {
    State copy;
  } aside{state};
  asm volatile("" : : "l"(&aside) : "memory");
  work();
  asm volatile("" : : "l"(&aside) : "memory");
  state = aside.copy;
#else
  work();
#endif
}

AKTIS_FUNCTION std::uint32_t count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return static_cast<std::uint32_t>(__builtin_popcount(word));
#endif
}

/// max(a, b, c, 0).
AKTIS_FUNCTION int max3_or_zero(int a, int b, int c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return __vimax3_s32_relu(a, b, c);
#else
  return max(max(a, b), max(c, 0));
#endif
}

AKTIS_FUNCTION int min3(int a, int b, int c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return __vimin3_s32(a, b, c);
#else
  return min(min(a, b), c);
#endif
}

}  // namespace aktis
