// The photons that a team of threads has in flight, in a GPU's shared memory, and the queues in
// which they wait. A pool has more photons than the team has threads, so that some can wait for
// their physics until there is enough of one kind to fill a warp.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>

#include "backends/device/warp.hpp"
#include "backends/transport/history.hpp"

namespace aktis {

/// The slot that a thread works on in a round of physics.
struct SlotAssignment {
  std::uint32_t slot = none;
  bool robust = false;  ///< it comes from the queue of the robust path
};

/// Functions marked "collective" must be called by all lanes of a warp together.
template <class Settings>
struct PhotonPool {
  static constexpr std::uint32_t max_size = Settings::pool_size;
  static constexpr std::uint32_t capacity = Settings::queue_capacity;
  static constexpr std::uint32_t claim_size = Settings::claim_size;
  static constexpr std::uint32_t team_size = Settings::warp_size * Settings::warps;
  static constexpr int queues =
      static_cast<int>(Settings::is_wide ? Queue::none : Queue::primitive);
  static constexpr int traversals = static_cast<int>(Queue::traversal);
  static_assert(max_size < 1 << 15, "a slot's number must fit in 16 bits, beside none");
  static_assert(capacity >= max_size && (capacity & (capacity - 1)) == 0);
  static_assert(claim_size >= team_size);

  /// `counters` has each queue's tail, then each queue's head, then the number of slots that are
  /// retired because no photon was left for them, and the number of photons that the team has
  /// taken.
  static constexpr unsigned heads = queues, retirements = 2 * queues, taken = retirements + 1;
  std::uint32_t counters[std::max(Settings::warp_size, taken + 1)];
  /// The team claims `claim_size` photons of the launch at a time, ahead of need. These are the
  /// first indices of the latest two claims.
  std::uint32_t claims[2], claim_count;
  struct {
    std::uint32_t idle_rounds;  ///< that the photons in its queue have waited, in sum
    std::uint32_t rounds;       ///< of the launch, as far as the team knows
    bool is_due;
  } robust;
  /// Each queue is a ring buffer of slot numbers.
  std::uint16_t entries[queues][capacity];
  /// A wide team has only as many slots as its scratch memory holds, so they come last.
  std::uint32_t slot_count;
  PhotonSlot slots[max_size];

  AKTIS_FUNCTION std::uint32_t size() const { return Settings::is_wide ? slot_count : max_size; }

  AKTIS_FUNCTION static std::uint32_t slots_within(std::size_t bytes) {
    const std::size_t missing = sizeof(PhotonPool) - min(bytes, sizeof(PhotonPool));
    return max_size -
           static_cast<std::uint32_t>((missing + sizeof(PhotonSlot) - 1) / sizeof(PhotonSlot));
  }

  AKTIS_FUNCTION std::uint32_t tail(int queue) const { return counters[queue]; }
  AKTIS_FUNCTION std::uint32_t head(int queue) const { return counters[heads + queue]; }
  AKTIS_FUNCTION std::uint32_t length(Queue queue) const {
    return tail(static_cast<int>(queue)) - head(static_cast<int>(queue));
  }
  AKTIS_FUNCTION std::uint32_t retired() const { return counters[retirements]; }
  AKTIS_FUNCTION std::uint32_t live() const { return size() - retired(); }

  /// Queues all slots as empty. Each thread of the team does its share, and a barrier must follow.
  AKTIS_FUNCTION void initialize(std::uint32_t rank, std::uint32_t threads, std::uint32_t count) {
    for (std::uint32_t slot = rank; slot < count; slot += threads) {
      slots[slot].index = none;
      entries[static_cast<int>(Queue::bulk)][slot] = static_cast<std::uint16_t>(slot);
    }
    if (rank != 0) return;
    for (std::uint32_t& counter : counters) counter = 0;
    counters[static_cast<int>(Queue::bulk)] = slot_count = count;
    claim_count = 0;
    robust = {};
  }

  /// Claims the photons that the next round of physics may need. One thread of the team calls it.
  AKTIS_FUNCTION void claim_photons(std::uint32_t* next_photon) {
    if (counters[taken] + team_size <= claim_count * claim_size) return;
    claims[claim_count++ % 2] = Kokkos::atomic_fetch_add(next_photon, std::uint32_t{claim_size});
  }

  /// The index of a new photon, which may lie beyond the launch's last. Collective.
  AKTIS_FUNCTION std::uint32_t take_photon(bool wants) {
    const std::uint32_t place = warp::increment<taken>(0, wants, counters).extra;
    AKTIS_ASSERT(!wants || place < claim_count * claim_size);
    return wants ? claims[place / claim_size % 2] + place % claim_size : none;
  }

  /// Queues a slot after physics, or retires it. Collective.
  AKTIS_FUNCTION void push_after_physics(Queue queue, std::uint32_t slot, bool retires) {
    AKTIS_EXPECT(!(retires && queue != Queue::none));
    if constexpr (Settings::is_wide) {
      push<retirements, Queue::robust, Queue::bulk, Queue::traversal, Queue::primitive,
           Queue::surface>(queue, slot, retires);
    } else {
      push<retirements, Queue::robust, Queue::bulk, Queue::traversal, Queue::boundary>(queue, slot,
                                                                                       retires);
    }
  }

  /// Queues a slot after traversal, and pops another to traverse. Returns none to a thread that
  /// `wants` none, or finds the queue empty. Collective.
  AKTIS_FUNCTION std::uint32_t push_and_pop(Queue queue, std::uint32_t slot, bool wants) {
    const std::uint32_t place =
        Settings::is_wide
            ? push<heads + traversals, Queue::boundary, Queue::primitive, Queue::surface,
                   Queue::bulk>(queue, slot, wants)
            : push<heads + traversals, Queue::boundary, Queue::bulk>(queue, slot, wants);
    const bool found = static_cast<std::int32_t>(tail(traversals) - place) > 0;
    return wants && found ? entries[traversals][place % capacity] : none;
  }

  /// Appends `slot` to `queue`, which is one of `Queues` or none. If `wants_extra`, it also
  /// increments the counter `Extra`, and returns its old value. Collective.
  template <unsigned Extra, Queue... Queues>
  AKTIS_FUNCTION std::uint32_t push(Queue queue, std::uint32_t slot, bool wants_extra) {
    AKTIS_EXPECT(queue == Queue::none || slot < size());
    const auto number = static_cast<unsigned>(queue);
    const warp::OldValues places =
        warp::increment<Extra, static_cast<unsigned>(Queues)...>(number, wants_extra, counters);
    if (queue != Queue::none) {
      entries[number][places.chosen % capacity] = static_cast<std::uint16_t>(slot);
    }
    return places.extra;
  }

  /// Whether so many slots are retired that a round of physics may have little to do.
  AKTIS_FUNCTION bool is_draining() const { return live() < 3 * team_size / 2; }

  /// The logarithm of the number of lanes that each warp uses. With few photons, the time that one
  /// round takes matters most, and photons in one warp wait for each other's branches. They are
  /// then spread over all warps.
  AKTIS_FUNCTION std::uint32_t log_lanes() const {
    std::uint32_t log = count_bits(Settings::warp_size - 1);
    while (log > 0 && Settings::warps << (log - 1) >= 3 * live() / 2) --log;
    return log;
  }

  /// Decides whether the next round is one of the robust path. One thread of the team calls it.
  ///
  /// That path is slow, and a team waits for its slowest warp, so it has rounds of its own that all
  /// warps share. One is due when its photons have been idle for as long as `patience` rounds of
  /// the whole pool. A GPU's teams share an instruction cache, so when one begins such a round, the
  /// others follow. `launch_rounds` counts these rounds for all teams.
  AKTIS_FUNCTION void plan_robust_round(std::uint32_t* launch_rounds) {
    const std::uint32_t patience = is_draining() ? 2 : 32;
    const std::uint32_t waiting = length(Queue::robust);
    robust.idle_rounds += waiting;
    robust.is_due =
        waiting >= min(team_size, (live() + 1) / 2) || robust.idle_rounds >= patience * live();
    if (!is_draining()) {
      if (robust.is_due) ++robust.rounds;
      const std::uint32_t rounds = Kokkos::atomic_fetch_max(launch_rounds, robust.rounds);
      robust.is_due = robust.is_due || (rounds > robust.rounds && waiting >= Settings::warps);
      robust.rounds = max(robust.rounds, rounds);
    }
    if (robust.is_due) robust.idle_rounds = 0;
  }

  /// The queues that an ordinary round serves, as a mask. A wide team lets short queues wait, so
  /// that most rounds run only a part of the code. The code for surfaces is the longest.
  AKTIS_FUNCTION std::uint32_t due_queues() const {
    std::uint32_t due = 0;
    if constexpr (Settings::is_wide) {
      const auto bit = [&](Queue queue, std::uint32_t least) {
        return length(queue) >= least ? 1U << static_cast<unsigned>(queue) : 0;
      };
      due = bit(Queue::surface, 7 * team_size / 8) | bit(Queue::boundary, team_size / 2) |
            bit(Queue::primitive, team_size / 2) | bit(Queue::bulk, team_size / 2);
    }
    return due == 0 || retired() > 0 ? ~0U : due;
  }

  /// A thread's slot in one round of physics, and the queues' heads after that round.
  struct Round {
    SlotAssignment own;
    std::uint32_t heads[queues];
  };

  /// Gives each warp slots from one queue: whole warps' worth first, then what is left over.
  /// Barriers must stand before this call, and between it and `pop_assigned`.
  AKTIS_FUNCTION Round assign_slots(std::uint32_t own_warp) const {
    Round round;
    std::uint32_t assigned_warps = 0, lanes = Settings::warp_size;
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) round.heads[queue] = head(queue);
    const auto left = [&](Queue which) {
      return tail(static_cast<int>(which)) - round.heads[static_cast<int>(which)];
    };
    const auto assign = [&](Queue which, std::uint32_t warps) {
      const auto queue = static_cast<int>(which);
      AKTIS_ASSERT(left(which) <= live());
      warps = min(warps, Settings::warps - assigned_warps);
      const std::uint32_t count = min(warps * lanes, left(which));
      const std::uint32_t own = (own_warp - assigned_warps) * lanes + warp::lane();
      if (own_warp >= assigned_warps && warp::lane() < lanes && own < count) {
        round.own = {entries[queue][(round.heads[queue] + own) % capacity], which == Queue::robust};
      }
      round.heads[queue] += count;
      assigned_warps += warps;
    };
    if (robust.is_due) {
      // Other teams keep a multiprocessor busy unless this one is wide, so full warps cost least.
      if (Settings::is_wide)
        lanes = min(lanes, (left(Queue::robust) + Settings::warps - 1) / Settings::warps);
      assign(Queue::robust, Settings::warps);
    } else {
      const std::uint32_t log = log_lanes(), due = due_queues();
      lanes = 1U << log;
      const auto serve = [&](Queue which, bool whole) {
        if ((due >> static_cast<unsigned>(which) & 1U) == 0) return;
        assign(which, whole ? left(which) >> log : min(left(which), 1U));
      };
      AKTIS_UNROLL
      for (int pass = 0; pass < 2; ++pass) {
        if constexpr (Settings::is_wide) serve(Queue::surface, pass == 0);
        serve(Queue::boundary, pass == 0);
        serve(Queue::bulk, pass == 0);
        if constexpr (Settings::is_wide) serve(Queue::primitive, pass == 0);
      }
    }
    // Threads that found the traversal queue empty have moved its head past its tail.
    if (static_cast<std::int32_t>(left(Queue::traversal)) < 0) {
      round.heads[traversals] = tail(traversals);
    }
    return round;
  }

  /// Takes the slots of a round out of their queues. One thread of the team calls it.
  AKTIS_FUNCTION void pop_assigned(const Round& round) {
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) counters[heads + queue] = round.heads[queue];
  }
};

/// The scratch memory that a team needs for its pool, wherever that memory starts.
template <class Settings>
inline constexpr std::size_t pool_bytes = sizeof(PhotonPool<Settings>) +
                                          alignof(PhotonPool<Settings>);

}  // namespace aktis
