#include "drivers/app/job.hpp"

#include <algorithm>
#include <utility>

#include "backends/transport/scoring/integer_sums.hpp"

namespace aktis::app {
namespace {

/// Adds the names that `names` lacks. Both are lists of the form "cuda + serial".
void add_names(std::string& names, const std::string& more) {
  const std::string mark = " + ";
  for (std::size_t start = 0; start < more.size();) {
    const std::size_t end = std::min(more.find(mark, start), more.size());
    const std::string name = more.substr(start, end - start);
    if ((mark + names).append(mark).find((mark + name).append(mark)) == std::string::npos) {
      names.append(names.empty() ? "" : mark).append(name);
    }
    start = end + mark.size();
  }
}

}  // namespace

void JobTimer::charge_to(Summary& summary) {
  summary.startup_seconds = std::exchange(startup_seconds, 0);
  summary.setup_seconds = std::exchange(setup_seconds, 0);
  summary.total_seconds = std::exchange(watch, {}).seconds();
}

Summary initial_summary(const LoadedDetector& detector, const RunSettings& settings,
                        const Warnings& warnings) {
  Summary summary;
  summary.backend = detector.runtime().backend();
  summary.device = detector.runtime().device().name;
  summary.events = settings.events;
  summary.weighted = settings.weighted;
  summary.geometry = detector.scene().statistics();
  summary.warnings = warnings;
  summary.settings = settings;
  return summary;
}

void add_summary(Summary& sum, const Summary& more) {
  add_names(sum.backend, more.backend);
  add_names(sum.device, more.device);
  add_totals(sum.totals, more.totals);
  if (sum.trapped.empty()) sum.trapped = more.trapped;
  if (sum.readout) sum.readout->add(more.readout.value_or(ReadoutTotals{}));
  for (const auto seconds : {&Summary::startup_seconds, &Summary::setup_seconds,
                             &Summary::merge_seconds, &Summary::total_seconds}) {
    sum.*seconds += more.*seconds;
  }
}

std::string review_fates(const Totals& totals, const RunSettings& settings, Warnings& warnings) {
  const Warnings more = lost_light_warnings(totals, settings.max_steps);
  warnings.insert(warnings.end(), more.begin(), more.end());
  return lost_light_failure(totals, settings);
}

}  // namespace aktis::app
