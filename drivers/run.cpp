// aktis run
#include "backends/simulation.hpp"
#include "drivers/console.hpp"
#include "drivers/progress.hpp"
#include "drivers/setup.hpp"
#include "io/output/run_file.hpp"
#include "io/output/summary.hpp"
#include "io/output/text.hpp"

namespace aktis::cli {
namespace {

void add_fate_warnings(const Arguments& arguments, const RunSettings& settings,
                       std::uint64_t photons_per_event, Summary& summary) {
  const Totals& totals = summary.totals;
  const auto add = [&](Process fate, std::uint64_t first, const std::string& words) {
    summary.warnings.push_back(grouped(totals.fates[static_cast<int>(fate)]) + " of " +
                               counted(totals.photons + totals.secondaries, "photon") + " " +
                               words + " To see the first one's steps:\n  " +
                               replay_command(arguments, PhotonId::of(first, photons_per_event)));
  };
  if (totals.first_lost) {
    add(Process::lost, *totals.first_lost,
        "got lost. `aktis check` looks for the usual causes: a gap between open meshes, and an "
        "\"inside\" or \"outside\" that is not the medium on that side.");
  }
  if (totals.first_step_limit) {
    add(Process::step_limit, *totals.first_step_limit,
        "reached the limit of " + counted(settings.max_steps, "step") +
            ". Raise /run/max_steps or, if the light is trapped, give its medium an "
            "absorption_length.");
  }
}

Totals transport(Simulation& simulation, const Keep& keep, std::optional<RunFile>& file) {
  ProgressBar progress(simulation.photons());
  return simulation.run(file ? keep : Keep{}, [&](const Batch& batch) {
    if (file) file->append(batch);
    progress.show(batch.first + batch.count);
  });
}

ExitStatus run(const Arguments& arguments) {
  const Stopwatch watch;
  Summary summary;
  Config config = load_run(arguments, summary.warnings);
  if (arguments.has("output")) config.output_file = *arguments.value("output");
  std::optional<RunFile> file;
  if (config.output_file) file.emplace(*config.output_file, config.keep, config.inputs);
  const Scene scene(std::move(config.detector), config.sources, summary.warnings);

  const Stopwatch startup;
  const Runtime runtime = start_runtime(arguments);
  summary.startup_seconds = startup.seconds();
  Simulation simulation(runtime.backend(), scene, config.sources, config.run, summary.warnings);
  summary.setup_seconds = watch.seconds() - summary.startup_seconds;
  report_warnings(summary.warnings);

  summary.backend = runtime.backend();
  summary.device = runtime.device().name;
  summary.events = config.run.events;
  summary.geometry = scene.figures();
  summary.totals = transport(simulation, config.keep, file);
  const std::size_t reported = summary.warnings.size();
  add_fate_warnings(arguments, config.run, simulation.photons_per_event(), summary);
  report_warnings(summary.warnings, reported);

  const Legend legend = legend_of(scene);
  summary.total_seconds = watch.seconds();
  if (file) {
    file->finish(legend, {config.run.seed, config.resolved, summary_json(summary, legend)});
    summary.total_seconds = watch.seconds();
  }
  if (arguments.has("json")) {
    print(summary_json(summary, legend));
  } else {
    print(summary_text(summary, legend));
    if (file) print("\nWrote " + printable(config.output_file->string()) + "\n");
  }
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  return {"run",
          "simulate, write the output file and print a summary",
          {{"output,o", "FILE", "the HDF5 file to write, in place of the config's"},
           backend_option(),
           device_option()},
          run};
}

}  // namespace aktis::cli
