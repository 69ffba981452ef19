// The triangles around each edge of a welded mesh.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// One side of one triangle.
struct HalfEdge {
  std::uint32_t low, high;  ///< its vertices; low < high
  std::uint32_t triangle;
  bool forward;  ///< the triangle runs from low to high
};

/// The half-edges that share two vertices.
struct Edge {
  const HalfEdge* first;
  const HalfEdge* last;

  const HalfEdge* begin() const { return first; }
  const HalfEdge* end() const { return last; }
  std::size_t size() const { return static_cast<std::size_t>(last - first); }
  /// The number of forward half-edges less that of backward ones; 0 in a closed mesh.
  int balance() const;
};

/// All the edges of a mesh. It leaves out triangles that name a vertex twice.
class EdgeTable {
 public:
  explicit EdgeTable(const Mesh& mesh);

  /// Empty if no triangle joins the two vertices.
  Edge find(std::uint32_t a, std::uint32_t b) const;

  template <class Visit>
  void for_each(Visit&& visit) const {
    const HalfEdge* const end = halves_.data() + halves_.size();
    for (const HalfEdge* first = halves_.data(); first != end;) {
      const HalfEdge* last = first + 1;
      while (last != end && last->low == first->low && last->high == first->high) ++last;
      visit(Edge{first, last});
      first = last;
    }
  }

 private:
  std::vector<HalfEdge> halves_;       ///< by low, high and triangle
  std::vector<std::uint32_t> starts_;  ///< in halves_, for each low vertex
};

/// Union-find; a set's root is its smallest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  std::uint32_t root(std::uint32_t i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parents_[a < b ? b : a] = a < b ? a : b;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

inline bool repeats_vertex(const TriangleIndices& t) {
  return t[0] == t[1] || t[1] == t[2] || t[2] == t[0];
}

}  // namespace aktis
