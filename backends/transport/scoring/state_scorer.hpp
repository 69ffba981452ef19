// Keeps the initial and the final state of each primary photon.
#pragma once

#include "backends/transport/scoring/scorer.hpp"

namespace aktis {

class StateScorer final : public Scorer {
 public:
  struct Hooks {
    PhotonState *initial, *final;

    AKTIS_FUNCTION void start(const ScoredPhoton& photon) const {
      if (photon.state.process == Process::emitted) initial[photon.ancestry.primary] = photon.state;
    }

    AKTIS_FUNCTION void step(const StepStart& /*start*/, const ScoredPhoton& /*photon*/) const {}

    AKTIS_FUNCTION void end(const ScoredPhoton& photon) const {
      if (photon.ancestry.secondary == 0) final[photon.ancestry.primary] = photon.state;
    }
  };

  explicit StateScorer(const std::string& backend)
      : initial_(backend, "initial states"), final_(backend, "final states") {}

  Hooks begin_batch(std::uint32_t photons) {
    return {initial_.reserve(photons), final_.reserve(photons)};
  }

  void end_batch(Batch& batch) override {
    batch.initial = initial_.download(batch.count);
    batch.final = final_.download(batch.count);
  }

 private:
  DeviceArray<PhotonState> initial_, final_;
};

}  // namespace aktis
