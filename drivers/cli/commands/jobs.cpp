// aktis run, map and merge: the jobs whose work may be divided among shards and ranks.
#include <fmt/format.h>

#include <charconv>

#include "core/base/format.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/run/run.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/parallel/distributor.hpp"
#include "drivers/parallel/merge.hpp"
#include "io/text/strings.hpp"

namespace aktis::cli {
namespace {

Shard parse_shard(const std::string& text) {
  const char* const end = text.data() + text.size();
  std::uint32_t index = 0, count = 0;
  const auto [slash, error] = std::from_chars(text.data(), end, index);
  if (error == std::errc{} && *slash == '/' && std::from_chars(slash + 1, end, count).ptr == end &&
      index < count) {
    return {index, count};
  }
  throw ArgumentError("shard",
                      "expected K/N with K from 0 to N - 1, as in 0/8, not " + quote(text));
}

parallel::Distribution distribution_of(const Arguments& arguments) {
  parallel::Distribution distribution{{}, {}, arguments.has("resume"), arguments.has("alone")};
  if (const auto shard = arguments.value("shard")) distribution.shard = parse_shard(*shard);
  if (const auto given = arguments.value("checkpoint")) {
    distribution.checkpoint_seconds = text::to_number(*given);
    if (!(distribution.checkpoint_seconds.value_or(-1) >= 0)) {
      throw ArgumentError("checkpoint", "expected seconds, or 0 for none, not " + quote(*given));
    }
  }
  return distribution;
}

/// Without --device, the ranks of one machine take its devices in turn.
std::optional<int> device_of_rank(const Arguments& arguments, int local_rank) {
  if (local_rank == 0 || arguments.has("device")) return device_of(arguments);
  for (const BackendInfo& backend : list_backends()) {
    const bool is_chosen = arguments.value("backend").value_or(backend.name) == backend.name;
    if (is_chosen && !backend.devices.empty()) {
      return local_rank % static_cast<int>(backend.devices.size());
    }
  }
  return {};
}

class DistributedCommand {
 public:
  /// Make it before all else, since it starts MPI. `arguments` must outlive it.
  explicit DistributedCommand(const Arguments& arguments)
      : arguments_(arguments), distributor_(distribution_of(arguments)) {}

  /// Reserves the output, starts this rank's device and builds the detector there. `light` is as
  /// for a LoadedDetector.
  app::LoadedDetector& load(const std::string& kind, Config config,
                            const std::optional<std::filesystem::path>& output,
                            const std::optional<std::vector<Source>>& light = {}) {
    distributor_.prepare(kind, config, output);
    const app::Stopwatch startup;
    runtime_.emplace(arguments_.value("backend"),
                     device_of_rank(arguments_, distributor_.ranks().local_rank()));
    timer.startup_seconds = startup.seconds();
    detector_.emplace(std::move(config), &*runtime_, warnings, light);
    detector_->callbacks.warn = [](const Diagnostic& warning) { report_warnings({warning}); };
    return *detector_;
  }

  /// Reports the warnings and `note`, does the job with a progress bar, and prints its outcome.
  ExitStatus run(app::Job& job, const std::string& note = "") {
    LiveReport live(warnings, job.unit_name());
    if (distributor_.ranks().rank() == 0) {
      live.flush();
      if (!note.empty()) report("note", note);
    }
    const auto resumed = [&](std::uint64_t done, std::uint64_t total) {
      report("note", done == 0 ? "there is no checkpoint, so the job starts at its beginning"
                               : fmt::format("resuming after {} of {}", grouped(done),
                                             counted(total, job.unit_name())));
    };
    const std::optional<app::Outcome> outcome = distributor_.run(job, resumed, std::ref(live));
    if (!outcome) return ExitStatus::done;  // the first rank has it
    live.flush();
    print_outcome(arguments_, *outcome, distributor_.output());
    return ExitStatus::done;
  }

  app::JobTimer timer;
  Warnings warnings;

 private:
  const Arguments& arguments_;
  parallel::Distributor distributor_;
  std::optional<Runtime> runtime_;
  std::optional<app::LoadedDetector> detector_;
};

}  // namespace

ExitStatus run_command(const Arguments& arguments) {
  DistributedCommand command(arguments);
  Config config = load_run(arguments, command.warnings);
  app::RunRequest request;
  request.output = config.output_file;
  if (const auto output = arguments.value("output")) request.output = *output;
  request.replay = [&](const PhotonId& id) { return replay_command(arguments, id); };
  app::LoadedDetector& detector = command.load("run", std::move(config), request.output);
  app::RunJob job(detector, detector.config(), request, command.warnings, command.timer);
  return command.run(job);
}

ExitStatus map_command(const Arguments& arguments) {
  DistributedCommand command(arguments);
  Config config = load_config(arguments, command.warnings);
  const std::vector<Source> light{grid_bounding_source(app::map_settings(config).grid)};
  app::LoadedDetector& detector =
      command.load("map", std::move(config), arguments.value("output"), light);
  app::MapJob job(detector, detector.config(), command.warnings, command.timer);
  return command.run(job, arguments.has("output") ? "" : "without -o FILE, the map is not saved");
}

ExitStatus merge_command(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  print_outcome(arguments, parallel::merge_shards(arguments.operands, output), output);
  return ExitStatus::done;
}

}  // namespace aktis::cli
