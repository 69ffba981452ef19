// aktis run
#include "drivers/app/run/run.hpp"
#include "backends/bvh/device_bvh_builder.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/parallel/distributor.hpp"

namespace aktis::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
  const Stopwatch watch;
  Distributor distributor(arguments);
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  if (arguments.has("output")) config.output_file = *arguments.value("output");
  distributor.prepare("run", config, config.output_file);
  const Stopwatch startup;
  const Runtime runtime = distributor.start_runtime();
  const double startup_seconds = startup.seconds();
  const Scene scene(std::move(config.detector), config.sources, warnings,
                    DeviceBvhBuilder(runtime.backend()));
  const IndexNames index_names = index_names_of(scene, config.channel_ids);
  const std::optional<SensorTables> sensors = match_readout(config, scene, warnings);

  RunRecord record = record_of(config, scene, runtime);
  record.summary.startup_seconds = startup_seconds;
  Simulation simulation(runtime.backend(), scene, config.sources, config.run, warnings);
  simulation.on_warning([](const std::string& warning) { report_warnings({warning}); });
  std::unique_ptr<Digitizer> digitizer;
  if (sensors) digitizer = make_digitizer(runtime.backend(), *sensors, config.run.seed);
  record.summary.setup_seconds = watch.seconds() - record.summary.startup_seconds;
  record.summary.warnings = warnings;
  if (distributor.leads()) report_warnings(warnings);

  RunJob job({simulation, digitizer.get(), index_names, std::move(record), contents_of(config),
              [&](const PhotonId& id) { return replay_command(arguments, id); }, watch});
  distributor.run(job, merge_runs);
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  std::vector<Option> options = distribution_options();
  options.insert(options.begin(),
                 {"output,o", "FILE", "the HDF5 file to write, in place of the config's"});
  return {"run",     "simulate, write the output file and print a summary", options, run, "CONFIG",
          merge_runs};
}

}  // namespace aktis::cli
