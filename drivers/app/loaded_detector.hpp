// A detector that is ready to run, again and again, with changes in between.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "drivers/app/shared_runtime.hpp"
#include "io/config/config.hpp"
#include "io/config/in_memory_inputs.hpp"
#include "io/results/summary.hpp"

namespace aktis::library {

struct Setup {
  /// With `text` it is not opened: it names the config in messages, and its folder is that of the
  /// files that the config names.
  std::filesystem::path file;
  std::optional<std::string> text;
  std::vector<std::string> overrides;  ///< each POINTER=JSON
  InMemoryInputs in_memory;
  std::optional<std::string> backend;
  std::optional<int> device;
};

struct RunRequest {
  /// For this run alone, each POINTER=JSON outside the materials, the surfaces and the geometry.
  std::vector<std::string> changes;
  InMemoryInputs in_memory;  ///< likewise
  Keep keep;
  ReadoutKeep keep_readout;
  Simulation::Receiver receive;         ///< may be empty
  Digitizer::Receiver receive_readout;  ///< may be empty
  /// Called several times a second with the share that is done, and at the end. False cancels.
  std::function<bool(double)> progress;
  /// Gets what /output/save lists, as from `aktis run`. That is then kept too. A cancelled run
  /// leaves no file.
  std::optional<std::filesystem::path> output;
  Warnings earlier_warnings;  ///< for the summary
};

struct RunReport {
  Summary summary;
  std::string json, text;  ///< of the summary
  bool cancelled = false;  ///< the results are then those of the first photons
};

/// Each call waits for its turn, so any thread may make it. One that throws changes nothing, and
/// bad input is an InputError. Results equal those of `aktis run` on the changed config.
class LoadedDetector {
 public:
  LoadedDetector(const Setup& setup, Warnings& warnings);
  LoadedDetector(const LoadedDetector&) = delete;
  LoadedDetector& operator=(const LoadedDetector&) = delete;
  ~LoadedDetector();

  /// Each change is POINTER=JSON, and `in_memory` join those that are still named. A file or a
  /// supply is read again only if a change names it. Only a change to /parts or to the solids of
  /// /geometry builds the detector anew.
  void set(const std::vector<std::string>& changes, Warnings& warnings,
           const InMemoryInputs& in_memory = {});
  /// The moves are of one item, and become part of the config.
  void move(const std::vector<Move>& moves, Warnings& warnings);
  /// For Move::item: the only item of the geometry's own list, or physical volume, of this name.
  /// An item that places a part and has no name goes by the part's.
  std::uint32_t find_item(const std::string& name) const;

  using Seeded = std::function<void(const std::vector<std::string>& changes)>;
  /// Calls `work` with `changes`, and with the next of this detector's seeds unless they set one.
  /// Work that throws does not use that seed up.
  void with_seed(std::vector<std::string> changes, const Seeded& work);

  /// What a receiver throws comes out of here. Receivers must not run or change this detector.
  RunReport run(const RunRequest& request);
  /// What a run with such changes and supplies would use, with steps in place of guns.
  Config config_with(const std::vector<std::string>& changes, const InMemoryInputs& in_memory,
                     Warnings& warnings) const;

  // Hold SharedRuntime::turn() while using what these give. It lasts until the next call of any
  // function here that is not const.

  /// Of the detector, it has only the materials and the surfaces.
  const Config& config() const;
  const Scene& scene() const;
  const IndexNames& index_names() const;
  const Runtime& runtime() const;
  /// Without sources yet, by default with the config's /run, and in the world that a Scene with
  /// `light` would have.
  Simulation& simulation(const std::vector<Source>& light);
  Simulation& simulation(const std::vector<Source>& light, const RunSettings& settings);
  /// Likewise, without a Simulation.
  const Scene& scene(const std::vector<Source>& light);

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace aktis::library
