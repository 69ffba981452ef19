#include "drivers/app/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>

#include "core/base/format.hpp"
#include "drivers/app/job.hpp"
#include "drivers/geant4/compare/geant4_setup.hpp"
#include "drivers/geant4/compare/reference.hpp"
#include "drivers/geant4/gun.hpp"

namespace aktis::app {
namespace {

using compare::CorrelatedCount;
using compare::FateCounts;

/// On Serial the time is CPU time, as Geant4's is.
FateCounts track_in_aktis(LoadedDetector& detector, const Progress& progress, std::string& failure,
                          Warnings& warnings) {
  Simulation& simulation = detector.simulation();
  FateCounts counts;
  progress(0, simulation.photons());
  double counting_seconds = 0;
  const double start = compare::thread_seconds();
  const Totals totals = simulation.run({true, false, false}, [&](const Batch& batch) {
    const double before = compare::thread_seconds();
    const Hits& hits = batch.hits;
    for (std::size_t i = 0; i < hits.time.size; ++i) {
      counts.sample.add({hits.time[i], hits.wavelength[i], hits.position[i], hits.direction[i]});
    }
    progress(batch.first + batch.count, simulation.photons());
    counting_seconds += compare::thread_seconds() - before;
  });
  counts.seconds = detector.runtime().backend() == "serial"
                       ? compare::thread_seconds() - start - counting_seconds
                       : totals.transport_seconds;
  failure = review_fates(totals, detector.config().run, warnings);
  counts.photons = totals.photons;
  counts.secondaries = CorrelatedCount::of(totals.secondaries);
  std::transform(totals.fates.begin(), totals.fates.end(), counts.fates.begin(),
                 CorrelatedCount::of);
  const std::vector<std::string_view> names = channel_names(detector.scene());
  for (std::size_t channel = 0; channel < names.size(); ++channel) {
    CorrelatedCount& count = counts.detected_by_volume[std::string(names[channel])];
    count = CorrelatedCount::of(count.sum() + totals.detected_by_channel[channel]);
  }
  return counts;
}

/// Hands Geant4 a random sample of the run's primaries, each as likely as any other. This is
/// Knuth's selection sampling (TAOCP, 3.4.2, algorithm S). Returns the run's earliest emission
/// time.
double track_sample_in_geant4(LoadedDetector& detector, geant4::RunManager& run_manager,
                              const CompareRequest& request, FateCounts& counts,
                              Warnings& warnings) {
  constexpr std::size_t max_waiting = 1U << 16U;
  const Config& config = detector.config();
  RunSettings emission_only = config.run;
  emission_only.max_steps = 1;
  Simulation& simulation = detector.restart(emission_only);
  Warnings repeated;
  simulation.set_sources(config.sources, config.run.events, repeated);
  geant4::seed_random_numbers(config.run.seed, none, 0);

  const std::uint64_t total = std::min(request.geant4_photons, simulation.photons());
  std::uint64_t unseen = simulation.photons(), wanted = total;
  std::mt19937_64 random(config.run.seed);
  std::vector<PhotonState> waiting;
  double first_time = std::numeric_limits<double>::infinity();
  request.progress(0, total);
  simulation.run({false, true, false}, [&](const Batch& batch) {
    for (const PhotonState& photon : batch.initial) {
      first_time = std::min(first_time, photon.time);
      if (std::uniform_int_distribution<std::uint64_t>(0, --unseen)(random) >= wanted) continue;
      waiting.push_back(photon);
      if (--wanted > 0 && waiting.size() < max_waiting) continue;
      compare::track_in_geant4(run_manager, waiting, config.run.max_steps, counts, warnings);
      waiting.clear();
      request.progress(counts.photons, total);
    }
  });
  return first_time;
}

}  // namespace

compare::Report compare_with_geant4(const CompareRequest& request, Warnings& warnings) {
  compare::Geant4Setup setup(request.config_file);
  Config config = read_config(request.config_file, request.overrides, warnings, OpenSolids::refuse,
                              setup.importer());
  geant4::fire_guns(config, warnings);
  require_light(config);
  geant4::RunManager& run_manager = setup.prepare(config, warnings);
  const Runtime runtime(request.backend, request.device);
  LoadedDetector detector(std::move(config), &runtime, warnings);
  if (detector.start_run(detector.config(), warnings).photons() == 0) {
    throw InputError(request.config_file + ": /sources", "they give no photons to compare");
  }

  compare::Report report;
  const FateCounts aktis = track_in_aktis(detector, request.progress, report.failure, warnings);
  FateCounts geant4;
  const double first_time =
      track_sample_in_geant4(detector, run_manager, request, geant4, warnings);
  const auto& repairs = run_manager.photon_processes().repairs;
  warnings.insert(warnings.end(), repairs.begin(), repairs.end());
  if (std::min(geant4.sample.hits().size(), aktis.sample.hits().size()) < compare::fewest_hits) {
    warnings.push_back({"too-few-hits", "",
                        fmt::format("With fewer than {} in a program, the times, wavelengths, "
                                    "positions and directions of hits are not compared.",
                                    counted(compare::fewest_hits, "hit"))});
  }

  report.comparison = compare::compare_fate_counts(geant4, aktis, first_time);
  report.geant4_version = geant4::version();
  report.backend = runtime.backend();
  report.geant4 = {geant4.photons, geant4.seconds};
  report.aktis = {aktis.photons, aktis.seconds};
  report.warnings = warnings;
  return report;
}

}  // namespace aktis::app
