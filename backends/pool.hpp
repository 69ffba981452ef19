// The photons that a group of threads has in hand. There are more of them than threads, so that
// some can wait for their physics until there is work for the whole group.
#pragma once

#include "backends/lanes.hpp"
#include "core/photon.hpp"
#include "geometry/navigation/flight.hpp"

namespace aktis {

struct alignas(16) Slot {
  Photon photon;
  Flight flight;
  std::uint32_t index = none;  ///< of the photon in its batch; none for an empty slot
};

/// In a GPU's shared memory.
template <std::uint32_t Size>
struct Pool {
  Slot slots[Size];
  std::uint8_t ready[Size];   ///< slots whose flight is yet to be searched
  std::uint8_t landed[Size];  ///< slots that wait for their physics
};

/// A stack of slots that a group's threads work on together. Each holds the same size.
struct SlotStack {
  std::uint32_t size = 0;

  AKTIS_FUNCTION void push(std::uint8_t* entries, bool pushes, std::uint32_t slot) {
    const lanes::Poll poll = lanes::poll(pushes);
    if (pushes) entries[size + poll.before] = static_cast<std::uint8_t>(slot);
    size += poll.total;
    lanes::synchronise();
  }

  /// None for a thread that wants none, or finds the stack empty.
  AKTIS_FUNCTION std::uint32_t pop(const std::uint8_t* entries, bool wants) {
    const lanes::Poll poll = lanes::poll(wants);
    const std::uint32_t slot = wants && poll.before < size ? entries[size - 1 - poll.before] : none;
    size -= min(size, poll.total);
    lanes::synchronise();
    return slot;
  }
};

}  // namespace aktis
