// The transport kernel, which only schedules the work in history.hpp. Each team of threads keeps a
// pool of photons, and takes turns between two phases until the launch has no photon left: BVH
// traversal, which finds the face that ends each photon's ray segment, and the physics at that end.
// On a CPU, a team is one thread with one photon. The order of this work changes no photon's
// history. docs/methods/transport.md has the reasons.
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

  static constexpr int draining_turns = 16;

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

  template <class Team>
  AKTIS_FUNCTION void operator()(const Team& team) const {
    ThreadSums sums{};
    if constexpr (Pool::team_size == 1) {
      sums = follow_alone();
    } else {
      sums = work_in(team);
    }
    history.output.thread_sums[team.league_rank() * team.team_size() + team.team_rank()] = sums;
  }

  /// The whole team turns to physics at once. A GPU's instruction cache cannot hold that code
  /// beside the code for traversal, and this way it is fetched once for all warps.
  template <class Team>
  AKTIS_FUNCTION ThreadSums work_in(const Team& team) const {
    auto& pool = aligned<Pool>(team.team_shmem().get_shmem_aligned(sizeof(Pool), alignof(Pool)));
    std::uint32_t slots = Pool::max_size;
    if constexpr (Settings::is_wide) slots = Pool::slots_within(team.scratch_bytes());
    pool.initialize(team.team_rank(), team.team_size(), slots);
    TraversalState traversing;
    PhysicsState physics;
    TraversalStack stack;
    for (;;) {
      if (team.team_rank() == 0) {
        pool.claim_photons(&history.output.counters->next_photon);
        pool.plan_robust_round(&history.output.counters->robust_rounds);
      }
      team.team_barrier();
      if (pool.live() == 0) break;
      const typename Pool::Round round = pool.assign_slots(team.team_rank() / Settings::warp_size);
      team.team_barrier();
      if (team.team_rank() == 0) pool.pop_assigned(round);
      physics.assigned = round.own;
      PausedHitSearch paused = traversing.search.pause(static_cast<std::int16_t>(traversing.slot));
      spill_during(paused, [&] {
        if (warp::count(physics.assigned.slot != none) > 0) run_physics(pool, physics);
      });
      traversing = {Search(paused), static_cast<std::uint32_t>(paused.tag)};
      team.team_barrier();
      run_traversal(pool, traversing, stack);
    }
    AKTIS_ENSURE(traversing.slot == none);
    return physics.sums;
  }

  /// A team of one thread needs no queues, and follows one history after another.
  AKTIS_FUNCTION ThreadSums follow_alone() const {
    const GeometryView& geometry = history.params.geometry;
    ThreadSums sums{};
    TraversalStack stack;
    PhotonSlot slot;
    Photon& photon = slot.photon;
    float u_path = 0;
    Queue next = Queue::none;
    for (std::uint32_t index = 0, claimed = 0;;) {
      if (next == Queue::none) {
        if (index == claimed) {
          index =
              Kokkos::atomic_fetch_add(&history.output.counters->next_photon, Settings::claim_size);
          claimed = index + Settings::claim_size;
        }
        if (index >= history.count) return sums;
        next = history.start_photon(slot, index++, u_path);
      }
      if (next == Queue::traversal) next = history.begin_step(slot, u_path);
      BoundaryCrossing crossing;
      if (next == Queue::traversal) {
        const Ray ray = ray_of(photon);
        Search search;
        search.begin(geometry, geometry.volumes[photon.volume], ray, slot.segment, stack);
        search.finish(geometry, ray, slot.segment, stack);
      } else if (next == Queue::robust) {
        crossing = history.cross_robustly(slot);
      }
      next = history.finish_step(slot, crossing, next == Queue::robust, u_path, sums);
      if (next == Queue::none) next = history.start_secondary(slot, u_path, sums);
    }
  }

  /// Each thread traverses one segment after another, until the team runs short of them. The lanes
  /// of a warp gain from doing the same thing, so while many are at inner nodes, an operation that
  /// few of them need waits for a quorum. When the pool is draining, a long traversal is paused
  /// after a few turns, so that it does not hold up the physics of the other photons.
  AKTIS_FUNCTION void run_traversal(Pool& pool, TraversalState& own, TraversalStack& stack) const {
    const GeometryView& geometry = history.params.geometry;
    Traversal& traversal = own.search.traversal;
    const bool draining = pool.is_draining();
    const bool works = warp::lane() < 1U << pool.log_lanes();
    int turns_left = draining ? draining_turns : -1;
    for (bool busy = false; turns_left-- != 0;
         busy = warp::count(traversal.at_node()) >= Settings::busy_lanes) {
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
      if (is_due(traversal.done())) {
        exchange_slots(pool, own, works, stack);
        if (warp::count(own.slot == none) >= (draining ? Settings::warp_size : 1)) return;
      }
      if (is_due(traversal.at_frame()) && traversal.at_frame()) {
        own.search.change_frame(geometry, ray_of(pool.slots[own.slot].photon), stack);
      }
      AKTIS_NO_UNROLL
      for (int round = 0; round < Settings::node_rounds; ++round) {
        if (traversal.at_node()) traversal.visit_node(geometry, stack);
      }
    }
  }

  /// Threads that have finished a traversal queue its slot for physics, and begin another if they
  /// are to `work`.
  AKTIS_FUNCTION void exchange_slots(Pool& pool, TraversalState& own, bool work,
                                     TraversalStack& stack) const {
    const bool idle = own.search.traversal.done();
    Queue queue = Queue::none;
    if (idle && own.slot != none) queue = queue_for(pool.slots[own.slot].segment.best);
    const std::uint32_t next = pool.push_and_pop(queue, own.slot, idle && work);
    if (idle) own.slot = next;
    if (next != none) {
      PhotonSlot& slot = pool.slots[next];
      const GeometryView& geometry = history.params.geometry;
      own.search.begin(geometry, geometry.volumes[slot.photon.volume], ray_of(slot.photon),
                       slot.segment, stack);
    }
  }

  /// The queue for the physics at a segment's end.
  AKTIS_FUNCTION Queue queue_for(const HitCandidate& hit) const {
    if (hit.instance == none) return Queue::bulk;
    if (!Settings::is_wide) return Queue::boundary;
    if (Physics::full && history.params.geometry.instances[hit.instance].has_surface)
      return Queue::surface;
    return hit.triangle == HitCandidate::primitive ? Queue::primitive : Queue::boundary;
  }

  /// Each thread finishes one step and begins the next. A photon that has left the launch gives its
  /// slot to a new one.
  AKTIS_FUNCTION void run_physics(Pool& pool, PhysicsState& own) const {
    BoundaryCrossing crossing;
    if (own.assigned.robust) {
      spill_during(own, [&] { crossing = history.cross_robustly(pool.slots[own.assigned.slot]); });
    }
    const std::uint32_t number = own.assigned.slot;
    PhotonSlot& slot = pool.slots[number != none ? number : 0];
    Queue queue = Queue::none;
    float u_path = 0;
    if (number != none && slot.index != none) {
      queue = history.finish_step(slot, crossing, own.assigned.robust, u_path, own.sums);
      if (queue == Queue::none) queue = history.start_secondary(slot, u_path, own.sums);
    }

    const bool vacant = number != none && queue == Queue::none;
    const std::uint32_t fresh = pool.take_photon(vacant);
    if (vacant && fresh < history.count) queue = history.start_photon(slot, fresh, u_path);

    if (queue == Queue::traversal) queue = history.begin_step(slot, u_path);
    if (Physics::primitives && queue == Queue::boundary) queue = queue_for(slot.segment.best);
    pool.push_after_physics(queue, number, vacant && fresh >= history.count);
  }
};

}  // namespace aktis
