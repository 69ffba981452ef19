// aktis validate
#include <algorithm>

#include "backends/readout/readout_tally.hpp"
#include "backends/trees/device_trees.hpp"
#include "drivers/console.hpp"
#include "drivers/progress.hpp"
#include "drivers/verdict.hpp"

namespace aktis::cli {
namespace {

/// Photons compared at a time; their results take about 110 MB.
constexpr std::uint64_t slice = 1U << 18U;

/// One backend's run, with its readout if there is one.
class Side {
 public:
  Side(Simulation& simulation, const std::optional<SensorTables>& sensors)
      : simulation_(simulation) {
    if (!sensors) return;
    digitizer_ = make_digitizer(simulation.stage().backend, *sensors, simulation.stage().seed);
    digitizer_->start(0, false, {});
    readout_.emplace(*digitizer_, simulation.emitter(), nullptr);
  }

  /// Each photon's hits are asked for once, and in order.
  Runner runner() {
    return [this](std::uint64_t first, std::uint64_t count, const Keep& keep,
                  const Simulation::Receiver& receive) {
      return simulation_.run(first, count, keep, receive,
                             keep.hits && readout_ ? &*readout_ : nullptr);
    };
  }

  std::optional<std::uint64_t> readout_digest() {
    if (!readout_) return {};
    readout_->end_events(simulation_.emitter().events());
    return digitizer_->finish().totals.digest;
  }

 private:
  Simulation& simulation_;
  std::unique_ptr<Digitizer> digitizer_;
  std::optional<ReadoutTally> readout_;
};

Verdict compare(Side tested, Side reference, const Emitter& emitter, const Runtime& runtime) {
  Verdict verdict{runtime.backend(), runtime.device().name, 0, {}};
  ProgressBar progress(emitter.photons());
  while (verdict.equal_photons < emitter.photons() && !verdict.difference) {
    const std::uint64_t first = verdict.equal_photons;
    const std::uint64_t count = std::min(slice, emitter.photons() - first);
    verdict.difference = first_difference(tested.runner(), reference.runner(), first, count);
    verdict.equal_photons = verdict.difference ? verdict.difference->photon : first + count;
    progress.show(verdict.equal_photons);
  }
  if (verdict.difference) {
    verdict.differing_photon = emitter.id(verdict.difference->photon);
  } else if (const auto digest = tested.readout_digest()) {
    verdict.equal_readout = digest == reference.readout_digest();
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
  const Runtime runtime = start_runtime(arguments);
  const Scene scene(std::move(config.detector), config.sources, warnings,
                    DeviceTrees(runtime.backend()));
  const std::optional<SensorTables> sensors = match_readout(config, scene, warnings);
  Simulation tested(runtime.backend(), scene, config.sources, config.run, warnings);

  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation reference("serial", scene, config.sources, other_batches, repeated);
  if (runtime.backend() == "serial") warnings.push_back(only_serial_warning(arguments));
  report_warnings(warnings);

  const Verdict verdict =
      compare({tested, sensors}, {reference, sensors}, tested.emitter(), runtime);
  print(arguments.has("json") ? verdict_json(verdict, warnings) : verdict_text(verdict, arguments));
  return verdict.is_equal() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command validate_command() {
  return {"validate",
          "compare a backend with Serial, photon by photon",
          {backend_option(), device_option()},
          validate};
}

}  // namespace aktis::cli
