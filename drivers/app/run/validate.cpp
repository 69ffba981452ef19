#include "drivers/app/run/validate.hpp"

#include <algorithm>

#include "backends/readout/readout_tally.hpp"

namespace aktis::app {
namespace {

/// One of the two runs that are compared, with its readout if there are `sensors`.
class ComparedRun {
 public:
  ComparedRun(Simulation& simulation, const SensorTables* sensors) : simulation_(simulation) {
    if (sensors == nullptr) return;
    const DeviceScene& scene = simulation.device_scene();
    digitizer_ = make_digitizer(scene.backend, *sensors, scene.seed);
    digitizer_->start(0, false, {});
    readout_.emplace(*digitizer_, simulation.emitter(), nullptr);
  }

  /// Each photon's hits must be asked for once, and in order.
  Runner runner() {
    return [this](std::uint64_t first, std::uint64_t count, const Keep& keep,
                  const Simulation::Receiver& receive) {
      return simulation_.run(first, count, keep, receive,
                             keep.hits && readout_ ? &*readout_ : nullptr);
    };
  }

  std::uint64_t readout_digest() {
    readout_.value().end_events(simulation_.emitter().events());
    return digitizer_->finish().totals.digest;
  }

 private:
  Simulation& simulation_;
  std::unique_ptr<Digitizer> digitizer_;
  std::optional<ReadoutTally> readout_;
};

}  // namespace

Validation validate(LoadedDetector& detector, const Progress& progress, Warnings& warnings) {
  constexpr std::uint64_t slice = 1U << 18U;  // photons whose results take about 110 MB
  const Config& config = detector.config();
  const SensorTables* sensors = config.readout ? &detector.sensors(warnings) : nullptr;
  ComparedRun tested(detector.start_run(config, warnings), sensors);
  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation serial("serial", detector.scene(), config.sources, other_batches, repeated);
  ComparedRun reference(serial, sensors);

  Validation result{detector.runtime().backend(), detector.runtime().device().name, 0, {}};
  if (result.backend == "serial") {
    warnings.push_back({"serial-only", "",
                        "the backend is serial, so there is no other backend to compare it with. "
                        "This shows only that the batch size does not change the results."});
  }
  const std::uint64_t photons = serial.photons();
  while (result.equal_photons < photons && !result.difference) {
    progress(result.equal_photons, photons);
    const std::uint64_t first = result.equal_photons, count = std::min(slice, photons - first);
    result.difference = first_difference(tested.runner(), reference.runner(), first, count);
    result.equal_photons = result.difference ? result.difference->photon : first + count;
  }
  if (result.difference) {
    result.differing_photon = serial.emitter().id(result.difference->photon);
  } else if (sensors != nullptr) {
    result.equal_readout = tested.readout_digest() == reference.readout_digest();
  }
  return result;
}

}  // namespace aktis::app
