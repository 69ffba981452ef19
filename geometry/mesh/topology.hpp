// Facts about a mesh's edges, area and volume.
#pragma once

#include <cstddef>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// A connected run of faulty edges.
struct EdgeGroup {
  std::size_t edges = 0;
  Vec3d position;  ///< a point on one of them
  double length = 0;
};

struct Topology {
  std::size_t open_edges = 0;          ///< used by one triangle
  std::size_t inconsistent_edges = 0;  ///< used by two, both in the same direction
  std::size_t nonmanifold_edges = 0;   ///< used by more than two
  /// Every edge is used equally often in both directions.
  bool closed = false;
  std::vector<EdgeGroup> holes, inconsistent, nonmanifold;  ///< longest first
};

/// Edges are matched by their vertex indices, so the mesh must be welded.
Topology topology(const Mesh& mesh);

double area(const Mesh& mesh);
/// Positive for a closed mesh that is wound outwards.
double signed_volume(const Mesh& mesh);

}  // namespace aktis
