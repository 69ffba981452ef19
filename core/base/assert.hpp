// Contracts: conditions that only a fault in Aktis can break. Debug builds, and builds with
// AKTIS_CHECK_CONTRACTS, check them on the host and on the device, and abort at a broken one. Other
// builds compile the condition but do not evaluate it. A fault in the input is an InputError
// instead.
#pragma once

/// A precondition, which the caller must meet.
#define AKTIS_EXPECT(...) AKTIS_CONTRACT("precondition", #__VA_ARGS__, (__VA_ARGS__))
/// An invariant within a function or a class.
#define AKTIS_ASSERT(...) AKTIS_CONTRACT("invariant", #__VA_ARGS__, (__VA_ARGS__))
/// A postcondition, which the function must meet.
#define AKTIS_ENSURE(...) AKTIS_CONTRACT("postcondition", #__VA_ARGS__, (__VA_ARGS__))

#ifdef AKTIS_CHECK_CONTRACTS

#ifdef AKTIS_KERNELS
#include <Kokkos_Core.hpp>
#define AKTIS_ABORT(message) Kokkos::abort(message)
#else
#include <cstdio>
#include <cstdlib>
#define AKTIS_ABORT(message) (std::fputs(message, stderr), std::abort())
#endif

#define AKTIS_AS_TEXT(token) #token
#define AKTIS_AT_LINE(line) __FILE__ ":" AKTIS_AS_TEXT(line)
#define AKTIS_CONTRACT(kind, text, condition) \
  (condition ? void() : AKTIS_ABORT(AKTIS_AT_LINE(__LINE__) ": broken " kind ": " text "\n"))

#else

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define AKTIS_CONTRACT(kind, text, condition) static_cast<void>(0 && condition)

#endif
