// Keeps thin layers and gaps between an exact sphere or tube and a mesh that follows it.
#pragma once

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::solids {

/// Facets sink through an exact curve that lies nearer than their error. Such spheres and tubes of
/// the detector's tree become meshes with the same `segments`, so that the layer keeps its
/// thickness. Where the facets would not match, they stay exact, with a warning.
void keep_thin_layers(Detector& detector, int segments, Warnings& warnings);

}  // namespace aktis::solids
