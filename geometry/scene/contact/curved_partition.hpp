// Cuts a curved face into regions for its face-neighbour map, by planes across its axis and planes
// through it. No face of another solid meets a region, unless it lies flush on all of it.
#pragma once

#include <utility>

#include "geometry/scene/contact/face_partition.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// The curved faces of a placed solid that are in contact, each with its FaceHit::number.
std::vector<std::pair<std::uint32_t, BoundaryFace>> curved_contacts(const SceneData& scene,
                                                                    std::uint32_t placed);

/// Makes the leaf for the region around a point, given the outward normal there; both in the world.
using CurvedRegionProbe = std::function<NeighbourMapNode(const Vec3d&, const Vec3d&)>;

/// Adds a face's map and returns its root. `solids` is over the boxes of all placed solids.
std::uint32_t partition_curved_face(const SceneData& scene, const BinaryBvh& solids,
                                    std::uint32_t placed, const BoundaryFace& face,
                                    const CurvedRegionProbe& probe, NeighbourMaps& maps);

}  // namespace aktis
