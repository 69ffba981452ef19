// Divides a Job by --shard, among MPI ranks, and at checkpoints.
//
//   Division division(arguments);                          // first: it starts MPI
//   Config config = load_config(arguments, warnings);
//   division.prepare("map", config, output);               // refuses a bad output early
//   const Runtime runtime = division.start_runtime();
//   if (division.leads()) report_warnings(warnings);
//   MapJob job(...);
//   division.run(job, merge_maps);                          // prints the outcome
#pragma once

#include <optional>

#include "backends/device/runtime.hpp"
#include "drivers/app/job.hpp"
#include "drivers/cli/command.hpp"
#include "io/config/config.hpp"

namespace aktis::cli {

/// --backend, --device, --shard, --checkpoint, --resume and --alone.
std::vector<Option> distribution_options();

/// Prints the outcome as --json asks, and says that `output` was written. Then throws its
/// `failure`, if it has one, as std::runtime_error.
void announce(const Outcome& outcome, const Arguments& arguments,
              const std::optional<std::filesystem::path>& output);

class Distributor {
 public:
  /// Joins the other ranks, if mpirun or srun started several. `arguments` must outlive it.
  explicit Distributor(const Arguments& arguments);
  ~Distributor();

  /// Whether this is the one process that speaks to the user.
  bool leads() const;

  /// `kind` is the command's name. The job's results must depend on nothing but the config and its
  /// inputs. Reserves `output`, and throws InputError if it cannot be written.
  void prepare(const std::string& kind, const Config& config,
               const std::optional<std::filesystem::path>& output);

  /// Starts what --backend and --device ask for, or else the device of this rank.
  Runtime start_runtime() const;

  /// Does the job with a progress bar, puts the output in place and prints the outcome. A job that
  /// ends as one piece is never joined.
  void run(Job& job, Merge join);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace aktis::cli
