// Runs batches of a Geant4 run's events on the device. All calls must come from one thread.
#pragma once

#include <map>

#include "drivers/app/run/run.hpp"
#include "drivers/geant4/offload/event_light.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::offload {

struct EventRows {
  HitTable<VectorColumn> hits;
  PhotoelectronTable<VectorColumn> photoelectrons;
  SignalTable<VectorColumn> signals;
};

/// The application and the output file share an event's rows.
using SharedRows = std::shared_ptr<const EventRows>;

class EventRunner {
 public:
  EventRunner(std::optional<std::string> backend, std::optional<int> device)
      : backend_(std::move(backend)), device_(device) {}

  /// Builds the detector, in place of any earlier one.
  const app::LoadedDetector& load(Config config, Warnings& warnings);
  /// `run` counts from 0, and goes into the name of the output file. Returns the photons that fill
  /// a batch.
  std::uint64_t start_run(std::uint64_t run, std::uint64_t seed);
  /// `events` ascend by number. Returns the rows of each.
  std::vector<SharedRows> run(const std::vector<const EventLight*>& events);
  /// Completes the output file. Returns the run's summary, with all its warnings.
  Summary end_run();

 private:
  void write(const EventRows& rows);

  std::optional<std::string> backend_;
  std::optional<int> device_;
  std::optional<Runtime> runtime_;
  std::optional<app::LoadedDetector> detector_;

  // Of the current run:
  Config config_;  ///< with its seed, and the sources of the latest batch
  RunRecord record_;
  std::unique_ptr<PendingFile> pending_;
  std::optional<RunWriter> file_;
  /// The file is sorted by event, so rows wait here until all earlier events have been written.
  std::map<std::uint32_t, SharedRows> unwritten_;
  std::uint64_t next_event_ = 0;
};

}  // namespace aktis::offload
