// aktis compare
#include <algorithm>
#include <limits>
#include <random>

#include "backends/transport/simulation.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/geant4_commands.hpp"
#include "drivers/cli/progress.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/geant4/compare/geant4_setup.hpp"
#include "drivers/geant4/compare/reference.hpp"
#include "drivers/geant4/compare/report.hpp"
#include "io/results/lost_light.hpp"

namespace aktis::cli {
namespace {

using compare::CorrelatedCount;
using compare::FateCounts;

/// On Serial the time is the CPU's, as Geant4's is.
FateCounts follow_in_aktis(Simulation& simulation, const Scene& scene, const RunSettings& settings,
                           bool serial, std::string& failure) {
  FateCounts census;
  ProgressBar progress(simulation.photons());
  double counting = 0;
  const double start = compare::thread_seconds();
  const Totals totals = simulation.run({true, false, false}, [&](const Batch& batch) {
    const double before = compare::thread_seconds();
    const Hits& hits = batch.hits;
    for (std::size_t i = 0; i < hits.time.size; ++i) {
      census.sample.add({hits.time[i], hits.wavelength[i], hits.position[i], hits.direction[i]});
    }
    progress.show(batch.first + batch.count);
    counting += compare::thread_seconds() - before;
  });
  census.seconds = serial ? compare::thread_seconds() - start - counting : totals.transport_seconds;
  failure = lost_light_failure(totals, settings);
  census.photons = totals.photons;
  census.secondaries = CorrelatedCount::of(totals.secondaries);
  std::transform(totals.fates.begin(), totals.fates.end(), census.fates.begin(),
                 CorrelatedCount::of);
  for (std::size_t channel = 0; channel < scene.channels().size(); ++channel) {
    CorrelatedCount& count =
        census.detected_by_volume[scene.solid(scene.channels()[channel].solid).name];
    count = CorrelatedCount::of(count.sum() + totals.detected_by_channel[channel]);
  }
  return census;
}

/// Hands Geant4 `wanted` of the run's photons, each as likely as any other, as they are at birth.
/// This is Knuth's selection sampling (TAOCP, 3.4.2, algorithm S).
class Feeder {
 public:
  Feeder(geant4::RunManager& run_manager, const RunSettings& settings, std::uint64_t photons,
         std::uint64_t wanted, Warnings& warnings)
      : run_manager_(run_manager),
        max_steps_(settings.max_steps),
        unseen_(photons),
        wanted_(wanted),
        random_(settings.seed),
        progress_(wanted),
        warnings_(warnings) {}

  void offer(const PhotonState& photon) {
    constexpr std::size_t most_waiting = 1U << 16U;
    first_birth = std::min(first_birth, photon.time);
    if (std::uniform_int_distribution<std::uint64_t>(0, --unseen_)(random_) >= wanted_) return;
    waiting_.push_back(photon);
    if (--wanted_ > 0 && waiting_.size() < most_waiting) return;
    compare::track_in_geant4(run_manager_, waiting_, max_steps_, census, warnings_);
    waiting_.clear();
    progress_.show(census.photons);
  }

  FateCounts census;
  double first_birth = std::numeric_limits<double>::infinity();

 private:
  geant4::RunManager& run_manager_;
  std::uint32_t max_steps_;
  std::uint64_t unseen_, wanted_;
  std::mt19937_64 random_;
  std::vector<PhotonState> waiting_;
  ProgressBar progress_;
  Warnings& warnings_;
};

void add_remarks(const geant4::RunManager& run_manager, const FateCounts& geant4,
                 const FateCounts& aktis, Warnings& warnings) {
  const auto& repairs = run_manager.photon_processes().repairs;
  warnings.insert(warnings.end(), repairs.begin(), repairs.end());
  if (std::min(geant4.sample.hits().size(), aktis.sample.hits().size()) < compare::fewest_hits) {
    warnings.push_back("With fewer than " + counted(compare::fewest_hits, "hit") +
                       " in a program, the times, wavelengths, positions and directions of hits "
                       "are not compared.");
  }
}

}  // namespace

ExitStatus compare_with_geant4(const Arguments& arguments) {
  const std::uint64_t asked = arguments.count("geant4-photons").value_or(default_geant4_photons);
  if (asked == 0) throw InputError("--geant4-photons", "expected at least 1");
  compare::Report result;
  Warnings& warnings = result.warnings;
  compare::Geant4Setup subject(arguments.config.value());
  Config config = load_run(arguments, warnings, subject.importer());
  geant4::RunManager& run_manager = subject.prepare(config, warnings);
  const Scene scene(std::move(config.detector), config.sources, warnings);
  const Runtime runtime = start_runtime(arguments);

  std::optional<Simulation> simulation;
  simulation.emplace(runtime.backend(), scene, config.sources, config.run, warnings);
  if (simulation->photons() == 0) {
    throw InputError(*arguments.config + ": /sources", "they give no photons to compare");
  }
  report_warnings(warnings);
  const std::size_t reported = warnings.size();
  std::string failure;
  const FateCounts aktis =
      follow_in_aktis(*simulation, scene, config.run, runtime.backend() == "serial", failure);

  RunSettings births_only = config.run;
  births_only.max_steps = 1;
  Warnings repeated;
  simulation.emplace(runtime.backend(), scene, config.sources, births_only, repeated);
  geant4::seed_random_numbers(config.run.seed, none, 0);
  std::optional<Feeder> feeder;
  feeder.emplace(run_manager, config.run, aktis.photons, std::min(asked, aktis.photons), warnings);
  simulation->run({false, true, false}, [&](const Batch& batch) {
    for (const PhotonState& photon : batch.initial) feeder->offer(photon);
  });
  const FateCounts geant4 = std::move(feeder->census);
  result.comparison = compare::compare_fate_counts(geant4, aktis, feeder->first_birth);
  feeder.reset();

  result.geant4_version = geant4::version();
  result.backend = runtime.backend();
  result.geant4 = {geant4.photons, geant4.seconds};
  result.aktis = {aktis.photons, aktis.seconds};
  add_remarks(run_manager, geant4, aktis, warnings);
  report_warnings(warnings, reported);
  print(arguments.has("json") ? compare::report_json(result) : compare::report_text(result));
  if (!failure.empty()) throw LostLightError(failure);
  return result.comparison.differences() == 0 ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace aktis::cli
