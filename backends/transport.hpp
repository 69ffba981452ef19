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
  using TeamPool = Pool<Settings>;
  static constexpr std::size_t scratch_bytes = sizeof(TeamPool) + alignof(TeamPool);

  Model model;
  PhotonRange range;
  Ledger ledger;

  /// A thread's own state. Its stack is kept apart, so that this can stay in registers.
  struct Searcher {
    Search<Primitives> search;
    std::uint32_t slot = none;
  };

  /// The whole team turns to physics at once. A GPU's instruction cache cannot hold that code
  /// beside the search, and this way it is fetched once for all.
  AKTIS_FUNCTION void operator()(const Team& team) const {
    auto& pool = *static_cast<TeamPool*>(
        team.team_shmem().get_shmem_aligned(sizeof(TeamPool), alignof(TeamPool)));
    const auto barrier = [&] {
      if (Settings::lanes * Settings::groups > 1) team.team_barrier();
    };
    pool.open(team.team_rank(), team.team_size());
    ThreadTally tally{};
    Searcher own;
    Stack stack;
    for (;;) {
      barrier();
      if (pool.retired == TeamPool::size) break;
      set_aside(own, [&] {
        const typename TeamPool::Round round = pool.deal(team.team_rank() / Settings::lanes);
        barrier();
        if (team.team_rank() == 0) pool.begin(round);
        if (lanes::count(round.slot != none) > 0) physics(pool, round.slot, round.careful, tally);
      });
      barrier();
      search_flights(pool, own, stack);
    }
    ledger.tallies[team.league_rank() * team.team_size() + team.team_rank()] = tally;
  }

  /// Each thread searches one flight after another, until the team runs short of them. Threads in
  /// lockstep gain from doing the same thing, so a move that few of them need waits until it has a
  /// quorum, or little else can be done. The order of moves changes no photon's history.
  AKTIS_FUNCTION void search_flights(TeamPool& pool, Searcher& own, Stack& stack) const {
    const GeometryView& geometry = model.geometry;
    Walk& walk = own.search.walk;
    for (bool busy = false;; busy = lanes::count(walk.at_node()) >= Settings::busy) {
      const auto is_due = [&](bool waits) {
        return lanes::count(waits) >= (busy ? Settings::quorum : 1);
      };
      if (is_due(walk.at_leaf()) && walk.at_leaf()) {
        Slot& slot = pool.slots[own.slot];
        const Link top = walk.peek(stack);
        own.search.test_leaf(geometry, ray_of(slot.photon), slot.flight);
        walk.pop(top);
      }
      if (is_due(walk.done()) && !exchange(pool, own, stack)) return;
      if (is_due(walk.at_frame()) && walk.at_frame()) {
        walk.change_frame(geometry, ray_of(pool.slots[own.slot].photon));
      }
      AKTIS_NO_UNROLL
      for (int round = 0; round < Settings::node_rounds; ++round) {
        if (walk.at_node()) walk.visit_node(geometry, stack);
      }
    }
  }

  /// Idle threads hand in their slots and take new ones. False if it is time for physics.
  AKTIS_FUNCTION bool exchange(TeamPool& pool, Searcher& own, Stack& stack) const {
    const bool idle = own.search.walk.done();
    const bool landed = idle && own.slot != none;
    const bool at_face = landed && pool.slots[own.slot].flight.best.instance != none;
    pool.push(Wait::face, at_face, own.slot);
    pool.push(Wait::open, landed && !at_face, own.slot);
    const std::uint32_t taken = pool.pop_search(idle);
    if (idle) own.slot = taken;
    if (taken != none) {
      Slot& slot = pool.slots[taken];
      own.search.begin(model.geometry.volumes[slot.photon.volume], ray_of(slot.photon), slot.flight,
                       stack);
    }
    return lanes::count(own.slot == none) < (pool.is_draining() ? Settings::lanes : 1);
  }

  /// Each thread ends one flight and begins the next, of a new photon if this one has met its fate.
  AKTIS_FUNCTION void physics(TeamPool& pool, std::uint32_t taken, bool careful,
                              ThreadTally& tally) const {
    Slot& slot = pool.slots[taken != none ? taken : 0];
    Wait wait = Wait::nothing;
    float u_path = 0;
    if (taken != none && slot.index != none) wait = step(slot, careful, u_path, tally);

    const bool vacant = taken != none && wait == Wait::nothing;
    const std::uint32_t fresh =
        lanes::tickets(vacant, [&](std::uint32_t n) { return claim(pool, n); });
    if (vacant && fresh < range.count) {
      u_path = start(slot, fresh);
      wait = Wait::search;
    } else if (vacant) {
      lanes::team_add(pool.retired, 1);
    }

    if (wait == Wait::search) {
      const float length = free_path(model.optics, slot.photon, u_path);
      if (is_clear(model.geometry.volumes[slot.photon.volume], ray_of(slot.photon), length)) {
        slot.flight.best = {};
        wait = Wait::open;
      }
      slot.flight = {slot.flight.best, Flight::nowhere, Flight::nowhere, length};
    }
    AKTIS_UNROLL
    for (const Wait queue : {Wait::careful_landing, Wait::open, Wait::search}) {
      pool.push(queue, wait == queue, taken);
    }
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

  /// Returns what the photon needs next: nothing, once it has met its fate.
  AKTIS_FUNCTION Wait step(Slot& slot, bool careful, float& u_path, ThreadTally& tally) const {
    Photon& photon = slot.photon;
    Passage passage;
    if (careful) {
      passage = land_carefully(model.geometry, slot.flight, photon.position, photon.light.direction,
                               photon.volume, photon.medium);
    } else if (!land<Primitives>(model.geometry, slot.flight, ray_of(photon), photon.volume,
                                 photon.medium, passage)) {
      return Wait::careful_landing;
    }
    if (careful || passage.kind != Passage::Kind::boundary) slot.flight.best = {};

    const PhotonId id = range.id(slot.index);
    const Uniforms u = draw_uniforms(model.seed, id, ++photon.steps, 0);
    const Process process = take_step(model, id, photon, passage, slot.flight.length, u);
    u_path = u.open;
    if (Recording) ledger.record(slot.index, state_of(photon, process, passage.solid));
    if (!is_fate(process)) return Wait::search;
    ledger.close(slot.index, id, state_of(photon, process, passage.solid), passage.channel, tally);
    return Wait::nothing;
  }

  /// The first of the batch's next `count` photons. A lone thread claims many at a time.
  AKTIS_FUNCTION std::uint32_t claim(TeamPool& pool, std::uint32_t count) const {
    std::uint32_t* next = &ledger.counters->next_photon;
    if (Settings::lanes > 1) return Kokkos::atomic_fetch_add(next, count);
    if (pool.claimed == 0) {
      pool.claimed = Settings::claim;
      pool.next_photon = Kokkos::atomic_fetch_add(next, pool.claimed);
    }
    --pool.claimed;
    return pool.next_photon++;
  }
};

}  // namespace aktis
