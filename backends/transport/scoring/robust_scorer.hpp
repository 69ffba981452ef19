// Counts the steps that take the robust path, by the placed solid at whose face they end.
#pragma once

#include "backends/transport/scoring/scorer.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

class RobustScorer final : public Scorer {
 public:
  struct Hooks {
    std::uint64_t* counts;
    bool hierarchy;

    AKTIS_FUNCTION void start(const ScoredPhoton& /*photon*/) const {}

    /// In an explicit hierarchy, a photon's `solid` is the one that it enters. On the way out of a
    /// daughter that is the mother, which has the lower number, although the face is the
    /// daughter's.
    AKTIS_FUNCTION void step(const StepStart& start, const ScoredPhoton& photon) const {
      if (!start.robust) return;
      const std::uint32_t solid = photon.state.solid;
      const bool own = solid == none || (hierarchy && solid + 1 < start.volume);
      atomic_add(counts[own ? start.volume : solid + 1], 1);
    }

    AKTIS_FUNCTION void end(const ScoredPhoton& /*photon*/) const {}
  };

  RobustScorer(const std::string& backend, const Scene& scene)
      : by_volume_(scene.statistics().placed_solids + 1),
        hierarchy_(scene.detector().tree.has_value()),
        batch_(backend, "robust steps") {}

  Hooks begin_batch(std::uint32_t /*photons*/) {
    return {batch_.zeros(by_volume_.size()), hierarchy_};
  }

  void end_batch(Batch& /*batch*/) override {
    const Column<std::uint64_t> counts = batch_.download(by_volume_.size());
    for (std::size_t i = 0; i < counts.size; ++i) by_volume_[i] += counts[i];
  }

  /// Placed solid i has the entry i + 1, and the world the first. A step in which the robust path
  /// finds no face after all counts for the volume that it lies in.
  const std::vector<std::uint64_t>& by_volume() const { return by_volume_; }

 private:
  std::vector<std::uint64_t> by_volume_;
  bool hierarchy_;
  DeviceArray<std::uint64_t> batch_;
};

}  // namespace aktis
