// Sums of photoelectrons. They are kept in integers, so that the order of addition does not matter.
#pragma once

#include <cstdint>

#include "core/math/random.hpp"

namespace aktis {

/// An unsigned integer that sorts in the same order as `time`.
AKTIS_FUNCTION std::uint64_t time_key(double time) {
  const auto bits = bit_cast<std::uint64_t>(time);
  return bits >> 63U != 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

AKTIS_FUNCTION double time_of_key(std::uint64_t key) {
  return bit_cast<double>(key >> 63U != 0 ? key & ~(std::uint64_t{1} << 63U) : ~key);
}

/// The sum of one channel's photoelectrons in one event.
struct SignalSum {
  std::uint32_t event = 0, channel = 0;
  std::uint64_t earliest = ~std::uint64_t{0};  ///< a time_key
  std::uint64_t quanta = 0;                    ///< the charge in quanta, in two's complement
  std::uint64_t count = 0;
  std::uint32_t flags = 0;

  AKTIS_FUNCTION void add(const SignalSum& other) {
    earliest = min(earliest, other.earliest);
    quanta += other.quanta;
    count += other.count;
    flags |= other.flags;
  }

  /// This signal's term in the readout's digest.
  AKTIS_FUNCTION std::uint64_t hash() const {
    const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
    const PhiloxWords first = philox({event, channel, flags, low(count)}, earliest);
    const PhiloxWords second = philox(first, quanta);
    return std::uint64_t{second.a} << 32U | second.b;
  }
};

/// A sensor's unit of charge, and its threshold in that unit.
struct Discriminator {
  double quantum = 1;  ///< a power of 2
  std::int64_t threshold = 0;

  AKTIS_FUNCTION bool passes(const SignalSum& sum) const {
    return static_cast<std::int64_t>(sum.quanta) >= threshold;
  }
  AKTIS_FUNCTION double charge(const SignalSum& sum) const {
    return static_cast<double>(static_cast<std::int64_t>(sum.quanta)) * quantum;
  }
};

/// A signal of an event that is split among chunks of a run, before the threshold is applied.
struct PartialSignal {
  SignalSum sum;
  Discriminator discriminator;
};

}  // namespace aktis
