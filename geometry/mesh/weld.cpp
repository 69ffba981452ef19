// Merges the vertices of a mesh that coincide.
#include <unordered_map>

#include "core/base/intrinsics.hpp"
#include "core/model/process.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"

namespace aktis {
namespace {

std::uint64_t hash_of(const Vec3d& p) {
  std::uint64_t hash = 0;
  for (const double coordinate : {p.x + 0.0, p.y + 0.0, p.z + 0.0}) {  // -0 + 0 is +0
    const auto bits = bit_cast<std::uint64_t>(coordinate);
    hash = (hash ^ bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15ULL;
    hash ^= hash >> 32U;
  }
  return hash;
}

/// A set of points that lie more than a tolerance apart, in a hash grid with cells of twice that.
class SparsePoints {
 public:
  SparsePoints(const std::vector<Vec3d>& points, double tolerance)
      : points_(points), tolerance_(tolerance) {}

  /// The nearest member within the tolerance; without one, `index` becomes a member.
  std::uint32_t snap(std::uint32_t index) {
    const Vec3d& p = points_[index];
    const Vec3d base = cell(p - Vec3d{tolerance_, tolerance_, tolerance_});
    std::uint32_t best = index;
    double best_distance = tolerance_;
    for (unsigned corner = 0; corner < 8; ++corner) {
      const Vec3<unsigned> step{corner & 1U, (corner >> 1U) & 1U, corner >> 2U};
      const auto [first, last] = cells_.equal_range(hash_of(base + cast<double>(step)));
      for (auto member = first; member != last; ++member) {
        const double distance = norm(points_[member->second] - p);
        if (distance < best_distance || (distance == best_distance && member->second < best)) {
          best = member->second;
          best_distance = distance;
        }
      }
    }
    if (best == index) cells_.emplace(hash_of(cell(p)), index);
    return best;
  }

 private:
  Vec3d cell(const Vec3d& p) const {
    const Vec3d scaled = (0.5 / tolerance_) * p;
    return {std::floor(scaled.x), std::floor(scaled.y), std::floor(scaled.z)};
  }

  const std::vector<Vec3d>& points_;
  double tolerance_;
  std::unordered_multimap<std::uint64_t, std::uint32_t> cells_;
};

}  // namespace

void weld_equal_vertices(Mesh& mesh) {
  std::size_t size = 2;
  while (size < mesh.vertices.size() + mesh.vertices.size() / 4 + 1) size *= 2;
  std::vector<std::uint32_t> slots(size, none);  // open addressing
  std::vector<Vec3d> distinct;
  for (TriangleIndices& triangle : mesh.triangles) {
    for (std::uint32_t& index : triangle) {
      const Vec3d& p = mesh.vertices[index];
      std::size_t slot = hash_of(p) & (size - 1);
      while (slots[slot] != none && !(distinct[slots[slot]] == p)) slot = (slot + 1) & (size - 1);
      if (slots[slot] == none) {
        slots[slot] = static_cast<std::uint32_t>(distinct.size());
        distinct.push_back(p);
      }
      index = slots[slot];
    }
  }
  mesh.vertices = std::move(distinct);
}

std::size_t weld_open_edges(Mesh& mesh, double tolerance) {
  if (!(tolerance > 0)) return 0;
  std::vector<bool> open(mesh.vertices.size());
  EdgeTable(mesh).for_each([&open](const Edge& edge) {
    if (edge.size() % 2 == 1) open[edge.first->low] = open[edge.first->high] = true;
  });
  SparsePoints kept(mesh.vertices, tolerance);
  std::size_t moved = 0;
  for (std::uint32_t i = 0; i < mesh.vertices.size(); ++i) {
    if (!open[i]) continue;
    const std::uint32_t target = kept.snap(i);
    moved += target != i ? 1 : 0;
    mesh.vertices[i] = mesh.vertices[target];
  }
  if (moved > 0) weld_equal_vertices(mesh);
  return moved;
}

}  // namespace aktis
