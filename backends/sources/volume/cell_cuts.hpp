// Chooses where to cut a cell that faces pass through. The choice affects only the speed.
#pragma once

#include "backends/sources/volume/cell_faces.hpp"

namespace aktis {

struct CellWithFaces {
  ConvexCell shape;
  std::vector<CellFace> faces;
};

/// The two parts of a cell, which stay the margin away from the cut. Each has those of the cell's
/// faces that reach its side. Either may be empty.
std::array<CellWithFaces, 2> cut_cell(const VolumeFaces& volume, const CellWithFaces& cell);

}  // namespace aktis
