// Saves a run's light and detector, so that `aktis run` can repeat it without Geant4.
#pragma once

#include <filesystem>
#include <mutex>
#include <vector>

#include "drivers/geant4/offload/event_light.hpp"
#include "io/config/config.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::offload {

/// It holds the light in memory until the run ends, since events come out of order.
class Archive {
 public:
  /// Makes the folder and saves the detector. Throws InputError if it cannot. `config` has the
  /// run's seed, and the detector's materials.
  Archive(const std::filesystem::path& folder, std::uint64_t run, const Detector& detector,
          Config config);

  /// Any thread may call it.
  void add(const EventLight& light);
  void write();

 private:
  std::filesystem::path folder_;
  std::string name_;
  Config config_;
  std::optional<Reservation> reservation_;  ///< of the detector's file, on behalf of all files
  std::mutex mutex_;
  std::vector<EventLight> events_;
};

}  // namespace aktis::offload
