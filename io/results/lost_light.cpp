#include "io/results/lost_light.hpp"

#include "core/base/format.hpp"

namespace aktis {
namespace {

std::uint64_t count_of(Process fate, const Totals& totals) {
  return totals.fates[static_cast<int>(fate)];
}

std::string out_of_all(std::uint64_t count, const Totals& totals) {
  return grouped(count) + " of " + counted(totals.photons + totals.secondaries, "photon");
}

const std::string lost_remedy =
    "`aktis check` looks for the usual causes: solids that overlap, a gap between open meshes, and "
    "an \"inside\" or \"outside\" that is not the medium on that side.";
const std::string step_limit_remedy =
    "Raise /run/max_steps or, if the light is trapped, give its medium an absorption_length.";

}  // namespace

std::string lost_light_failure(const Totals& totals, const RunSettings& settings) {
  const std::uint64_t lost = count_of(Process::lost, totals);
  const std::uint64_t stopped =
      settings.lowers_step_limit() ? 0 : count_of(Process::step_limit, totals);
  if (lost + stopped == 0) return "";
  const double share = static_cast<double>(lost + stopped) /
                       static_cast<double>(totals.photons + totals.secondaries);
  if (share <= settings.max_lost_fraction) return "";
  const std::string limit = "reached the limit of " + counted(settings.max_steps, "step");
  const std::string fate = stopped == 0 ? "got lost" : lost == 0 ? limit : "got lost or " + limit;
  return out_of_all(lost + stopped, totals) + " " + fate + ", so the results lack light. " +
         (lost > stopped ? lost_remedy : step_limit_remedy) + " To accept a share of " +
         format_number(share, 3) + ", raise /run/max_lost_fraction.";
}

Warnings lost_light_warnings(const Totals& totals, std::uint32_t max_steps,
                             const ReplayCommands& replays) {
  Warnings warnings;
  const auto add = [&](Process fate, const std::string& words, const std::string& replay) {
    const std::uint64_t count = count_of(fate, totals);
    if (count == 0) return;
    std::string& warning = warnings.emplace_back(out_of_all(count, totals) + " " + words);
    if (replay.empty()) return;
    warning += std::string(" To see the first one's steps") +
               (totals.secondaries > 0 ? ", or those of its primary" : "") + ":\n  " + replay;
  };
  add(Process::lost, "got lost. " + lost_remedy, replays.lost);
  add(Process::step_limit,
      "reached the limit of " + counted(max_steps, "step") + ". " + step_limit_remedy,
      replays.step_limit);
  return warnings;
}

}  // namespace aktis
