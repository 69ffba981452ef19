#include "io/results/lost_light.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"

namespace aktis {
namespace {

std::string out_of_all(std::uint64_t count, const Totals& totals) {
  return grouped(count) + " of " + counted(totals.photons + totals.secondaries, "photon");
}

constexpr const char* lost_remedy =
    "The usual causes are solids that overlap, a gap between open meshes, and an "
    "\"inside\" or \"outside\" that is not the medium on that side.";
constexpr const char* step_limit_remedy =
    "Raise /run/max_steps or, if the light is trapped, give its medium an absorption_length.";

}  // namespace

std::string lost_light_failure(const Totals& totals, const RunSettings& settings) {
  const std::uint64_t lost = totals.fates[static_cast<int>(Process::lost)];
  const std::uint64_t stopped =
      settings.lowers_step_limit() ? 0 : totals.fates[static_cast<int>(Process::step_limit)];
  if (lost + stopped == 0) return "";
  const double share = static_cast<double>(lost + stopped) /
                       static_cast<double>(totals.photons + totals.secondaries);
  if (share <= settings.max_lost_fraction) return "";
  const std::string limit = "reached the limit of " + counted(settings.max_steps, "step");
  const std::string fate = stopped == 0 ? "got lost" : lost == 0 ? limit : "got lost or " + limit;
  return fmt::format(
      "{} {}, so the results lack light. {} To accept a share of {:.3g}, raise "
      "/run/max_lost_fraction.",
      out_of_all(lost + stopped, totals), fate, lost > stopped ? lost_remedy : step_limit_remedy,
      share);
}

Warnings lost_light_warnings(const Totals& totals, std::uint32_t max_steps,
                             const ReplayCommands& replays) {
  Warnings warnings;
  const auto add = [&](const char* code, Process fate, const std::string& what, const char* remedy,
                       const std::string& replay) {
    const std::uint64_t count = totals.fates[static_cast<int>(fate)];
    if (count == 0) return;
    std::string message = fmt::format("{} {}. {}", out_of_all(count, totals), what, remedy);
    if (!replay.empty()) {
      message += fmt::format(" To see the first one's steps{}:\n  {}",
                             totals.secondaries > 0 ? ", or those of its primary" : "", replay);
    }
    warnings.push_back({code, "", message});
  };
  add("lost-photons", Process::lost, "got lost", lost_remedy, replays.lost);
  add("step-limit", Process::step_limit, "reached the limit of " + counted(max_steps, "step"),
      step_limit_remedy, replays.step_limit);
  return warnings;
}

}  // namespace aktis
