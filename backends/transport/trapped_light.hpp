// Finds light that is trapped for ever, before a run has spent a million steps on each photon.
//
// The kernel counts a launch's long histories, and abandons the launch if there are too many. At
// first a history is long well before the step limit, since a full GPU takes minutes to bring any
// photon to the limit. If that count is too high, the run goes on in launches that start small, and
// counts the photons that reach the limit. If those are too many as well, the run stops.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/transport/long_history_limit.hpp"
#include "core/base/error.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"

namespace aktis {

/// Ends a run whose light is trapped.
class TrappedLight : public LostLightError {
 public:
  TrappedLight(std::uint32_t max_steps, Totals so_far);

  /// The totals of the photons that were followed. The last batch of them had a low step limit.
  Totals totals;
};

class TrapDetector {
 public:
  /// The detector stays off for a config that has lowered the step limit.
  explicit TrapDetector(const RunSettings& settings);

  // For the next launch:
  LongHistoryLimit long_histories() const;
  std::uint32_t max_steps() const;
  std::uint64_t max_photons() const { return max_photons_; }

  void after_launch(const Totals& totals);
  void after_abandoned_launch();

  /// The run ends after one more launch, whose photons show the user where the light goes.
  bool found_trap() const { return phase_ == Phase::trapped; }
  /// Gives, once, a warning that the run will be slow because the config accepts its trapped light.
  std::optional<Diagnostic> take_warning();

 private:
  enum class Phase { off, screening, confirming, trapped };

  /// The share of photons that can reach the step limit without slowing the run down much.
  double affordable_share() const;
  bool stopped_many() const;
  void start_confirming();

  Phase phase_;
  std::uint32_t max_steps_;
  double accepted_;
  std::uint64_t max_photons_ = limits::batch;
  std::uint64_t photons_ = 0, stopped_ = 0, steps_ = 0;
  bool warned_ = false;
};

}  // namespace aktis
