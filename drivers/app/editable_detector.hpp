// A detector that a host program keeps: it is used again and again, with changes in between.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>

#include "drivers/app/loaded_detector.hpp"

namespace aktis::app {

/// Hold it while using a device, Geant4 or HDF5. A thread may take it several times.
using ProcessLock = std::unique_lock<std::recursive_mutex>;
ProcessLock lock_process();

struct ConfigChanges {
  std::vector<std::string> assignments;  ///< each POINTER=JSON
  InMemoryInputs in_memory{};

  bool sets_seed() const;
};

struct ConfigInput {
  /// With `text` it is not opened: it names the config in messages, and the files that the config
  /// names lie beside it.
  std::filesystem::path file;
  std::optional<std::string> text;
  ConfigChanges changes;

  LiveConfig read(OpenSolids open_solids = OpenSolids::refuse) const;
};

/// The seeds of calls that give none: a sequence that starts with the config's seed, and goes on
/// with hashes of it. Detectors whose configs name no seed share one position in it, so that no two
/// of their calls have the same seed.
class Seeds {
 public:
  Seeds() = default;
  Seeds(std::uint64_t first, bool named) : first_(first), named_(named) {}

  bool starts_with(std::uint64_t first, bool named) const {
    return first == first_ && named == named_;
  }
  std::uint64_t current() const;
  void advance();

 private:
  std::uint64_t first_ = 0;
  bool named_ = false;
  std::uint64_t calls_ = 0;
};

/// Each call takes the process's lock, so any thread may make it. A call that throws changes
/// nothing. Results equal those of a detector that was loaded from the changed config.
class EditableDetector {
 public:
  /// The first starts Kokkos, unless the host program has, and it then runs until the process exits
  /// or the host finalises it. Throws ArgumentError for a backend or a device that cannot be had.
  EditableDetector(const ConfigInput& input, const std::optional<std::string>& backend,
                   std::optional<int> device, Warnings& warnings, Callbacks callbacks = {});
  EditableDetector(const EditableDetector&) = delete;
  EditableDetector& operator=(const EditableDetector&) = delete;
  ~EditableDetector();

  /// A file or an input in memory is read again only if a change names it. Only a change to /parts
  /// or to the solids of /geometry builds the scene anew.
  void set(const ConfigChanges& changes, Warnings& warnings);
  /// The moves are of one item, and become part of the config.
  void move(const std::vector<Move>& moves, Warnings& warnings);
  /// The Move::item of the only item of /geometry/items, or physical volume, of this name. An item
  /// that places a part and has no name goes by the part's.
  std::uint32_t find_item(const std::string& name) const;

  /// Hold the process's lock while using it.
  const LoadedDetector& loaded() const { return *loaded_; }

  /// Returns work(detector). It must not use or change this detector in any other way.
  template <class Work>
  auto use(const Work& work) {
    const Use held(*this);
    return work(*loaded_);
  }

  /// Returns work(detector, config), where the config has `changes` to its sources and settings for
  /// this call alone, and steps in place of its guns. Unless the call or its changes give a seed,
  /// it takes the next of this detector's; work that throws does not use that up.
  template <class Work>
  auto use(const ConfigChanges& changes, std::optional<std::uint64_t> seed, Warnings& warnings,
           const Work& work) {
    const Use held(*this);
    const bool is_fresh = !seed && !changes.sets_seed();
    auto result = work(*loaded_, config_for(changes, is_fresh ? seeds_.current() : seed, warnings));
    if (is_fresh) seeds_.advance();
    return result;
  }

 private:
  /// Holds the process's lock, and refuses a second use of the detector from within a callback.
  class Use {
   public:
    explicit Use(EditableDetector& detector);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { in_use_ = false; }

   private:
    ProcessLock lock_;
    bool& in_use_;
  };

  Config config_for(const ConfigChanges& changes, std::optional<std::uint64_t> seed,
                    Warnings& warnings) const;
  void adopt(LiveConfig next, Warnings& warnings);
  void add_new(const Warnings& all, Warnings& warnings) const;

  std::optional<LiveConfig> live_;  ///< its config has been moved to `loaded_`
  std::optional<Runtime> runtime_;
  std::optional<LoadedDetector> loaded_;
  Seeds seeds_;
  std::set<std::string> known_warnings_;  ///< which each reading of the config gives again
  bool in_use_ = false;
};

}  // namespace aktis::app
