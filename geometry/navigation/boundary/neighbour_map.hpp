// The fast crossing of a face that touches other solids. Set-up has stored, in a
// face-neighbour map, what lies beyond each part of the face.
#pragma once

#include "geometry/navigation/boundary/crossing.hpp"

namespace aktis {

/// The index in `stored_crossings` for a hit on a face in contact; 0 where its map has no answer.
AKTIS_FUNCTION std::uint32_t look_up_crossing(const GeometryView& geometry, const FaceHit& face,
                                              const Sides& sides, const Ray& ray) {
  if (sides.first_neighbour_map == none || face.cosine < NeighbourMapNode::least_cosine ||
      face.clearance <= geometry.edge_zone()) {
    return 0;
  }
  const Vec3d point = ray.at(face.t);
  AKTIS_NO_UNROLL
  for (std::uint32_t next = geometry.neighbour_maps[sides.first_neighbour_map + face.number];;) {
    const NeighbourMapNode& node = load(geometry.neighbour_map_nodes[next]);
    if (node.is_region()) return face.entering ? node.second : node.first;
    const auto height = static_cast<float>(dot(cast<double>(node.normal), point) - node.offset);
    if (std::abs(height) < node.width) return 0;
    next = height < 0 ? node.first : node.second;
  }
}

/// Sets `crossing` for the first face that a ray hits. False if that needs the robust path.
AKTIS_FUNCTION bool cross_mapped_face(const GeometryView& geometry, const FaceHit& face,
                                      const Sides& sides, const Ray& ray, std::uint32_t volume,
                                      std::uint32_t medium, BoundaryCrossing& crossing) {
  const std::uint32_t index = look_up_crossing(geometry, face, sides, ray);
  if (index == 0) return false;
  const StoredCrossing& stored = load(geometry.stored_crossings[index]);
  if (stored.from_volume != volume || stored.from_medium != medium) return false;
  crossing.kind =
      stored.escapes ? BoundaryCrossing::Kind::escape : BoundaryCrossing::Kind::boundary;
  crossing.volume = stored.volume;
  crossing.medium = stored.medium;
  crossing.solid = stored.solid;
  crossing.surface = stored.surface;
  crossing.channel = stored.channel;
  const float bump = face.bump(geometry.bump_distance);
  place_on_face(face, stored.has_tangents ? bump / 8 : bump, crossing);
  return true;
}

}  // namespace aktis
