// A scorer sees the start, each step and the end of every photon, and adds up what it likes. A run
// without scorers uses kernels that hold none of their code.
//
// To add one, derive a class from Scorer in a header of its own, and list it in scorers.hpp:
//
//   class MyScorer final : public Scorer {
//    public:
//     struct Hooks {  // copied to the device, and called by many threads at once
//       AKTIS_FUNCTION void start(const ScoredPhoton& photon) const;
//       AKTIS_FUNCTION void step(const StepStart& start, const ScoredPhoton& photon) const;
//       AKTIS_FUNCTION void end(const ScoredPhoton& photon) const;
//     };
//     Hooks begin_batch(std::uint32_t photons);
//     void end_batch(Batch& batch) override;
//   };
//
// Simulation::attach then has it called. A batch that is abandoned or split gets no end_batch and
// is begun again, so keep a batch's sums in a DeviceArray, and add them to the run's in end_batch.
// Sum integers with `atomic_add`: sums of floats would depend on the order of the threads.
#pragma once

#include <cstdint>

#ifdef AKTIS_KERNELS
#include <Kokkos_Core.hpp>
#endif

#include "backends/device/memory/device_array.hpp"
#include "core/model/results.hpp"

namespace aktis {

/// The primary photon of its batch that a photon descends from, and its number among that primary's
/// descendants. The primary itself has the number 0, and hands it on to its first secondary.
struct Ancestry {
  std::uint32_t primary, secondary;
};

/// A photon just after it was emitted, or just after a step.
///
/// If a wavelength shifter gives several photons for one, the step that absorbs the parent has the
/// process `reemitted`. The parent then has no `end`, and each secondary has a `start`.
struct ScoredPhoton {
  Ancestry ancestry;
  PhotonId id;
  PhotonState state;
  float weight;
};

/// A photon as it was before a step. It flew straight from here to the step's end.
struct StepStart {
  Vec3d position;
  double time;
  float wavelength, weight;
  std::uint32_t material, volume;
  bool robust;  ///< the robust path has found the step's end
};

class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Called on the host once the batch and all its secondaries are done, before the batch is
  /// handed on. The scorer may fill in columns of it.
  virtual void end_batch(Batch& batch) = 0;
};

template <class... Scorers>
struct ScorerList {};

AKTIS_FUNCTION void atomic_add(std::uint64_t& sum, std::uint64_t amount) {
#ifdef AKTIS_KERNELS
  Kokkos::atomic_fetch_add(&sum, amount);
#else
  __atomic_fetch_add(&sum, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace aktis
