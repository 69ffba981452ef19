// Covers the region of a volume source with convex cells.
#pragma once

#include <string>

#include "backends/sources/volume/region_tables.hpp"
#include "core/model/source.hpp"

namespace aktis {

struct SceneData;

/// The result depends only on the scene and the region. Throws InputError, at `where`, for a region
/// that is empty, or that fills too little of its cells.
RegionTables cover_region(const SceneData& scene, const VolumeSource& source,
                          const std::string& where);

}  // namespace aktis
