// Finds where a cell's part of the region is a layer that is thinner than the bend of a curved
// face, so that no plane cut comes close to it.
#pragma once

#include "backends/sources/volume/cell_cuts.hpp"
#include "backends/sources/volume/volume_probe.hpp"

namespace aktis {

struct FoundLayer {
  CellLayer layer;  ///< its walls are not set
  bool is_final;    ///< the region fills it so well that more cuts would gain little
};

/// A layer that holds all of the cell's part of the region, if there is one that fills little of
/// the cell.
std::optional<FoundLayer> find_layer(const VolumeFaces& volume, const CellWithFaces& cell,
                                     VolumeProbe& probe);

}  // namespace aktis
