// A photon's history, cut into the pieces that the transport kernel schedules: start the photon,
// begin a step, and finish that step once the BVH has been traversed. Each piece returns the queue
// in which the photon waits next.
#pragma once

#include "backends/transport/emitter.hpp"
#include "backends/transport/scoring/scorer_hooks.hpp"
#include "backends/transport/secondaries.hpp"
#include "backends/transport/step.hpp"
#include "geometry/navigation/navigator.hpp"

namespace aktis {

/// A photon in flight, with the ray segment of its current step.
struct alignas(16) PhotonSlot {
  Photon photon;
  RaySegment segment;
  std::uint32_t index = none;  ///< of the photon in its launch; none before the slot's first photon
};

/// What a slot waits for. Photons in one queue mostly take the same branches.
enum class Queue : std::uint32_t {
  robust,     ///< physics by the robust path: its segment ends at an edge, or among touching faces
  boundary,   ///< physics at the face that its segment hit
  bulk,       ///< physics at the end of a segment that hit no face; empty slots wait here too
  traversal,  ///< the search for the first face on its segment
  /// In a wide team: as `boundary`, for a hit on a bare primitive, and for one on an optical
  /// surface.
  primitive,
  surface,
  none,
};

/// The transport kernel is compiled for each of these. Each can do what those before it can, so a
/// run does not pay for code that it has no use for.
enum class KernelLevel { meshes, primitives, full_optics, scoring };

/// The primaries that a kernel can start. On a GPU, the code for a map's voxels costs other runs 2%
/// even though it never runs.
enum class PrimaryKinds { all, voxels, no_voxels };

/// The arguments of one launch of the transport kernel.
struct LaunchArguments {
  TransportParams params;
  PrimaryBatch primaries;
  std::uint32_t count = 0;  ///< of the primaries
  TransportOutput output;
  Secondaries secondaries;
};

/// The code for the patches of CSG solids costs other scenes up to a tenth of their speed on a GPU,
/// so `Patches` may leave it out.
template <KernelLevel Level, PrimaryKinds Kinds, class Scorers,
          bool Patches = Level != KernelLevel::meshes>
struct History : LaunchArguments {
  static constexpr bool patches = Patches;
  static constexpr bool primitives = Level >= KernelLevel::primitives;
  static constexpr bool full = Level >= KernelLevel::full_optics;
  using Features = std::conditional_t<full, FullOptics, BasicOptics>;
  static constexpr bool scoring = !ScorerHooks<Scorers>::empty;

  ScorerHooks<Scorers> scorers;

  /// Puts the launch's primary number `index` in the slot, and draws `u_path`, the uniform number
  /// for its first free path.
  AKTIS_FUNCTION Queue start_photon(PhotonSlot& slot, std::uint32_t index, float& u_path) const {
    AKTIS_EXPECT(index < count);
    const Ancestry ancestry{index, 0};
    const PhotonId id = id_of(ancestry);
    Photon& photon = slot.photon;
    slot.index = index;
    slot.segment.best = {};
    const Uniforms u = draw_uniforms(params.seed, id, 0, 0);
    u_path = u.open;
    if (!from_voxels() && primaries.photons != nullptr) {
      const Primary& primary = load(primaries.photons[index]);
      photon = {primary.position, primary.time,
                primary.light,    params.optics.find_bin(primary.wavelength),
                primary.medium,   primary.volume};
    } else {
      OpticsView optics = params.optics;
      optics.pieces = primaries.spectra;  // sources keep their spectra in a table of their own
      photon = emit(optics,
                    from_voxels() ? primaries.source_in_voxel(index, params.seed, id)
                                  : load(primaries.sources.of(id.photon)),
                    u);
    }
    if (is_weighted()) output.hits[index].weight = 1;
    if constexpr (scoring)
      scorers.start({ancestry, id, state_of(photon, Process::emitted, none), 1});
    return is_outside_world(photon) ? Queue::bulk : Queue::traversal;
  }

  /// As start_photon, for the next descendant of the primary whose history has just left the slot.
  /// Returns Queue::none if there is none.
  AKTIS_FUNCTION Queue start_secondary(PhotonSlot& slot, float& u_path, ThreadSums& sums) const {
    if (!full || secondaries.of_primary == nullptr) return Queue::none;
    const SecondarySource* source = secondaries.pop(slot.index);
    if (source == nullptr) return Queue::none;
    const Ancestry ancestry = ancestry_of(slot.index);
    const PhotonId id = id_of(ancestry);
    Photon photon = source->photon;
    emit_secondary(params, id, source->shifter, photon);
    slot.photon = photon;
    slot.segment.best = {};
    if (is_weighted()) output.hits[slot.index].weight = source->weight;
    sums.steps -= photon.steps;  // its parent has counted them
    u_path = draw_uniforms(params.seed, id, photon.steps, 0).open;
    if constexpr (scoring) {
      scorers.start({ancestry, id, state_of(photon, Process::reemitted, none), source->weight});
    }
    return Queue::traversal;
  }

  /// Draws the free path, which limits the ray segment. A segment that is shorter than the safety
  /// distance can hit no face, and skips traversal. So does one that can only hit its volume's
  /// boundary, and is likely to.
  AKTIS_FUNCTION Queue begin_step(PhotonSlot& slot, float u_path) const {
    const float length = free_path<Features>(params.optics, slot.photon, u_path);
    const Volume& volume = load(params.geometry.volumes[slot.photon.volume]);
    const SafetyDistances safety = safety_distances(volume, ray_of(slot.photon));
    if (primitives && safety.contents > length && volume.presumes_exit(length, safety.boundary)) {
      slot.segment = RaySegment::to_boundary(volume, length);
      return Queue::boundary;
    }
    const bool clear = safety.is_clear(length);
    slot.segment =
        RaySegment::before_search(clear ? HitCandidate{} : slot.segment.best, safety, length);
    return clear ? Queue::bulk : Queue::traversal;
  }

  /// For a photon that finish_step has sent to Queue::robust.
  AKTIS_FUNCTION BoundaryCrossing cross_robustly(PhotonSlot& slot) const {
    Photon& photon = slot.photon;
    slot.segment.best = {};
    return resolve_hit_robustly(params.geometry, slot.segment, photon.position,
                                photon.light.direction, photon.volume, photon.medium);
  }

  /// Finds what lies at the end of the segment, takes the step, and scores it. Draws `u_path` for
  /// the next step. `crossing` is what the robust path found, if the photon comes from there.
  /// Returns Queue::none if the photon has left the launch.
  AKTIS_FUNCTION Queue finish_step(PhotonSlot& slot, BoundaryCrossing crossing, bool robust,
                                   float& u_path, ThreadSums& sums) const {
    Photon& photon = slot.photon;
    if (!resolve_hit<primitives, patches>(params.geometry, slot.segment, ray_of(photon),
                                          photon.volume, photon.medium, crossing)) {
      return Queue::robust;
    }
    if (crossing.kind != BoundaryCrossing::Kind::boundary) slot.segment.best = {};

    const Ancestry ancestry = ancestry_of(slot.index);
    const PhotonId id = id_of(ancestry);
    const Uniforms u = draw_uniforms(params.seed, id, ++photon.steps, 0);
    u_path = u.open;
    StepEffects effects;
    if (is_weighted()) effects.weight = output.hits[slot.index].weight;
    [[maybe_unused]] const StepStart start{photon.position, photon.time,   photon.wavelength.nm,
                                           effects.weight,  photon.medium, photon.volume,
                                           robust};
    Process process = Process::escaped;
    if (!is_outside_world(photon)) {
      process = take_step<Features>(params, id, photon, crossing, slot.segment.length, u, effects);
    } else {
      photon.flags = flag(process);
    }
    const auto scored = [&] {
      return ScoredPhoton{ancestry, id, state_of(photon, process, crossing.solid), effects.weight};
    };
    if constexpr (scoring) scorers.step(start, scored());

    if (full && effects.secondaries > 1) {
      secondaries.push(ancestry.primary, photon, effects, *output.counters);
      sums.steps += photon.steps;
      return Queue::none;
    }
    if (is_weighted()) output.hits[slot.index].weight = effects.weight;
    if (!is_fate(process)) {
      const bool checks = photon.steps % LongHistoryLimit::interval == 0;
      return checks && output.is_abandoned(photon.steps, count) ? Queue::none : Queue::traversal;
    }
    const ScoredPhoton ended = scored();
    scorers.end(ended);
    output.store_fate(slot.index, ended,
                      output.layout.record(ended.state, crossing.surface, crossing.channel), sums);
    return Queue::none;
  }

  AKTIS_FUNCTION bool is_weighted() const { return full && params.optics.weighted; }

  AKTIS_FUNCTION bool from_voxels() const {
    return Kinds == PrimaryKinds::all ? primaries.from_voxels() : Kinds == PrimaryKinds::voxels;
  }

  /// A photon that starts outside the world escapes in a first step of no length.
  AKTIS_FUNCTION static bool is_outside_world(const Photon& photon) {
    return photon.volume == none;
  }

  AKTIS_FUNCTION Ancestry ancestry_of(std::uint32_t index) const {
    return full ? secondaries.ancestry_of(index) : Ancestry{index, 0};
  }

  AKTIS_FUNCTION PhotonId id_of(const Ancestry& ancestry) const {
    PhotonId id = from_voxels() ? primaries.voxels.id(ancestry.primary)
                                : primaries.id_without_voxels(ancestry.primary);
    id.secondary = ancestry.secondary;
    return id;
  }
};

}  // namespace aktis
