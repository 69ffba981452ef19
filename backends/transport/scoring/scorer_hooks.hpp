// Calls the hooks of those scorers of a list that are attached to a run.
#pragma once

#include <stdexcept>

#include "backends/transport/scoring/scorer.hpp"

namespace aktis {

template <class List>
struct ScorerHooks;

template <>
struct ScorerHooks<ScorerList<>> {
  static constexpr bool empty = true;

  void begin_batch(Scorer& /*scorer*/, std::uint32_t /*photons*/) {
    throw std::logic_error("a scorer is missing from the list in scorers.hpp");
  }

  AKTIS_FUNCTION void start(const ScoredPhoton& /*photon*/) const {}
  AKTIS_FUNCTION void step(const StepStart& /*start*/, const ScoredPhoton& /*photon*/) const {}
  AKTIS_FUNCTION void end(const ScoredPhoton& /*photon*/) const {}
};

template <class First, class... Others>
struct ScorerHooks<ScorerList<First, Others...>> {
  static constexpr bool empty = false;

  typename First::Hooks first{};
  bool attached = false;
  ScorerHooks<ScorerList<Others...>> others;

  /// Begins a batch of `scorer`, and takes its hooks.
  void begin_batch(Scorer& scorer, std::uint32_t photons) {
    auto* const own = dynamic_cast<First*>(&scorer);
    if (own == nullptr) return others.begin_batch(scorer, photons);
    if (attached) throw std::logic_error("two scorers of one type are attached");
    first = own->begin_batch(photons);
    attached = true;
  }

  AKTIS_FUNCTION void start(const ScoredPhoton& photon) const {
    if (attached) first.start(photon);
    others.start(photon);
  }

  AKTIS_FUNCTION void step(const StepStart& start, const ScoredPhoton& photon) const {
    if (attached) first.step(start, photon);
    others.step(start, photon);
  }

  AKTIS_FUNCTION void end(const ScoredPhoton& photon) const {
    if (attached) first.end(photon);
    others.end(photon);
  }
};

}  // namespace aktis
