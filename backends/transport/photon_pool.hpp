// The photons that a team of threads has in hand, in a GPU's shared memory. There are more of them
// than threads, so that some can wait for their physics until there is work for the whole team.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>

#include "backends/device/warp.hpp"
#include "core/physics/photon.hpp"
#include "geometry/navigation/navigator.hpp"

namespace aktis {

struct alignas(16) Slot {
  Photon photon;
  RaySegment segment;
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

/// A thread's part in a round of physics.
struct Dealt {
  std::uint32_t slot = none;
  bool careful = false;
};

template <class Settings>
struct Pool {
  static constexpr std::uint32_t size = Settings::pool;
  static constexpr std::uint32_t ring = Settings::ring;
  static constexpr std::uint32_t chunk = Settings::chunk;
  static constexpr int queues = static_cast<int>(Wait::nothing);
  static constexpr int searches = static_cast<int>(Wait::search);
  static_assert(size < 1 << 15, "a slot's number must fit in 16 bits, beside none");
  static_assert(ring >= size && (ring & (ring - 1)) == 0);

  Slot slots[size];
  /// The queues' tails and heads, the slots for which no photon was left, and the photons taken.
  static constexpr unsigned heads = queues, retirements = 2 * queues, births = retirements + 1;
  std::uint32_t counters[std::max(Settings::lanes, births + 1)];
  /// The team claims a launch's photons in chunks, ahead of need. These begin the latest two.
  std::uint32_t chunks[2], chunks_claimed;
  std::uint16_t entries[queues][ring];

  AKTIS_FUNCTION std::uint32_t tail(int queue) const { return counters[queue]; }
  AKTIS_FUNCTION std::uint32_t head(int queue) const { return counters[heads + queue]; }
  AKTIS_FUNCTION std::uint32_t retired() const { return counters[retirements]; }

  /// Each thread of the team does its share. A barrier must follow.
  AKTIS_FUNCTION void open(std::uint32_t rank, std::uint32_t threads) {
    for (std::uint32_t slot = rank; slot < size; slot += threads) {
      slots[slot].index = none;
      entries[static_cast<int>(Wait::open)][slot] = static_cast<std::uint16_t>(slot);
    }
    if (rank != 0) return;
    for (std::uint32_t& counter : counters) counter = 0;
    counters[static_cast<int>(Wait::open)] = size;
    chunks_claimed = 0;
  }

  /// For one thread of the team, before a round of physics: claims the photons that it may need.
  AKTIS_FUNCTION void stock_up(std::uint32_t* next_photon) {
    static_assert(chunk >= Settings::lanes * Settings::groups);
    if (counters[births] + Settings::lanes * Settings::groups <= chunks_claimed * chunk) return;
    chunks[chunks_claimed++ % 2] = Kokkos::atomic_fetch_add(next_photon, std::uint32_t{chunk});
  }

  /// The index of a new photon, which may lie beyond the launch's last. A call for a whole group.
  AKTIS_FUNCTION std::uint32_t take_photon(bool wants) {
    const std::uint32_t place = warp::tickets<births>(0, wants, counters).extra;
    return wants ? chunks[place / chunk % 2] + place % chunk : none;
  }

  /// After physics: queues a slot, or retires it. A call for a whole group, like those in
  /// lanes.hpp.
  AKTIS_FUNCTION void file(Wait wait, std::uint32_t slot, bool retires) {
    push<retirements, Wait::careful_landing, Wait::open, Wait::search>(wait, slot, retires);
  }

  /// After a search: queues a slot, and takes one to search. None for a thread that `wants` none,
  /// or finds none. A call for a whole group.
  AKTIS_FUNCTION std::uint32_t swap(Wait wait, std::uint32_t slot, bool wants) {
    const std::uint32_t place = push<heads + searches, Wait::face, Wait::open>(wait, slot, wants);
    const bool found = static_cast<std::int32_t>(tail(searches) - place) > 0;
    return wants && found ? entries[searches][place % ring] : none;
  }

  template <unsigned Extra, Wait... Queues>
  AKTIS_FUNCTION std::uint32_t push(Wait wait, std::uint32_t slot, bool wants_extra) {
    const auto queue = static_cast<unsigned>(wait);
    const warp::Tickets places =
        warp::tickets<Extra, static_cast<unsigned>(Queues)...>(queue, wants_extra, counters);
    if (wait != Wait::nothing)
      entries[queue][places.chosen % ring] = static_cast<std::uint16_t>(slot);
    return places.extra;
  }

  /// With most slots retired, a round of physics may have little to do.
  AKTIS_FUNCTION bool is_draining() const {
    return retired() + 3 * Settings::lanes * Settings::groups / 2 > size;
  }

  /// One round of physics: a thread's part in it, and what it leaves of the queues.
  struct Round {
    Dealt own;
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
    for (int queue = 0; queue < queues; ++queue) round.heads[queue] = head(queue);
    const auto deal_from = [&](int queue, std::uint32_t sets) {
      sets = min(sets, Settings::groups - dealt);
      const std::uint32_t count = min(sets * lanes, tail(queue) - round.heads[queue]);
      const std::uint32_t own = (group - dealt) * lanes + warp::index();
      if (group >= dealt && own < count) {
        round.own.slot = entries[queue][(round.heads[queue] + own) % ring];
        round.own.careful = queue == static_cast<int>(Wait::careful_landing);
      }
      round.heads[queue] += count;
      dealt += sets;
    };
    AKTIS_UNROLL
    for (int queue = 0; queue < searches; ++queue)
      deal_from(queue, (tail(queue) - head(queue)) / lanes);
    AKTIS_UNROLL
    for (int queue = 1; queue <= searches; ++queue) {
      const int which = queue % searches;
      const bool may_wait = queue == searches && retired() == 0;
      deal_from(which, tail(which) != round.heads[which] && !may_wait ? 1 : 0);
    }
    // Threads that found no search to do have moved its head too far.
    if (static_cast<std::int32_t>(tail(searches) - head(searches)) < 0) {
      round.heads[searches] = tail(searches);
    }
    return round;
  }

  /// For one thread of the team.
  AKTIS_FUNCTION void begin(const Round& round) {
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) counters[heads + queue] = round.heads[queue];
  }
};

/// The scratch memory that a team needs for its pool, wherever that memory starts.
template <class Settings>
inline constexpr std::size_t pool_bytes = sizeof(Pool<Settings>) + alignof(Pool<Settings>);

}  // namespace aktis
