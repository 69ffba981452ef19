// Marks the functions that kernels call. Only targets that launch kernels define AKTIS_KERNELS;
// everywhere else the same headers are plain C++ and need no Kokkos.
#pragma once

#ifdef AKTIS_KERNELS
#include <Kokkos_Macros.hpp>
#define AKTIS_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
/// For rare paths: kept out of line, so that they cost the transport loop no registers.
#define AKTIS_COLD_FUNCTION KOKKOS_FUNCTION inline __attribute__((noinline))
#else
#define AKTIS_FUNCTION inline
#define AKTIS_COLD_FUNCTION inline
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define AKTIS_ON_DEVICE
#define AKTIS_UNROLL _Pragma("unroll")
/// For short loops with long bodies, whose copies would crowd a GPU's instruction cache.
#define AKTIS_NO_UNROLL _Pragma("unroll 1")
#else
#define AKTIS_UNROLL
#define AKTIS_NO_UNROLL
#endif

/// For a short loop whose rounds are independent. GCC vectorises it only if it is not unrolled
/// first.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define AKTIS_VECTORISE _Pragma("GCC unroll 1")
#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know that pragma, but hands it on to GCC
#endif
#else
#define AKTIS_VECTORISE AKTIS_UNROLL
#endif
