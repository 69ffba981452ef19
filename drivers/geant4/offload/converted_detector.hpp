// The detector of the running application, converted.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aktis/offload.hpp"
#include "geometry/scene/scene.hpp"

class G4Material;

namespace aktis::offload {

struct ConvertedDetector {
  std::shared_ptr<const Scene> scene;
  RunSettings settings;
  std::map<const G4Material*, std::uint32_t> media;
  std::vector<std::vector<Offload::Level>> levels;  ///< by channel
};

/// Call it on the master thread, between events. It follows G4OpticalParameters, and then the
/// config `file`. Throws InputError.
ConvertedDetector convert_detector(const std::optional<std::string>& file, Warnings& warnings);

}  // namespace aktis::offload
