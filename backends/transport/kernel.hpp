// The transport kernel. Groups of threads take photons until the batch is used up, and pass each
// back and forth between the search for the end of its flight and the physics there.
#pragma once

#include "backends/transport/photon_pool.hpp"
#include "backends/transport/secondary_bank.hpp"
#include "backends/transport/step.hpp"

namespace aktis {

/// The kernel is compiled for each of these. Each can do what those before it can, so a scene does
/// not pay for code that it has no use for.
enum class Kernel { meshes, primitives, full_optics, recording };

/// The births that a kernel takes. On a GPU, code for others would cost it 2% even if it never ran.
enum class Takes { any, bursts, no_bursts };

/// One launch.
struct Work {
  TransportParams model;
  PrimaryBatch births;
  Generation generation;
  std::uint32_t count = 0;
  TransportOutput ledger;
  SecondarySource* litters = nullptr;  ///< a slot for each photon, if there may be secondaries
};

template <class Settings, Kernel Level, Takes Born>
struct Transport : Work {
  static constexpr bool primitives = Level >= Kernel::primitives;
  static constexpr bool full = Level >= Kernel::full_optics;
  static constexpr bool recording = Level >= Kernel::recording;

  using Team = typename Kokkos::TeamPolicy<typename Settings::Space>::member_type;
  using TeamPool = Pool<Settings>;
  static constexpr std::size_t scratch_bytes = pool_bytes<Settings>;
  static_assert(scratch_bytes <= Settings::scratch, "the pool outgrows a team's memory");

  /// A thread's search. Its stack is kept apart, so that this can stay in registers.
  struct Searcher {
    HitSearch<primitives> search;
    std::uint32_t slot = none;
  };

  /// What a thread holds during physics.
  struct Hand {
    Dealt dealt;
    ThreadTally tally{};
  };

  /// The whole team turns to physics at once. A GPU's instruction cache cannot hold that code
  /// beside the search, and this way it is fetched once for all.
  AKTIS_FUNCTION void operator()(const Team& team) const {
    auto& pool =
        aligned<TeamPool>(team.team_shmem().get_shmem_aligned(sizeof(TeamPool), alignof(TeamPool)));
    const auto barrier = [&] {
      if (Settings::lanes * Settings::groups > 1) team.team_barrier();
    };
    pool.open(team.team_rank(), team.team_size());
    Searcher own;
    Hand hand;
    TraversalStack stack;
    for (;;) {
      if (team.team_rank() == 0) pool.stock_up(&ledger.counters->next_photon);
      barrier();
      if (pool.retired() == TeamPool::size) break;
      const typename TeamPool::Round round = pool.deal(team.team_rank() / Settings::lanes);
      barrier();
      if (team.team_rank() == 0) pool.begin(round);
      hand.dealt = round.own;
      PausedHitSearch paused = own.search.pause(static_cast<std::int16_t>(own.slot));
      spill_during(paused, [&] {
        if (warp::count(hand.dealt.slot != none) > 0) physics(pool, hand);
      });
      own = {HitSearch<primitives>(paused), static_cast<std::uint32_t>(paused.tag)};
      barrier();
      search_flights(pool, own, stack);
    }
    ledger.tallies[team.league_rank() * team.team_size() + team.team_rank()] = hand.tally;
  }

  /// Each thread searches one flight after another, until the team runs short of them. Threads in
  /// lockstep gain from doing the same thing, so a move that few of them need waits until it has a
  /// quorum, or little else can be done. The order of moves changes no photon's history.
  AKTIS_FUNCTION void search_flights(TeamPool& pool, Searcher& own, TraversalStack& stack) const {
    const GeometryView& geometry = model.geometry;
    Traversal& traversal = own.search.traversal;
    for (bool busy = false;; busy = warp::count(traversal.at_node()) >= Settings::busy) {
      const auto is_due = [&](bool waits) {
        return warp::count(waits) >= (busy ? Settings::quorum : 1);
      };
      if (is_due(traversal.at_leaf()) && traversal.at_leaf()) {
        Slot& slot = pool.slots[own.slot];
        const BvhLink top = traversal.peek(stack);
        own.search.test_leaf(geometry, ray_of(slot.photon), slot.segment);
        traversal.pop(top);
      }
      own.search.skip_distant_boundary();
      if (is_due(traversal.done()) && !exchange(pool, own, stack)) return;
      if (is_due(traversal.at_frame()) && traversal.at_frame()) {
        own.search.change_frame(geometry, ray_of(pool.slots[own.slot].photon), stack);
      }
      AKTIS_NO_UNROLL
      for (int round = 0; round < Settings::node_rounds; ++round) {
        if (traversal.at_node()) traversal.visit_node(geometry, stack);
      }
    }
  }

  /// Idle threads hand in their slots and take new ones. False if it is time for physics.
  AKTIS_FUNCTION bool exchange(TeamPool& pool, Searcher& own, TraversalStack& stack) const {
    const bool idle = own.search.traversal.done();
    const bool landed = idle && own.slot != none;
    Wait wait = Wait::nothing;
    if (landed) wait = pool.slots[own.slot].segment.best.instance != none ? Wait::face : Wait::open;
    const std::uint32_t taken = pool.swap(wait, own.slot, idle);
    if (idle) own.slot = taken;
    if (taken != none) {
      Slot& slot = pool.slots[taken];
      own.search.begin(model.geometry.volumes[slot.photon.volume], ray_of(slot.photon),
                       slot.segment, stack);
    }
    return warp::count(own.slot == none) < (pool.is_draining() ? Settings::lanes : 1);
  }

  /// Each thread ends one flight and begins the next, of a new photon if this one has met its fate.
  AKTIS_FUNCTION void physics(TeamPool& pool, Hand& hand) const {
    BoundaryCrossing crossing;
    if (hand.dealt.careful) {
      Slot& slot = pool.slots[hand.dealt.slot];
      Photon& photon = slot.photon;
      spill_during(hand, [&] {
        crossing = resolve_hit_robustly(model.geometry, slot.segment, photon.position,
                                        photon.light.direction, photon.volume, photon.medium);
        slot.segment.best = {};
      });
    }
    const std::uint32_t taken = hand.dealt.slot;
    Slot& slot = pool.slots[taken != none ? taken : 0];
    Wait wait = Wait::nothing;
    float u_path = 0;
    if (taken != none && slot.index != none) wait = step(slot, crossing, u_path, hand.tally);

    const bool vacant = taken != none && wait == Wait::nothing;
    const std::uint32_t fresh = pool.take_photon(vacant);
    if (vacant && fresh < count) wait = start(slot, fresh, u_path, hand.tally);

    if (wait == Wait::search) wait = plan(slot, u_path);
    pool.file(wait, taken, vacant && fresh >= count);
  }

  /// Begins a flight. One that stays in clear space needs no search.
  AKTIS_FUNCTION Wait plan(Slot& slot, float u_path) const {
    const float length = free_path<full>(model.optics, slot.photon, u_path);
    const SafetyDistances safety =
        safety_distances(load(model.geometry.volumes[slot.photon.volume]), ray_of(slot.photon));
    const bool clear = safety.is_clear(length);
    slot.segment =
        RaySegment::before_search(clear ? HitCandidate{} : slot.segment.best, safety, length);
    return clear ? Wait::open : Wait::search;
  }

  AKTIS_FUNCTION Ancestry kin_of(std::uint32_t index) const {
    return full && generation.kin != nullptr ? generation.kin[index] : Ancestry{index, 0};
  }

  AKTIS_FUNCTION bool from_voxels() const {
    return Born == Takes::any ? births.from_voxels() : Born == Takes::bursts;
  }

  AKTIS_FUNCTION PhotonId id_of(const Ancestry& kin) const {
    PhotonId id =
        from_voxels() ? births.bursts.id(kin.primary) : births.id_without_voxels(kin.primary);
    id.secondary = kin.secondary;
    return id;
  }

  AKTIS_FUNCTION void record(const Ancestry& kin, const PhotonState& state) const {
    if (recording && kin.secondary == 0) ledger.record(kin.primary, state);
  }

  /// A photon that was born outside the world escapes in a first step of no length.
  AKTIS_FUNCTION static bool is_outside(const Photon& photon) { return photon.volume == none; }

  /// Puts a new photon in the slot, and draws the uniform number for its first free path.
  AKTIS_FUNCTION Wait start(Slot& slot, std::uint32_t index, float& u_path,
                            ThreadTally& tally) const {
    const Ancestry kin = kin_of(index);
    const PhotonId id = id_of(kin);
    Photon& photon = slot.photon;
    slot.index = index;
    slot.segment.best = {};
    if (full && generation.parent != nullptr) {
      const SecondarySource& litter = generation.parents[generation.parent[index]];
      photon = litter.photon;
      emit_offspring(model, id, litter.shifter, photon);
      ledger.hits[index].weight = litter.weight;
      tally.steps -= photon.steps;  // its parent has counted them
      u_path = draw_uniforms(model.seed, id, photon.steps, 0).open;
      record(kin, state_of(photon, Process::reemitted, none));
      return Wait::search;
    }

    const Uniforms u = draw_uniforms(model.seed, id, 0, 0);
    u_path = u.open;
    if (!from_voxels() && births.photons != nullptr) {
      const Primary birth = load(births.photons[index]);
      photon = {birth.position, birth.time,  birth.light, model.optics.find_bin(birth.wavelength),
                birth.medium,   birth.volume};
    } else {
      OpticsView optics = model.optics;
      optics.pieces = births.spectra;
      photon = emit(optics,
                    from_voxels() ? births.source_in_voxel(index, model.seed, id)
                                  : load(births.sources.of(id.photon)),
                    u);
    }
    if (full && model.optics.weighted) ledger.hits[index].weight = 1;
    record(kin, state_of(photon, Process::emitted, none));
    return is_outside(photon) ? Wait::open : Wait::search;
  }

  /// Returns what the photon needs next: nothing, once it has met its fate. `crossing` is that of a
  /// careful landing, or else open.
  AKTIS_FUNCTION Wait step(Slot& slot, BoundaryCrossing crossing, float& u_path,
                           ThreadTally& tally) const {
    Photon& photon = slot.photon;
    if (!resolve_hit<primitives>(model.geometry, slot.segment, ray_of(photon), photon.volume,
                                 photon.medium, crossing)) {
      return Wait::careful_landing;
    }
    if (crossing.kind != BoundaryCrossing::Kind::boundary) slot.segment.best = {};

    const Ancestry kin = kin_of(slot.index);
    const PhotonId id = id_of(kin);
    const Uniforms u = draw_uniforms(model.seed, id, ++photon.steps, 0);
    u_path = u.open;
    StepEffects effects;
    if (full && model.optics.weighted) effects.weight = ledger.hits[slot.index].weight;
    Process process = Process::escaped;
    if (!is_outside(photon)) {
      process = take_step<full>(model, id, photon, crossing, slot.segment.length, u, effects);
    } else {
      photon.flags = flag(process);
    }
    if (recording) record(kin, state_of(photon, process, crossing.solid));
    if (full && effects.secondaries > 1) {
      litters[slot.index] = {photon, effects.weight, effects.secondaries, effects.shifter, kin};
      ledger.endings[slot.index] = {static_cast<std::uint32_t>(Process::emitted), 0};
      tally.steps += photon.steps;
      return Wait::nothing;
    }
    if (full && model.optics.weighted) ledger.hits[slot.index].weight = effects.weight;
    if (!is_fate(process)) {
      const bool looks = photon.steps % LongHistoryLimit::interval == 0;
      return looks && ledger.is_abandoned(photon.steps, count) ? Wait::nothing : Wait::search;
    }
    const PhotonState state = state_of(photon, process, crossing.solid);
    ledger.close(slot.index, kin.primary, id, state, effects.weight,
                 ledger.layout.ending(state, crossing.surface, crossing.channel), tally);
    return Wait::nothing;
  }
};

}  // namespace aktis
