#include "geometry/mesh/topology.hpp"

#include <algorithm>
#include <unordered_map>

#include "geometry/mesh/edges.hpp"

namespace aktis {
namespace {

std::vector<EdgeGroup> connected_groups(const Mesh& mesh, const std::vector<HalfEdge>& edges) {
  if (edges.empty()) return {};
  DisjointSets sets(mesh.vertices.size());
  for (const HalfEdge& edge : edges) sets.join(edge.low, edge.high);
  std::vector<EdgeGroup> groups;
  std::unordered_map<std::uint32_t, std::size_t> group_of_root;
  for (const HalfEdge& edge : edges) {
    const Vec3d& a = mesh.vertices[edge.low];
    const Vec3d& b = mesh.vertices[edge.high];
    const auto [entry, is_new] = group_of_root.try_emplace(sets.root(edge.low), groups.size());
    if (is_new) groups.push_back({0, 0.5 * (a + b), 0});
    ++groups[entry->second].edges;
    groups[entry->second].length += norm(b - a);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const EdgeGroup& a, const EdgeGroup& b) { return a.length > b.length; });
  return groups;
}

}  // namespace

Topology topology(const Mesh& mesh) {
  Topology result;
  result.closed = true;
  std::vector<HalfEdge> open, inconsistent, nonmanifold;
  EdgeTable(mesh).for_each([&](const Edge& edge) {
    const bool balanced = edge.balance() == 0;
    result.closed = result.closed && balanced;
    if (edge.size() == 1) open.push_back(*edge.first);
    if (edge.size() == 2 && !balanced) inconsistent.push_back(*edge.first);
    if (edge.size() > 2) nonmanifold.push_back(*edge.first);
  });
  result.open_edges = open.size();
  result.inconsistent_edges = inconsistent.size();
  result.nonmanifold_edges = nonmanifold.size();
  result.holes = connected_groups(mesh, open);
  result.inconsistent = connected_groups(mesh, inconsistent);
  result.nonmanifold = connected_groups(mesh, nonmanifold);
  return result;
}

double area(const Mesh& mesh) {
  double sum = 0;
  for (const TriangleIndices& t : mesh.triangles) sum += norm(normal_of(mesh, t));
  return sum / 2;
}

double signed_volume(const Mesh& mesh) {
  if (mesh.triangles.empty()) return 0;
  // Tetrahedra from a vertex, not from the origin, keep the digits of a small, far mesh.
  const Vec3d apex = mesh.vertices[mesh.triangles[0][0]];
  double sum = 0;
  for (const TriangleIndices& t : mesh.triangles) {
    sum += dot(mesh.vertices[t[0]] - apex, normal_of(mesh, t));
  }
  return sum / 6;
}

}  // namespace aktis
