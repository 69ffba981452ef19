#include "drivers/app/run/run_in_memory.hpp"

#include <algorithm>

#include "drivers/app/run/run.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::library {
namespace {

/// The caller's config may be in no file.
std::string replay_command(const PhotonId& id) {
  cli::Arguments arguments;
  arguments.program = "aktis";
  arguments.config = "CONFIG";
  return cli::replay_command(arguments, id);
}

RunContents joined(RunContents contents, const RunRequest& request) {
  contents.photons.hits |= request.keep.hits;
  contents.photons.states |= request.keep.states;
  contents.photons.tracks |= request.keep.tracks;
  contents.readout.photoelectrons |= request.keep_readout.photoelectrons;
  contents.readout.signals |= request.keep_readout.signals;
  return contents;
}

/// Returns the number of units that it did: all, unless `progress` cancels.
std::uint64_t fill(cli::Chunk& chunk, const cli::Job& job,
                   const std::function<bool(double)>& progress) {
  constexpr double wanted_seconds = 0.1;
  const std::uint64_t units = job.units();
  std::uint64_t step = progress ? std::max<std::uint64_t>(job.min_units() / 32, 1) : units;
  for (std::uint64_t done = 0; done < units;) {
    const cli::Stopwatch watch;
    const std::uint64_t end = done + std::min(step, units - done);
    chunk.add({done, end});
    done = end;
    if (watch.seconds() < wanted_seconds / 2) step = std::min(2 * step, units);
    if (watch.seconds() > wanted_seconds * 2) step = (step + 1) / 2;
    if (progress && !progress(static_cast<double>(done) / static_cast<double>(units))) return done;
  }
  if (progress && units == 0) progress(1);
  return units;
}

}  // namespace

Wiring::Wiring(const Config& config, const Scene& scene, Warnings& warnings)
    : index_names(cli::index_names_of(scene, config.channel_ids)),
      sensors(cli::match_readout(config, scene, warnings)) {}

RunReport run_in_memory(Config config, Simulation& simulation, const Wiring& wiring,
                        const Runtime& runtime, const RunRequest& request, Warnings warnings,
                        const cli::Stopwatch& since_start) {
  config.output_file = request.output;
  std::optional<PendingFile> file;
  if (request.output && !is_null_device(*request.output)) {
    file.emplace(*request.output, config.inputs, FileKind::run);
  }
  std::unique_ptr<Digitizer> digitizer;
  if (wiring.sensors) {
    digitizer = make_digitizer(runtime.backend(), *wiring.sensors, config.run.seed);
  }
  RunRecord record = cli::record_of(config, *simulation.device_scene().scene, runtime);
  record.summary.setup_seconds = since_start.seconds();
  record.summary.warnings = std::move(warnings);

  RunReport report;
  const auto take_summary = [&report](const RunRecord& end) {
    report.summary = end.full_summary();
  };
  cli::RunJob job({simulation,
                   digitizer.get(),
                   wiring.index_names,
                   std::move(record),
                   joined(cli::contents_of(config), request),
                   replay_command,
                   since_start,
                   {request.receive, request.receive_readout, take_summary}});
  const std::unique_ptr<cli::Chunk> chunk = job.open(0, file ? &*file : nullptr, true);
  const std::uint64_t done = fill(*chunk, job, request.progress);
  cli::Outcome outcome = chunk->finish({"run", "", job.units(), {0, done}, {}});
  report.json = std::move(outcome.json);
  report.text = std::move(outcome.text);
  report.cancelled = done < job.units();
  if (file && !report.cancelled) file->commit();
  return report;
}

}  // namespace aktis::library
