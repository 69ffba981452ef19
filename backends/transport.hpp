// The transport kernel. Each thread follows one photon after another until the batch is used up.
#pragma once

#include "backends/lanes.hpp"
#include "backends/ledger.hpp"
#include "backends/step.hpp"
#include "geometry/navigation/flight.hpp"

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

struct Schedule {
  std::uint32_t claim = 1;  ///< photons that a thread takes at a time; a power of 2
  TaskWeights weights;
};

template <bool Primitives, bool Recording>
struct Transport {
  Model model;
  PhotonRange range;
  Ledger ledger;
  Schedule schedule;

  /// A thread's state. Arrays are kept apart from it, so that it can stay in registers.
  struct Lane {
    Photon photon;
    Flight<Primitives> flight;
    std::uint32_t index = none;  ///< of the photon in the batch; none before the first
    bool retired = false;

    AKTIS_FUNCTION Task task() const {
      if (flight.walk.at_node()) return Task::node;
      if (flight.walk.done()) return retired ? Task::retired : Task::physics;
      return flight.walk.next.target() == Target::instance ? Task::instance : Task::leaf;
    }
  };

  /// Threads in lockstep take turns by task, so that those with the same one do it together.
  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    Lane lane;
    Stack stack;
    ThreadTally tally{};
    const GeometryView& geometry = model.geometry;
    for (;;) {
      const Task own = lane.task();
      const Task turn = elect(own, schedule.weights);
      if (turn == Task::retired) break;
      if (own != turn) continue;
      if (turn == Task::node) {
        lane.flight.walk.visit_node(geometry, ray_of(lane.photon), stack);
      } else if (turn == Task::leaf) {
        lane.flight.test_leaf(geometry, ray_of(lane.photon), stack);
      } else if (turn == Task::instance) {
        lane.flight.walk.enter_instance(geometry, ray_of(lane.photon));
      } else {
        physics(lane, stack, tally);
      }
    }
    ledger.tallies[thread] = tally;
  }

  /// Ends one flight and begins the next, with a new photon if this one has met its fate.
  AKTIS_FUNCTION void physics(Lane& lane, Stack& stack, ThreadTally& tally) const {
    Photon& photon = lane.photon;
    Uniforms u{};
    bool alive = false, at_face = false;
    if (lane.index != none) {
      const Passage passage = lane.flight.finish(
          model.geometry, photon.position, photon.light.direction, photon.volume, photon.medium);
      u = draw_uniforms(model.seed, photon.id, ++photon.steps, 0);
      const Process process = take_step(model, photon, passage, lane.flight.length(), u);
      const PhotonState state = state_of(photon, process, passage.solid);
      if (Recording) ledger.record(lane.index, state);
      alive = !is_fate(process);
      at_face = alive && passage.kind == Passage::Kind::boundary;
      if (!alive) ledger.close(lane.index, photon.id, state, passage.channel, tally);
    }
    if (!alive) {
      lane.index = next_photon(lane.index);
      lane.retired = lane.index >= range.count;
      if (lane.retired) return;
      const PhotonId id = range.id(lane.index);
      u = draw_uniforms(model.seed, id, 0, 0);
      photon = emit(model.optics, load(model.sources.of(id.photon)), id, u);
      if (Recording) ledger.record(lane.index, state_of(photon, Process::emitted, none));
    }
    lane.flight.begin(model.geometry, ray_of(photon), photon.volume,
                      free_path(model.optics, photon, u.open), at_face, stack);
  }

  AKTIS_FUNCTION std::uint32_t next_photon(std::uint32_t index) const {
    if (((index + 1) & (schedule.claim - 1)) != 0) return index + 1;
    return Kokkos::atomic_fetch_add(&ledger.counters->next_photon, schedule.claim);
  }
};

}  // namespace aktis
