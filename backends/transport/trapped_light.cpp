#include "backends/transport/trapped_light.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace aktis {
namespace {

constexpr std::uint32_t screening_steps = 16 * LongHistoryLimit::interval;
constexpr std::uint32_t steps_once_trapped = 100;
constexpr std::uint64_t first_confirming_launch = 256, launch_growth = 16;
constexpr std::uint64_t last_launch = 1U << 20U;

/// A run stops at this many long histories, plus twice the accepted share of its photons so far. A
/// CPU follows that many to the limit in seconds, and chance does not give so many to a run whose
/// true share is accepted.
constexpr double allowed_histories = 10;
double max_share(double accepted) { return 2 * accepted; }

/// Long histories are no trap until they take this many times the steps of all others. The rays
/// that wind round a fibre have any length, and a few reach any limit.
constexpr double max_slowdown = 4;

constexpr const char* remedy =
    "Give the medium that holds it an absorption_length, or set /run/max_steps to a low limit such "
    "as 1000, at which it may be cut off.";

}  // namespace

TrappedLight::TrappedLight(std::uint32_t max_steps, Totals so_far)
    : LostLightError(fmt::format(
          "light is trapped: photons are still going after {} steps, so the run was stopped. {}",
          max_steps, remedy)),
      totals(std::move(so_far)) {}

TrapDetector::TrapDetector(const RunSettings& settings)
    : phase_(settings.lowers_step_limit() ? Phase::off : Phase::screening),
      max_steps_(settings.max_steps),
      accepted_(settings.max_lost_fraction) {}

LongHistoryLimit TrapDetector::long_histories() const {
  if (phase_ == Phase::screening) {
    return {screening_steps, allowed_histories,
            static_cast<float>(max_share(RunSettings::default_lost_fraction))};
  }
  if (phase_ != Phase::confirming) return {};
  const double share = std::max(max_share(accepted_), affordable_share());
  return {max_steps_ - max_steps_ % LongHistoryLimit::interval,
          static_cast<float>(allowed_histories + share * static_cast<double>(photons_) -
                             static_cast<double>(stopped_)),
          static_cast<float>(share)};
}

std::uint32_t TrapDetector::max_steps() const {
  return found_trap() ? steps_once_trapped : max_steps_;
}

void TrapDetector::after_launch(const Totals& totals) {
  photons_ += totals.photons + totals.secondaries;
  stopped_ += totals.fates[static_cast<int>(Process::step_limit)];
  steps_ += totals.steps;
  max_photons_ = std::min(launch_growth * max_photons_, limits::batch);
  // Launches may be too small for any one of them to pass the kernel's count.
  if (phase_ == Phase::screening && stopped_many()) start_confirming();
}

void TrapDetector::after_abandoned_launch() {
  if (phase_ == Phase::screening) return start_confirming();
  phase_ = Phase::trapped;
  max_photons_ = last_launch;
}

std::optional<Diagnostic> TrapDetector::take_warning() {
  if (phase_ != Phase::confirming || accepted_ <= RunSettings::default_lost_fraction ||
      !stopped_many() || std::exchange(warned_, true)) {
    return {};
  }
  return Diagnostic{"trapped-light", "",
                    fmt::format("light is trapped, and the run is slow because it follows each "
                                "such photon for {} steps. {}",
                                max_steps_, remedy)};
}

double TrapDetector::affordable_share() const {
  if (photons_ == 0) return 0;
  const double others = static_cast<double>(steps_) / max_steps_ - static_cast<double>(stopped_);
  return max_slowdown * others / static_cast<double>(photons_);
}

bool TrapDetector::stopped_many() const {
  const double share = std::max(max_share(RunSettings::default_lost_fraction), affordable_share());
  return static_cast<double>(stopped_) > allowed_histories + share * static_cast<double>(photons_);
}

void TrapDetector::start_confirming() {
  phase_ = Phase::confirming;
  max_photons_ = first_confirming_launch;
}

}  // namespace aktis
