// The detector of the running Geant4 application, converted for Aktis.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aktis/offload.hpp"
#include "drivers/geant4/offload/batcher.hpp"

class G4Material;

namespace aktis::offload {

/// What Geant4's threads need to know of it.
struct ConvertedDetector {
  Config config;                 ///< of the detector, it has only the materials and the surfaces
  const Scene* scene = nullptr;  ///< the batcher's
  std::map<const G4Material*, std::uint32_t> media;
  std::vector<std::vector<Offload::Level>> levels;  ///< by channel
};

/// Converts Geant4's volumes, and has `batcher` load them. Call it on the master thread, between
/// runs. It follows G4OpticalParameters, and then the config `file`. Throws InputError.
ConvertedDetector convert_detector(const std::optional<std::string>& file, Batcher& batcher,
                                   Warnings& warnings);

}  // namespace aktis::offload
