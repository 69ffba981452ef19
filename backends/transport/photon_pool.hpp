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
  AKTIS_FUNCTION std::uint32_t retired() const { return counters[retirements]; }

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
    AKTIS_EXPECT(queue != Queue::boundary && !(retires && queue != Queue::none));
    push<retirements, Queue::robust, Queue::bulk, Queue::traversal>(queue, slot, retires);
  }

  /// Queues a slot after traversal, and pops another to traverse. Returns none to a thread that
  /// `wants` none, or finds the queue empty. Collective.
  AKTIS_FUNCTION std::uint32_t push_and_pop(Queue queue, std::uint32_t slot, bool wants) {
    const std::uint32_t place =
        Settings::is_wide
            ? push<heads + traversals, Queue::boundary, Queue::primitive, Queue::bulk>(queue, slot,
                                                                                       wants)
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
  AKTIS_FUNCTION bool is_draining() const { return retired() + 3 * team_size / 2 > size(); }

  /// A thread's slot in one round of physics, and the queues' heads after that round.
  struct Round {
    SlotAssignment own;
    std::uint32_t heads[queues];
  };

  /// Gives each warp slots from one queue: whole warps' worth first, then what is left over. The
  /// robust path holds up the whole team, so a part-filled warp of it waits until slots retire.
  /// Barriers must stand before this call, and between it and `pop_assigned`.
  AKTIS_FUNCTION Round assign_slots(std::uint32_t own_warp) const {
    constexpr std::uint32_t lanes = Settings::warp_size;
    Round round;
    std::uint32_t assigned_warps = 0;
    AKTIS_UNROLL
    for (int queue = 0; queue < queues; ++queue) round.heads[queue] = head(queue);
    const auto assign = [&](int queue, std::uint32_t warps) {
      AKTIS_ASSERT(tail(queue) - head(queue) <= size() - retired());
      warps = min(warps, Settings::warps - assigned_warps);
      const std::uint32_t count = min(warps * lanes, tail(queue) - round.heads[queue]);
      const std::uint32_t own = (own_warp - assigned_warps) * lanes + warp::lane();
      if (own_warp >= assigned_warps && own < count) {
        round.own.slot = entries[queue][(round.heads[queue] + own) % capacity];
        round.own.robust = queue == static_cast<int>(Queue::robust);
      }
      round.heads[queue] += count;
      assigned_warps += warps;
    };
    const auto assign_whole = [&](Queue which) {
      const auto queue = static_cast<int>(which);
      assign(queue, (tail(queue) - head(queue)) / lanes);
    };
    const auto assign_rest = [&](Queue which, bool may_wait) {
      const auto queue = static_cast<int>(which);
      assign(queue, tail(queue) != round.heads[queue] && !may_wait ? 1 : 0);
    };
    assign_whole(Queue::robust);
    assign_whole(Queue::boundary);
    if constexpr (Settings::is_wide) assign_whole(Queue::primitive);
    assign_whole(Queue::bulk);
    assign_rest(Queue::boundary, false);
    if constexpr (Settings::is_wide) assign_rest(Queue::primitive, false);
    assign_rest(Queue::bulk, false);
    assign_rest(Queue::robust, retired() == 0);
    // Threads that found the traversal queue empty have moved its head past its tail.
    if (static_cast<std::int32_t>(tail(traversals) - head(traversals)) < 0) {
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
