// The photons that a team of threads has in hand, in a GPU's shared memory. There are more of them
// than threads, so that some can wait for their physics until there is work for the whole team.
#pragma once

#include "backends/lanes.hpp"
#include "core/photon.hpp"
#include "geometry/navigation/flight.hpp"

namespace aktis {

struct alignas(16) Slot {
  Photon photon;
  Flight flight;
  std::uint32_t index = none;  ///< of the photon in its batch; none before the slot's first
};

/// What a slot waits for. Photons that wait for the same thing mostly take the same branches.
enum class Wait : std::uint32_t {
  careful_landing,  ///< its flight's end is in doubt
  face,
  open,  ///< its flight met no face, or it has no photon yet
  search,
  nothing,
};

template <class Settings>
struct Pool {
  static constexpr std::uint32_t size = Settings::pool;
  static constexpr std::uint32_t ring = Settings::ring;
  static constexpr int queues = static_cast<int>(Wait::nothing);
  static constexpr int searches = static_cast<int>(Wait::search);
  static_assert(ring >= size && (ring & (ring - 1)) == 0);

  Slot slots[size];
  std::uint32_t head[queues], tail[queues];
  std::uint32_t retired;               ///< slots for which the batch had no photon left
  std::uint32_t next_photon, claimed;  ///< for a team of one thread
  std::uint16_t entries[queues][ring];

  /// Each thread of the team does its share. A barrier must follow.
  AKTIS_FUNCTION void open(std::uint32_t rank, std::uint32_t threads) {
    for (std::uint32_t slot = rank; slot < size; slot += threads) {
      slots[slot].index = none;
      entries[static_cast<int>(Wait::open)][slot] = static_cast<std::uint16_t>(slot);
    }
    if (rank != 0) return;
    for (int queue = 0; queue < queues; ++queue) head[queue] = tail[queue] = 0;
    tail[static_cast<int>(Wait::open)] = size;
    retired = next_photon = claimed = 0;
  }

  /// A call for a whole group, like those in lanes.hpp.
  AKTIS_FUNCTION void push(Wait wait, bool pushes, std::uint32_t slot) {
    const auto queue = static_cast<int>(wait);
    const std::uint32_t place =
        lanes::tickets(pushes, [&](std::uint32_t n) { return lanes::team_add(tail[queue], n); });
    if (pushes) entries[queue][place % ring] = static_cast<std::uint16_t>(slot);
  }

  /// A call for a whole group. None for a thread that wants no slot, or finds none.
  AKTIS_FUNCTION std::uint32_t pop_search(bool wants) {
    const std::uint32_t place =
        lanes::tickets(wants, [&](std::uint32_t n) { return lanes::team_add(head[searches], n); });
    const bool found = static_cast<std::int32_t>(tail[searches] - place) > 0;
    return wants && found ? entries[searches][place % ring] : none;
  }

  /// With most slots retired, a round of physics may have little to do.
  AKTIS_FUNCTION bool is_draining() const {
    return retired + 3 * Settings::lanes * Settings::groups / 2 > size;
  }

  /// One round of physics: the slot of each thread, if any, and what it leaves of the queues.
  struct Round {
    std::uint32_t slot = none;
    bool careful = false;
    std::uint32_t heads[queues];
  };

  /// Gives each group slots from one queue: full sets first, then what is left over. Careful
  /// landings hold up the whole team, so a few of them wait while there is other work. Barriers
  /// must stand before this, and between it and `begin`.
  AKTIS_FUNCTION Round deal(std::uint32_t group) const {
    constexpr std::uint32_t lanes = Settings::lanes;
    Round round;
    std::uint32_t dealt = 0;
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) round.heads[queue] = head[queue];
    const auto deal_from = [&](int queue, std::uint32_t sets) {
      sets = min(sets, Settings::groups - dealt);
      const std::uint32_t count = min(sets * lanes, tail[queue] - round.heads[queue]);
      const std::uint32_t own = (group - dealt) * lanes + lanes::index();
      if (group >= dealt && own < count) {
        round.slot = entries[queue][(round.heads[queue] + own) % ring];
        round.careful = queue == static_cast<int>(Wait::careful_landing);
      }
      round.heads[queue] += count;
      dealt += sets;
    };
    AKTIS_UNROLL
    for (int queue = 0; queue < searches; ++queue)
      deal_from(queue, (tail[queue] - head[queue]) / lanes);
    AKTIS_UNROLL
    for (int queue = 1; queue <= searches; ++queue) {
      const int which = queue % searches;
      const bool may_wait = queue == searches && retired == 0;
      deal_from(which, tail[which] != round.heads[which] && !may_wait ? 1 : 0);
    }
    // Threads that found no search to do have moved its head too far.
    if (static_cast<std::int32_t>(tail[searches] - head[searches]) < 0) {
      round.heads[searches] = tail[searches];
    }
    return round;
  }

  /// For one thread of the team.
  AKTIS_FUNCTION void begin(const Round& round) {
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) head[queue] = round.heads[queue];
  }
};

}  // namespace aktis
