// The quick way through a flat face that touches others: set-up has charted what lies beyond each
// part of it.
#pragma once

#include "geometry/navigation/boundary/crossing.hpp"

namespace aktis {

/// The index in `stored_crossings` for a ray through a face in contact; 0 where its chart does not
/// tell.
AKTIS_FUNCTION std::uint32_t charted_way(const GeometryView& geometry, const FaceHit& face,
                                         const Sides& sides, const Ray& ray) {
  if (sides.first_neighbour_map == none || face.cosine < NeighbourMapNode::least_cosine ||
      face.clearance <= geometry.edge_zone()) {
    return 0;
  }
  const Vec3d point = ray.at(face.t);
  AKTIS_NO_UNROLL
  for (std::uint32_t next = geometry.neighbour_maps[sides.first_neighbour_map + face.serial];;) {
    const NeighbourMapNode node = load(geometry.neighbour_map_nodes[next]);
    if (node.is_region()) return face.entering ? node.second : node.first;
    const auto height = static_cast<float>(dot(cast<double>(node.normal), point) - node.offset);
    if (std::abs(height) < node.width) return 0;
    next = height < 0 ? node.first : node.second;
  }
}

/// Sets `crossing` for the first face that a ray meets. False if only the careful path can tell.
AKTIS_FUNCTION bool pass_charted_face(const GeometryView& geometry, const FaceHit& face,
                                      const Sides& sides, const Ray& ray, std::uint32_t volume,
                                      std::uint32_t medium, BoundaryCrossing& crossing) {
  const std::uint32_t index = charted_way(geometry, face, sides, ray);
  if (index == 0) return false;
  const StoredCrossing way = load(geometry.stored_crossings[index]);
  if (way.from_volume != volume || way.from_medium != medium) return false;
  const float clearing = face.clearing(geometry.bump_distance);
  crossing = {way.escapes ? BoundaryCrossing::Kind::escape : BoundaryCrossing::Kind::boundary,
              way.volume,
              way.medium,
              way.solid,
              way.surface,
              way.channel,
              face.normal,
              short_of(face.t, clearing),
              max(face.t, 0.0) + clearing,
              crossing.shift};
  return true;
}

}  // namespace aktis
