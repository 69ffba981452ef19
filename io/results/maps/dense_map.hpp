// Exports a map as the dense array that liquid-argon software reads.
#pragma once

#include "io/results/maps/map_file.hpp"

namespace aktis {

/// Writes `vis`, by voxel and channel with x fastest, and the grid as `numvox`, `min` and `max` in
/// cm. The dense array is never in memory.
void write_dense_map(hdf5::Writer& file, const LightMap& map);

}  // namespace aktis
