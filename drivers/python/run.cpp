#include <algorithm>

#include "drivers/python/run_rows.hpp"
#include "drivers/python/work.hpp"

namespace aktis::python {
namespace {

void keep_listed(const std::vector<std::string>& save, library::RunRequest& request) {
  const auto has = [&](const char* word) { return std::count(save.begin(), save.end(), word) > 0; };
  request.keep = {has("hits"), has("photons") || has("tracks"), has("tracks")};
  request.keep_readout = {has("photoelectrons"), has("signals")};
}

}  // namespace

Results run(const Call& call, const Changes& changes,
            const std::optional<std::vector<std::string>>& save,
            const std::optional<std::filesystem::path>& output) {
  library::RunRequest request;
  request.changes = changes.assignments;
  request.in_memory = changes.in_memory;
  request.output = output;
  if (!output && save) {
    keep_listed(*save, request);
  } else if (!output) {
    request.keep = call.detector.config().keep;
    request.keep_readout = call.detector.config().keep_readout;
  }
  RunRows rows(request.keep, request.keep_readout);
  request.receive = [&](const Batch& batch) { rows.add(batch); };
  request.receive_readout = [&](const Digitized& digitized) { rows.add(digitized); };
  request.progress = [&](double /*done*/) {
    call.poll();
    return true;
  };
  library::RunReport report = call.detector.run(request);
  const Warnings& warnings = report.summary.warnings;
  call.warnings.insert(call.warnings.end(), warnings.begin(), warnings.end());
  Results results{rows.take(), std::move(report.json), std::move(report.text)};
  std::vector<std::uint64_t>& counts = report.summary.totals.detected_by_channel;
  counts.resize(call.detector.scene().channels().size());
  results.arrays["channels/hits"] = shared(std::move(counts)).whole();
  return results;
}

}  // namespace aktis::python
