// Cuts a curved face into regions for its face-neighbour map, by planes across its axis and planes
// through it. No face of another solid meets a region, unless it lies flush on all of it.
#pragma once

#include "geometry/scene/contact/face_partition.hpp"
#include "geometry/scene/contact/solid_tree.hpp"

namespace aktis {

/// Makes the leaf for the region of a placed solid's face around a point, given the outward normal
/// there; both in the world.
using CurvedRegionProbe =
    std::function<NeighbourMapNode(std::uint32_t, const Vec3d&, const Vec3d&)>;

struct CurvedMap {
  std::size_t solid;     ///< its place in the list of solids to map
  std::uint32_t number;  ///< as in FaceHit
  std::uint32_t root;
};

/// Adds the maps of the curved faces in contact of `solids`, of which the largest come first. It
/// spends the budget on the largest regions that have no answer yet, whichever face they are on.
std::vector<CurvedMap> map_curved_faces(const SceneData& scene, const SolidTree& tree,
                                        const std::vector<std::uint32_t>& solids,
                                        const CurvedRegionProbe& probe, NeighbourMaps& maps);

}  // namespace aktis
