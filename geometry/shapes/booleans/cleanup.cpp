#include "geometry/shapes/booleans/cleanup.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "geometry/mesh/edges.hpp"

namespace aktis {
namespace {

double side_length(const Mesh& mesh, const TriangleIndices& t, int side) {
  return norm(mesh.vertices[t[(side + 1) % 3]] - mesh.vertices[t[side]]);
}

TriangleIndices longest_side_first(const Mesh& mesh, TriangleIndices t) {
  int longest = 0;
  for (const int side : {1, 2}) {
    if (side_length(mesh, t, side) > side_length(mesh, t, longest)) longest = side;
  }
  std::rotate(t.begin(), t.begin() + longest, t.end());
  return t;
}

std::uint32_t third_corner(const TriangleIndices& t, std::uint32_t a, std::uint32_t b) {
  return t[0] ^ t[1] ^ t[2] ^ a ^ b;
}

/// Drops triangles that name a vertex twice, and pairs that lie back to back; sorts the rest.
void cancel_triangles(Mesh& mesh) {
  std::map<TriangleIndices, int> balance;
  for (TriangleIndices t : mesh.triangles) {
    if (repeats_vertex(t)) continue;
    std::rotate(t.begin(), std::min_element(t.begin(), t.end()), t.end());
    balance[{t[0], std::min(t[1], t[2]), std::max(t[1], t[2])}] += t[1] < t[2] ? 1 : -1;
  }
  mesh.triangles.clear();
  for (const auto& [t, count] : balance) {
    mesh.triangles.insert(mesh.triangles.end(), std::abs(count),
                          count > 0 ? t : TriangleIndices{t[0], t[2], t[1]});
  }
}

/// Sorts the vertices, and drops those that no triangle uses.
void sort_vertices(Mesh& mesh) {
  const std::vector<Vec3d> old = std::move(mesh.vertices);
  std::vector<bool> used(old.size());
  for (const TriangleIndices& t : mesh.triangles) used[t[0]] = used[t[1]] = used[t[2]] = true;
  std::vector<std::uint32_t> order(old.size()), renumbered(old.size());
  std::iota(order.begin(), order.end(), 0U);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(old[a].z, old[a].y, old[a].x) < std::tie(old[b].z, old[b].y, old[b].x);
  });
  mesh.vertices.clear();
  for (const std::uint32_t vertex : order) {
    renumbered[vertex] = mesh.vertices.size();
    if (used[vertex]) mesh.vertices.push_back(old[vertex]);
  }
  for (TriangleIndices& t : mesh.triangles) {
    t = {renumbered[t[0]], renumbered[t[1]], renumbered[t[2]]};
  }
}

/// A flat triangle has its third corner on its long side. Splitting the neighbour across that side
/// at the corner replaces it. Returns whether any was replaced.
bool replace_flat_triangles(Mesh& mesh, double margin) {
  const auto is_flat = [&](const TriangleIndices& t) { return altitude(mesh, t) < margin; };
  if (std::none_of(mesh.triangles.begin(), mesh.triangles.end(), is_flat)) return false;
  const EdgeTable edges(mesh);
  std::vector<bool> changed(mesh.triangles.size());
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (changed[i] || !is_flat(mesh.triangles[i])) continue;
    const auto [a, b, c] = longest_side_first(mesh, mesh.triangles[i]);
    for (const HalfEdge& half : edges.find(a, b)) {
      if (half.forward == (a < b) || changed[half.triangle]) continue;
      TriangleIndices& neighbour = mesh.triangles[half.triangle];
      const std::uint32_t d = third_corner(neighbour, a, b);
      // In a run of flat triangles the longest goes first, so that edges only get shorter.
      if (is_flat(neighbour) && longest_side_first(mesh, neighbour)[2] != d) continue;
      mesh.triangles[i] = {c, a, d};
      neighbour = {b, c, d};
      changed[i] = changed[half.triangle] = true;
      break;
    }
  }
  return std::find(changed.begin(), changed.end(), true) != changed.end();
}

bool is_fold(const Mesh& mesh, const HalfEdge& one, const HalfEdge& other, double margin) {
  const Vec3d origin = mesh.vertices[one.low];
  const Vec3d along = normalized(mesh.vertices[one.high] - origin);
  const auto wing = [&](const HalfEdge& half) {
    const std::uint32_t tip = third_corner(mesh.triangles[half.triangle], half.low, half.high);
    return cross(along, mesh.vertices[tip] - origin);
  };
  const Vec3d u = wing(one), v = wing(other);
  return dot(u, v) > 0 && norm(cross(u, v)) < margin * std::max(norm(u), norm(v));
}

}  // namespace

std::vector<std::uint32_t> first_nearby(const std::vector<Vec3d>& points, double margin) {
  std::vector<std::pair<double, std::uint32_t>> order;
  order.reserve(points.size());
  for (const Vec3d& point : points) order.emplace_back(dot(point, skew_direction), order.size());
  std::sort(order.begin(), order.end());
  DisjointSets groups(points.size());
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && b->first - a->first <= margin; ++b) {
      if (norm(points[a->second] - points[b->second]) <= margin) groups.join(a->second, b->second);
    }
  }
  std::vector<std::uint32_t> first(points.size());
  for (std::uint32_t i = 0; i < first.size(); ++i) first[i] = groups.root(i);
  return first;
}

double altitude(const Mesh& mesh, const TriangleIndices& triangle) {
  const auto [a, b, c] = longest_side_first(mesh, triangle);
  const Vec3d base = mesh.vertices[b] - mesh.vertices[a];
  const double length = norm(base);
  return length == 0 ? 0 : norm(cross(base, mesh.vertices[c] - mesh.vertices[a])) / length;
}

void clean_up(Mesh& mesh, double margin) {
  sort_vertices(mesh);
  const std::vector<std::uint32_t> first = first_nearby(mesh.vertices, margin);
  for (TriangleIndices& t : mesh.triangles) t = {first[t[0]], first[t[1]], first[t[2]]};
  cancel_triangles(mesh);
  constexpr int most_rounds = 1000;
  for (int round = 0; round < most_rounds && replace_flat_triangles(mesh, margin); ++round) {
    cancel_triangles(mesh);
  }
  sort_vertices(mesh);
}

std::optional<Vec3d> find_sliver(const Mesh& mesh, double margin) {
  for (const TriangleIndices& t : mesh.triangles) {
    if (altitude(mesh, t) < margin) return mesh.vertices[t[0]];
  }
  std::optional<Vec3d> place;
  EdgeTable(mesh).for_each([&](const Edge& edge) {
    if (edge.size() == 2 && is_fold(mesh, edge.first[0], edge.first[1], margin / 16)) {
      place = mesh.vertices[edge.first->low];
    }
  });
  return place;
}

}  // namespace aktis
