// The transport kernel. Groups of threads take photons until the batch is used up, and pass each
// back and forth between the search for the end of its flight and the physics there.
#pragma once

#include "backends/ledger.hpp"
#include "backends/pool.hpp"
#include "backends/step.hpp"

namespace aktis {

/// Consecutive photons of a run, which may span many events.
struct PhotonRange {
  PhotonId first;
  std::uint64_t per_event = 1;
  std::uint32_t count = 0;

  AKTIS_FUNCTION PhotonId id(std::uint32_t index) const {
    const std::uint64_t photon = first.photon + index;
    if (photon < per_event) return {photon, first.event};
    const auto beyond = static_cast<std::uint32_t>(photon - per_event);
    if (beyond < per_event) return {beyond, first.event + 1};
    const auto size = static_cast<std::uint32_t>(per_event);
    return {beyond % size, first.event + 1 + beyond / size};
  }
};

template <class Settings, bool Primitives, bool Recording>
struct Transport {
  using Team = typename Kokkos::TeamPolicy<typename Settings::Space>::member_type;
  using GroupPool = Pool<Settings::pool>;
  static constexpr std::size_t scratch_bytes = Settings::groups * sizeof(GroupPool) + 16;

  Model model;
  PhotonRange range;
  Ledger ledger;

  /// What all the threads of a group know alike.
  struct Group {
    GroupPool& pool;
    SlotStack ready{}, landed{};
    std::uint32_t next_photon = 0, claimed = 0;
  };

  /// A thread's own state. Its stack is kept apart, so that this can stay in registers.
  struct Searcher {
    Search<Primitives> search;
    std::uint32_t slot = none;
  };

  AKTIS_FUNCTION void operator()(const Team& team) const {
    auto* pools = static_cast<GroupPool*>(
        team.team_shmem().get_shmem_aligned(Settings::groups * sizeof(GroupPool), 16));
    Group group{pools[team.team_rank() / Settings::lanes]};
    for (std::uint32_t first = 0; first < Settings::pool; first += Settings::lanes) {
      const std::uint32_t slot = first + lanes::index();
      if (slot < Settings::pool) group.pool.slots[slot].index = none;
      group.landed.push(group.pool.landed, slot < Settings::pool, slot);
    }
    ThreadTally tally{};
    search_flights(group, tally);
    ledger.tallies[team.league_rank() * team.team_size() + team.team_rank()] = tally;
  }

  /// Each thread searches one flight at a time. Threads in lockstep gain from doing the same thing,
  /// so a move that few of them need waits until it has a quorum, or little else can be done. The
  /// order of moves changes no photon's history.
  AKTIS_FUNCTION void search_flights(Group& group, ThreadTally& tally) const {
    const GeometryView& geometry = model.geometry;
    Searcher own;
    Walk& walk = own.search.walk;
    Stack stack;
    for (bool busy = false;; busy = lanes::count(walk.at_node()) >= Settings::busy) {
      const auto is_due = [&](bool waits) {
        return lanes::count(waits) >= (busy ? Settings::quorum : 1);
      };
      if (is_due(walk.at_leaf()) && walk.at_leaf()) {
        Slot& slot = group.pool.slots[own.slot];
        own.search.test_leaf(geometry, ray_of(slot.photon), slot.flight);
        walk.pop(stack);
      }
      if (is_due(walk.done()) && !exchange(group, own, stack, tally)) return;
      if (is_due(walk.at_frame()) && walk.at_frame()) {
        walk.change_frame(geometry, ray_of(group.pool.slots[own.slot].photon));
      }
      AKTIS_NO_UNROLL
      for (int round = 0; round < Settings::node_rounds; ++round) {
        if (walk.at_node()) walk.visit_node(geometry, stack);
      }
    }
  }

  /// Idle threads hand in their slots and take ready ones, which physics makes if there are too
  /// few. False once the group has no photon left.
  AKTIS_FUNCTION bool exchange(Group& group, Searcher& own, Stack& stack,
                               ThreadTally& tally) const {
    GroupPool& pool = group.pool;
    const bool idle = own.search.walk.done();
    group.landed.push(pool.landed, idle && own.slot != none, own.slot);
    const std::uint32_t wanted = lanes::count(idle);
    const auto short_of_flights = [&] {
      return group.ready.size < wanted && group.landed.size > 0;
    };
    if (short_of_flights()) {
      lanes::set_aside(own, [&] {
        do physics(group, tally);
        while (short_of_flights());
      });
    }
    const std::uint32_t taken = group.ready.pop(pool.ready, own.search.walk.done());
    if (own.search.walk.done()) own.slot = taken;
    if (taken != none) {
      Slot& slot = pool.slots[taken];
      own.search.begin(model.geometry.volumes[slot.photon.volume], ray_of(slot.photon), slot.flight,
                       stack);
    }
    return lanes::count(own.slot != none) > 0;
  }

  /// Each thread ends one flight and begins the next, of a new photon if this one has met its fate.
  AKTIS_FUNCTION void physics(Group& group, ThreadTally& tally) const {
    GroupPool& pool = group.pool;
    const std::uint32_t taken = group.landed.pop(pool.landed, true);
    Slot& slot = pool.slots[taken != none ? taken : 0];
    float u_path = 0;
    bool alive = taken != none && slot.index != none && step(slot, u_path, tally);

    const bool vacant = taken != none && !alive;
    const std::uint32_t fresh = claim_photon(group, vacant);
    if (vacant && fresh < range.count) {
      u_path = start(slot, fresh);
      alive = true;
    }

    bool clear = false;
    if (alive) {
      const float length = free_path(model.optics, slot.photon, u_path);
      clear = is_clear(model.geometry.volumes[slot.photon.volume], ray_of(slot.photon), length);
      slot.flight = {clear ? Candidate{} : slot.flight.best, Flight::nowhere, Flight::nowhere,
                     length};
    }
    group.ready.push(pool.ready, alive && !clear, taken);
    group.landed.push(pool.landed, clear, taken);
  }

  /// Returns the uniform number for the photon's first free path.
  AKTIS_FUNCTION float start(Slot& slot, std::uint32_t index) const {
    const PhotonId id = range.id(index);
    const Uniforms u = draw_uniforms(model.seed, id, 0, 0);
    slot.index = index;
    slot.photon = emit(model.optics, load(model.sources.of(id.photon)), u);
    slot.flight.best = {};
    if (Recording) ledger.record(index, state_of(slot.photon, Process::emitted, none));
    return u.open;
  }

  /// False if the photon has met its fate.
  AKTIS_FUNCTION bool step(Slot& slot, float& u_path, ThreadTally& tally) const {
    Photon& photon = slot.photon;
    const Passage passage = land<Primitives>(model.geometry, slot.flight, photon.position,
                                             photon.light.direction, photon.volume, photon.medium);
    if (passage.kind != Passage::Kind::boundary) slot.flight.best = {};
    const PhotonId id = range.id(slot.index);
    const Uniforms u = draw_uniforms(model.seed, id, ++photon.steps, 0);
    const Process process = take_step(model, id, photon, passage, slot.flight.length, u);
    u_path = u.open;
    if (Recording) ledger.record(slot.index, state_of(photon, process, passage.solid));
    if (!is_fate(process)) return true;
    ledger.close(slot.index, id, state_of(photon, process, passage.solid), passage.channel, tally);
    return false;
  }

  /// The next photons of the batch, for the threads that want one. The group claims many at a time.
  AKTIS_FUNCTION std::uint32_t claim_photon(Group& group, bool wants) const {
    const lanes::Poll poll = lanes::poll(wants);
    std::uint32_t index = group.next_photon + poll.before;
    if (poll.total > group.claimed) {
      std::uint32_t first = 0;
      if (lanes::index() == 0) {
        first = Kokkos::atomic_fetch_add(&ledger.counters->next_photon, +Settings::claim);
      }
      group.next_photon = lanes::broadcast(first) - group.claimed;
      if (poll.before >= group.claimed) index = group.next_photon + poll.before;
      group.claimed += Settings::claim;
    }
    group.next_photon += poll.total;
    group.claimed -= poll.total;
    return index;
  }
};

}  // namespace aktis
