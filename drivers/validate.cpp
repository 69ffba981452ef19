// aktis validate
#include <algorithm>

#include "drivers/console.hpp"
#include "drivers/progress.hpp"
#include "drivers/verdict.hpp"

namespace aktis::cli {
namespace {

/// Photons compared at a time; their results take about 110 MB.
constexpr std::uint64_t slice = 1U << 18U;

Runner runner_of(Simulation& simulation) {
  return [&simulation](auto&&... arguments) { return simulation.run(arguments...); };
}

Verdict compare(Simulation& tested, Simulation& reference, const Runtime& runtime) {
  Verdict verdict{runtime.backend(), runtime.device().name, tested.photons_per_event(), 0, {}};
  ProgressBar progress(tested.photons());
  while (verdict.equal_photons < tested.photons() && !verdict.difference) {
    const std::uint64_t first = verdict.equal_photons;
    const std::uint64_t count = std::min(slice, tested.photons() - first);
    verdict.difference = first_difference(runner_of(tested), runner_of(reference), first, count);
    verdict.equal_photons = verdict.difference ? verdict.difference->photon : first + count;
    progress.show(verdict.equal_photons);
  }
  return verdict;
}

std::string only_serial_warning(const Arguments& arguments) {
  return std::string(arguments.has("backend") ? "serial was chosen"
                                              : "only serial is available (see `aktis info`)") +
         ", so there is no other backend to compare it with. This shows only that the batch size "
         "does not change the results.";
}

ExitStatus validate(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  const Scene scene(std::move(config.detector), config.sources, warnings);
  const Runtime runtime = start_runtime(arguments);
  Simulation tested(runtime.backend(), scene, config.sources, config.run, warnings);

  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation reference("serial", scene, config.sources, other_batches, repeated);
  if (runtime.backend() == "serial") warnings.push_back(only_serial_warning(arguments));
  report_warnings(warnings);

  const Verdict verdict = compare(tested, reference, runtime);
  print(arguments.has("json") ? verdict_json(verdict, warnings) : verdict_text(verdict, arguments));
  return verdict.difference ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

Command validate_command() {
  return {"validate",
          "compare a backend with Serial, photon by photon",
          {backend_option(), device_option()},
          validate};
}

}  // namespace aktis::cli
