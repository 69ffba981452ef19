// The transport kernel, which only schedules the work in history.hpp. Each team of threads keeps a
// pool of photons, and takes turns between two phases until the launch has no photon left: BVH
// traversal, which finds the face that ends each photon's ray segment, and the physics at that end.
// The order of this work changes no photon's history. docs/methods/transport.md has the reasons.
#pragma once

#include "backends/transport/photon_pool.hpp"

namespace aktis {

/// `Settings` are a backend's LaunchSettings, and `Physics` is a History.
template <class Settings, class Physics>
struct TransportKernel {
  using Search = HitSearch<Physics::primitives, Physics::patches>;
  using Pool = PhotonPool<Settings>;
  static constexpr std::size_t scratch_bytes = pool_bytes<Settings>;
  static_assert(scratch_bytes <= Settings::scratch_bytes, "the pool outgrows a team's memory");

  Physics history;

  /// A thread's state during traversal. The stack is kept apart, so that this can stay in
  /// registers.
  struct TraversalState {
    Search search;
    std::uint32_t slot = none;
  };

  /// A thread's state during physics.
  struct PhysicsState {
    SlotAssignment assigned;
    ThreadSums sums{};
  };

  /// The whole team turns to physics at once. A GPU's instruction cache cannot hold that code
  /// beside the code for traversal, and this way it is fetched once for all warps.
  template <class Team>
  AKTIS_FUNCTION void operator()(const Team& team) const {
    auto& pool = aligned<Pool>(team.team_shmem().get_shmem_aligned(sizeof(Pool), alignof(Pool)));
    const auto barrier = [&] {
      if (Pool::team_size > 1) team.team_barrier();
    };
    std::uint32_t slots = Pool::max_size;
    if constexpr (Settings::is_wide) slots = Pool::slots_within(team.scratch_bytes());
    pool.initialize(team.team_rank(), team.team_size(), slots);
    TraversalState traversing;
    PhysicsState physics;
    TraversalStack stack;
    for (;;) {
      if (team.team_rank() == 0) pool.claim_photons(&history.output.counters->next_photon);
      barrier();
      if (pool.retired() == pool.size()) break;
      const typename Pool::Round round = pool.assign_slots(team.team_rank() / Settings::warp_size);
      barrier();
      if (team.team_rank() == 0) pool.pop_assigned(round);
      physics.assigned = round.own;
      PausedHitSearch paused = traversing.search.pause(static_cast<std::int16_t>(traversing.slot));
      spill_during(paused, [&] {
        if (warp::count(physics.assigned.slot != none) > 0) run_physics(pool, physics);
      });
      traversing = {Search(paused), static_cast<std::uint32_t>(paused.tag)};
      barrier();
      run_traversal(pool, traversing, stack);
    }
    AKTIS_ENSURE(traversing.slot == none);
    history.output.thread_sums[team.league_rank() * team.team_size() + team.team_rank()] =
        physics.sums;
  }

  /// Each thread traverses one segment after another, until the team runs short of them. The lanes
  /// of a warp gain from doing the same thing, so while many are at inner nodes, an operation that
  /// few of them need waits for a quorum.
  AKTIS_FUNCTION void run_traversal(Pool& pool, TraversalState& own, TraversalStack& stack) const {
    const GeometryView& geometry = history.params.geometry;
    Traversal& traversal = own.search.traversal;
    for (bool busy = false;; busy = warp::count(traversal.at_node()) >= Settings::busy_lanes) {
      const auto is_due = [&](bool waits) {
        return warp::count(waits) >= (busy ? Settings::quorum : 1);
      };
      if (is_due(traversal.at_leaf()) && traversal.at_leaf()) {
        PhotonSlot& slot = pool.slots[own.slot];
        const BvhLink top = traversal.peek(stack);
        own.search.test_leaf(geometry, ray_of(slot.photon), slot.segment);
        traversal.pop(top);
      }
      own.search.skip_distant_boundary();
      if (is_due(traversal.done()) && !exchange_slots(pool, own, stack)) return;
      if (is_due(traversal.at_frame()) && traversal.at_frame()) {
        own.search.change_frame(geometry, ray_of(pool.slots[own.slot].photon), stack);
      }
      AKTIS_NO_UNROLL
      for (int round = 0; round < Settings::node_rounds; ++round) {
        if (traversal.at_node()) traversal.visit_node(geometry, stack);
      }
    }
  }

  /// Threads that have finished a traversal queue its slot for physics, and begin another. Returns
  /// false if too few were left, so that it is time for physics.
  AKTIS_FUNCTION bool exchange_slots(Pool& pool, TraversalState& own, TraversalStack& stack) const {
    const bool idle = own.search.traversal.done();
    Queue queue = Queue::none;
    if (idle && own.slot != none) {
      const HitCandidate best = pool.slots[own.slot].segment.best;
      const bool apart = Settings::is_wide && best.triangle == HitCandidate::primitive;
      queue = best.instance == none ? Queue::bulk : apart ? Queue::primitive : Queue::boundary;
    }
    const std::uint32_t next = pool.push_and_pop(queue, own.slot, idle);
    if (idle) own.slot = next;
    if (next != none) {
      PhotonSlot& slot = pool.slots[next];
      own.search.begin(history.params.geometry.volumes[slot.photon.volume], ray_of(slot.photon),
                       slot.segment, stack);
    }
    return warp::count(own.slot == none) < (pool.is_draining() ? Settings::warp_size : 1);
  }

  /// Each thread finishes one step and begins the next. A photon that has left the launch gives its
  /// slot to a new one.
  AKTIS_FUNCTION void run_physics(Pool& pool, PhysicsState& own) const {
    BoundaryCrossing crossing;
    if (own.assigned.robust) {
      PhotonSlot& slot = pool.slots[own.assigned.slot];
      Photon& photon = slot.photon;
      spill_during(own, [&] {
        crossing = resolve_hit_robustly(history.params.geometry, slot.segment, photon.position,
                                        photon.light.direction, photon.volume, photon.medium);
        slot.segment.best = {};
      });
    }
    const std::uint32_t number = own.assigned.slot;
    PhotonSlot& slot = pool.slots[number != none ? number : 0];
    Queue queue = Queue::none;
    float u_path = 0;
    if (number != none && slot.index != none) {
      queue = history.finish_step(slot, crossing, own.assigned.robust, u_path, own.sums);
    }

    const bool vacant = number != none && queue == Queue::none;
    const std::uint32_t fresh = pool.take_photon(vacant);
    if (vacant && fresh < history.count)
      queue = history.start_photon(slot, fresh, u_path, own.sums);

    if (queue == Queue::traversal) queue = history.begin_step(slot, u_path);
    pool.push_after_physics(queue, number, vacant && fresh >= history.count);
  }
};

}  // namespace aktis
