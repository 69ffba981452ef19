// aktis validate
#include <algorithm>

#include "backends/bvh/device_bvh_builder.hpp"
#include "backends/readout/readout_tally.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/progress.hpp"
#include "drivers/cli/validation_report.hpp"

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
    digitizer_ =
        make_digitizer(simulation.device_scene().backend, *sensors, simulation.device_scene().seed);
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

Validation compare(Side tested, Side reference, const Emitter& emitter, const Runtime& runtime) {
  Validation validation{runtime.backend(), runtime.device().name, 0, {}};
  ProgressBar progress(emitter.photons());
  while (validation.equal_photons < emitter.photons() && !validation.difference) {
    const std::uint64_t first = validation.equal_photons;
    const std::uint64_t count = std::min(slice, emitter.photons() - first);
    validation.difference = first_difference(tested.runner(), reference.runner(), first, count);
    validation.equal_photons =
        validation.difference ? validation.difference->photon : first + count;
    progress.show(validation.equal_photons);
  }
  if (validation.difference) {
    validation.differing_photon = emitter.id(validation.difference->photon);
  } else if (const auto digest = tested.readout_digest()) {
    validation.equal_readout = digest == reference.readout_digest();
  }
  return validation;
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
                    DeviceBvhBuilder(runtime.backend()));
  const std::optional<SensorTables> sensors = match_readout(config, scene, warnings);
  Simulation tested(runtime.backend(), scene, config.sources, config.run, warnings);

  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation reference("serial", scene, config.sources, other_batches, repeated);
  if (runtime.backend() == "serial") warnings.push_back(only_serial_warning(arguments));
  report_warnings(warnings);

  const Validation validation =
      compare({tested, sensors}, {reference, sensors}, tested.emitter(), runtime);
  print(arguments.has("json") ? validation_json(validation, warnings)
                              : validation_text(validation, arguments));
  return validation.is_equal() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command validate_command() {
  return {"validate",
          "compare a backend with Serial, photon by photon",
          {backend_option(), device_option()},
          validate};
}

}  // namespace aktis::cli
