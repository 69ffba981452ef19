// The nesting of an explicit hierarchy: where its volumes touch, overlap, or protrude from their
// mothers.
#pragma once

#include "geometry/scene/nesting/nesting.hpp"

namespace aktis {

/// Placed solid i has volume i + 1. Each logical volume is examined once, with its daughters.
Nesting nest_explicit(const VolumeTree& tree, const Expansion& expansion,
                      const std::vector<Body>& bodies, double least_tolerance);

}  // namespace aktis
