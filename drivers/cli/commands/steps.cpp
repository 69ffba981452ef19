// aktis steps
#include <fmt/format.h>

#include <algorithm>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/geant4/gun.hpp"
#include "io/safe_write/pending_file.hpp"
#include "io/sources/source_files.hpp"

namespace aktis::cli {
namespace {

/// The steps of all guns, sorted by event, and within an event by gun.
Steps fired_steps(Config& config, const std::string& file, Warnings& warnings) {
  std::vector<std::size_t> guns;
  for (std::size_t i = 0; i < config.sources.size(); ++i) {
    if (std::holds_alternative<ParticleGun>(config.sources[i].kind)) guns.push_back(i);
  }
  if (guns.empty()) throw InputError(file + ": /sources", R"(none has the type "particle")");
  if (guns.size() < config.sources.size()) {
    warnings.push_back(
        {"only-guns-saved", file + ": /sources", "only the particle guns are saved."});
  }
  geant4::fire_guns(config, warnings);
  auto rows = std::make_shared<std::vector<ParticleStep>>();
  for (const std::size_t gun : guns) {
    const std::vector<ParticleStep>& own = *std::get<Steps>(config.sources[gun].kind).rows;
    const auto joint = rows->insert(rows->end(), own.begin(), own.end());
    std::inplace_merge(
        rows->begin(), joint, rows->end(),
        [](const ParticleStep& a, const ParticleStep& b) { return a.event < b.event; });
  }
  return {rows, config.run.events};
}

}  // namespace

ExitStatus steps_command(const Arguments& arguments) {
  const std::string target = arguments.required("output");
  Warnings warnings;
  Config config = load_config(arguments, warnings);
  const Reservation reservation(target, config.inputs, FileKind::steps);
  const Steps steps = fired_steps(config, *arguments.config, warnings);
  report_warnings(warnings);
  write_steps(target, steps, config.detector.materials);
  const std::uint64_t count = steps.rows->size();
  print_result(arguments, json_object({{"events", config.run.events}, {"steps", count}}), warnings,
               fmt::format("Wrote {} of {} to {}\n", counted(count, "step"),
                           counted(config.run.events, "event"), printable(target)));
  return ExitStatus::done;
}

}  // namespace aktis::cli
