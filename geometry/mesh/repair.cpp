// Welds the vertices of a mesh, and drops its flat and repeated triangles.
#include "geometry/mesh/repair.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/base/intrinsics.hpp"
#include "core/model/process.hpp"
#include "geometry/mesh/edges.hpp"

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

TriangleIndices starting_at(const TriangleIndices& t, std::ptrdiff_t k) {
  return {t[k], t[(k + 1) % 3], t[(k + 2) % 3]};
}

/// If the corners lie on a line, to the precision of double, returns the triangle rotated to start
/// with its longest side.
std::optional<TriangleIndices> as_flat(const Mesh& mesh, const TriangleIndices& t) {
  const Vec3d& a = mesh.vertices[t[0]];
  const Vec3d ab = mesh.vertices[t[1]] - a;
  const Vec3d bc = mesh.vertices[t[2]] - mesh.vertices[t[1]];
  const Vec3d ac = mesh.vertices[t[2]] - a;
  const std::array<double, 3> squares{dot(ab, ab), dot(bc, bc), dot(ac, ac)};
  const auto longest = std::max_element(squares.begin(), squares.end());
  const Vec3d normal = cross(ab, ac);
  constexpr double relative_height = 2e-15;
  const double limit = relative_height * relative_height * *longest * (*longest + dot(a, a));
  if (dot(normal, normal) > limit) return std::nullopt;
  return starting_at(t, longest - squares.begin());
}

/// Dropping a flat triangle (a, c, b) leaves a slit, which closes once every other triangle on the
/// side a-c is split at b.
class SlitCloser {
 public:
  /// `budget` bounds the work on a mesh that is nothing but overlapping flat triangles.
  SlitCloser(const Mesh& mesh, std::size_t budget) : mesh_(mesh), budget_(budget) {}

  /// Appends those pieces of `triangle` that have an area.
  void add(const TriangleIndices& triangle, std::vector<TriangleIndices>& kept) {
    pending_.assign(1, triangle);
    while (!pending_.empty()) {
      const TriangleIndices t = pending_.back();
      pending_.pop_back();
      if (repeats_vertex(t) || split(t)) continue;
      if (const auto flat = as_flat(mesh_, t)) {
        middles_.emplace(std::minmax((*flat)[0], (*flat)[1]), (*flat)[2]);
      } else {
        kept.push_back(t);
      }
    }
  }

  std::size_t slits() const { return middles_.size(); }

 private:
  bool split(const TriangleIndices& triangle) {
    for (int k = 0; k < 3 && budget_ > 0; ++k) {
      const auto [a, c, apex] = starting_at(triangle, k);
      const auto middle = middles_.find(std::minmax(a, c));
      if (middle == middles_.end()) continue;
      pending_.push_back({middle->second, c, apex});
      pending_.push_back({a, middle->second, apex});
      --budget_;
      return true;
    }
    return false;
  }

  const Mesh& mesh_;
  std::size_t budget_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles_;
  std::vector<TriangleIndices> pending_;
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

std::size_t drop_degenerate_triangles(Mesh& mesh) {
  SlitCloser closer(mesh, 4 * mesh.triangles.size() + 1000);
  std::vector<TriangleIndices> kept;
  kept.reserve(mesh.triangles.size());
  std::size_t dropped = 0;
  for (const TriangleIndices& t : mesh.triangles) {
    if (as_flat(mesh, t)) {
      ++dropped;
      closer.add(t, kept);
    } else {
      kept.push_back(t);
    }
  }
  for (std::size_t closed = 0; closed < closer.slits();) {
    closed = closer.slits();
    for (const TriangleIndices& t : std::exchange(kept, {})) closer.add(t, kept);
  }
  mesh.triangles = std::move(kept);
  if (dropped > 0) weld_equal_vertices(mesh);
  return dropped;
}

std::size_t drop_repeated_triangles(Mesh& mesh) {
  std::vector<std::pair<TriangleIndices, std::size_t>> sorted;
  sorted.reserve(mesh.triangles.size());
  for (const TriangleIndices& t : mesh.triangles) {
    const auto lowest = std::min_element(t.begin(), t.end()) - t.begin();
    sorted.emplace_back(starting_at(t, lowest), sorted.size());
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<bool> repeated(sorted.size());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    repeated[sorted[i].second] = sorted[i].first == sorted[i - 1].first;
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < repeated.size(); ++i) {
    if (!repeated[i]) mesh.triangles[count++] = mesh.triangles[i];
  }
  mesh.triangles.resize(count);
  return repeated.size() - count;
}

}  // namespace aktis
