// Finds light that is trapped for ever, before a run has spent a million steps on each photon.
//
// The kernel counts a launch's long histories, and abandons the launch if there are too many. At
// first a history is long well before the step limit, since a full GPU takes minutes to bring any
// photon to the limit. If that count is too high, the run goes on in launches that start small, and
// counts the photons that reach the limit. If those are too many as well, the run stops.
#pragma once

#include <cstdint>
#include <string>

#include "core/base/error.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"

namespace aktis {

/// When the transport kernel abandons a launch: once more photons have taken `steps` steps than
/// `count`, plus `share` of those that have started.
struct LongHistoryLimit {
  /// A photon looks at the counts after every so many steps.
  static constexpr std::uint32_t interval = 1024;

  std::uint32_t steps = 0;  ///< a multiple of `interval`; 0 for never
  float count = 0, share = 0;
};

/// Ends a run whose light is trapped.
class TrappedLight : public LostLightError {
 public:
  TrappedLight(std::uint32_t max_steps, Totals so_far);

  /// Of the photons that were followed. The last batch of them had a low step limit.
  Totals totals;
};

class TrapDetector {
 public:
  /// It does nothing for a config that has lowered the step limit.
  explicit TrapDetector(const RunSettings& settings);

  // For the next launch:
  LongHistoryLimit long_histories() const;
  std::uint32_t max_steps() const;
  std::uint64_t most_photons() const { return most_photons_; }

  void after_launch(const Totals& totals);
  void after_abandoned_launch();

  /// The run ends after one more launch, whose photons show the user where the light goes.
  bool found_trap() const { return stage_ == Stage::trapped; }
  /// Once, a warning that the run will be slow because the config accepts its trapped light.
  std::string take_warning();

 private:
  enum class Stage { off, screening, confirming, trapped };

  /// Of photons at the step limit, which would not slow the run down much.
  double affordable_share() const;
  bool stopped_many() const;
  void start_confirming();

  Stage stage_;
  std::uint32_t max_steps_;
  double accepted_;
  std::uint64_t most_photons_ = limits::batch;
  std::uint64_t photons_ = 0, stopped_ = 0, steps_ = 0;
  bool warned_ = false;
};

}  // namespace aktis
