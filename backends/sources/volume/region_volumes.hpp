// The volumes that may hold a part of a volume source's region, and which of them are alike.
#pragma once

#include <string>
#include <vector>

#include "backends/sources/volume/region_view.hpp"
#include "core/model/source.hpp"

namespace aktis {

struct SceneData;

/// Throws InputError, at `where`, if the detector has no such solid or medium.
std::vector<std::uint32_t> region_volumes(const SceneData& scene, const VolumeSource& source,
                                          const std::string& where);

/// Volumes are alike if they have the same solids at the same places in their own frames.
struct AlikeVolumes {
  std::vector<VolumeCopy> copies;     ///< set by set
  std::vector<std::uint32_t> firsts;  ///< where each set begins in `copies`, and then their end
  std::vector<LimitingVolume> limits;

  AlikeVolumes(const SceneData& scene, const std::vector<std::uint32_t>& volumes);

  /// The placed solids whose faces bound a volume or the media in it.
  std::vector<std::uint32_t> solids_of(const SceneData& scene, const VolumeCopy& copy) const;
};

}  // namespace aktis
