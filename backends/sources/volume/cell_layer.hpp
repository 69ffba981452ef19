// Finds where a cell's part of the region is a layer that is thinner than the bend of a curved
// face, so that no plane cut comes close to it.
#pragma once

#include "backends/sources/volume/cell_cuts.hpp"
#include "backends/sources/volume/volume_probe.hpp"

namespace aktis {

/// A layer that holds all of the cell's part of the region, if there is one that is
/// better than more cuts. Its walls are not set.
std::optional<CellLayer> find_layer(const VolumeFaces& volume, const CellWithFaces& cell,
                                    VolumeProbe& probe);

}  // namespace aktis
