// aktis run
#include <algorithm>

#include "backends/trees/device_trees.hpp"
#include "drivers/console.hpp"
#include "drivers/division.hpp"
#include "drivers/run_job.hpp"
#include "drivers/setup.hpp"

namespace aktis::cli {
namespace {

bool names_tracks(const Source& source) {
  const auto* list = std::get_if<PhotonList>(&source.kind);
  return std::holds_alternative<Steps>(source.kind) || (list && !list->columns->track.empty());
}

Contents contents_of(const Config& config) {
  if (!config.output_file) return {};
  return {config.keep, config.keep_readout,
          std::any_of(config.sources.begin(), config.sources.end(), names_tracks)};
}

RunRecord record_of(const Config& config, const Scene& scene, const Runtime& runtime) {
  RunRecord record;
  record.seed = config.run.seed;
  record.max_steps = config.run.max_steps;
  record.config = config.resolved;
  if (config.output_file && !is_null_device(*config.output_file))
    record.contents = contents_of(config);
  record.summary.backend = runtime.backend();
  record.summary.device = runtime.device().name;
  record.summary.events = config.run.events;
  record.summary.weighted = config.run.weighted;
  record.summary.geometry = scene.figures();
  return record;
}

ExitStatus run(const Arguments& arguments) {
  const Stopwatch watch;
  Division division(arguments);
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  if (arguments.has("output")) config.output_file = *arguments.value("output");
  division.prepare("run", config, config.output_file);
  const Stopwatch startup;
  const Runtime runtime = division.start_runtime();
  const double startup_seconds = startup.seconds();
  const Scene scene(std::move(config.detector), config.sources, warnings,
                    DeviceTrees(runtime.backend()));
  const Legend legend = legend_of(scene, config.channel_ids);
  const std::optional<SensorTables> sensors = match_readout(config, scene, warnings);

  RunRecord record = record_of(config, scene, runtime);
  record.summary.startup_seconds = startup_seconds;
  Simulation simulation(runtime.backend(), scene, config.sources, config.run, warnings);
  std::unique_ptr<Digitizer> digitizer;
  if (sensors) digitizer = make_digitizer(runtime.backend(), *sensors, config.run.seed);
  record.summary.setup_seconds = watch.seconds() - record.summary.startup_seconds;
  record.summary.warnings = warnings;
  if (division.leads()) report_warnings(warnings);

  RunJob job({simulation, digitizer.get(), legend, std::move(record), contents_of(config),
              [&](const PhotonId& id) { return replay_command(arguments, id); }, watch});
  division.run(job, join_runs);
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  std::vector<Option> options = division_options();
  options.insert(options.begin(),
                 {"output,o", "FILE", "the HDF5 file to write, in place of the config's"});
  return {"run",    "simulate, write the output file and print a summary", options, run, "CONFIG",
          join_runs};
}

}  // namespace aktis::cli
