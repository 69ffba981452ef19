// Engines that only tests build: one with a scorer of their own, and one that runs a GPU's way of
// scheduling on a CPU.
#pragma once

#include "backends/transport/scoring/scorer.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis::test {

/// Adds up the photons' starts, steps and ends, and their path length in each material.
class PathLengthScorer final : public Scorer {
 public:
  static constexpr std::uint32_t starts = 0, steps = 1, ends = 2, first_material = 3;
  static constexpr double ticks_per_mm = 1e6;

  struct Hooks {
    std::uint64_t* sums;

    AKTIS_FUNCTION void start(const ScoredPhoton& /*photon*/) const { atomic_add(sums[starts], 1); }

    AKTIS_FUNCTION void step(const StepStart& start, const ScoredPhoton& photon) const {
      const double length = norm(photon.state.position - start.position);
      atomic_add(sums[steps], 1);
      atomic_add(sums[first_material + start.material],
                 static_cast<std::uint64_t>(length * ticks_per_mm));
    }

    AKTIS_FUNCTION void end(const ScoredPhoton& /*photon*/) const { atomic_add(sums[ends], 1); }
  };

  PathLengthScorer(const std::string& backend, std::size_t materials)
      : sums(first_material + materials), batch_sums_(backend, "path lengths") {}

  Hooks begin_batch(std::uint32_t /*photons*/) { return {batch_sums_.zeros(sums.size())}; }

  void end_batch(Batch& /*batch*/) override {
    const Column<std::uint64_t> batch = batch_sums_.download(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += batch[i];
  }

  std::vector<std::uint64_t> sums;

 private:
  DeviceArray<std::uint64_t> batch_sums_;
};

/// The backend's own teams, with PathLengthScorer in the list of scorers.
Simulation::EngineFactory path_length_engine(const std::string& backend);

/// For Serial: a team of three one-thread warps, which share a pool of eight photons.
Simulation::EngineFactory pooled_engine();

}  // namespace aktis::test
