#include "geometry/mesh/edges.hpp"

#include <algorithm>

namespace aktis {

int Edge::balance() const {
  int sum = 0;
  for (const HalfEdge& half : *this) sum += half.forward ? 1 : -1;
  return sum;
}

EdgeTable::EdgeTable(const Mesh& mesh) : starts_(mesh.vertices.size() + 1) {
  const auto for_each_half = [&mesh](auto&& visit) {
    for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
      const TriangleIndices& t = mesh.triangles[i];
      if (repeats_vertex(t)) continue;
      for (int k = 0; k < 3; ++k) {
        const std::uint32_t a = t[k];
        const std::uint32_t b = t[(k + 1) % 3];
        visit(HalfEdge{std::min(a, b), std::max(a, b), i, a < b});
      }
    }
  };
  // A counting sort by the low vertex leaves only short runs to sort by comparison.
  for_each_half([this](const HalfEdge& half) { ++starts_[half.low + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  halves_.resize(starts_.back());
  std::vector<std::uint32_t> next = starts_;
  for_each_half([&](const HalfEdge& half) { halves_[next[half.low]++] = half; });
  for (std::size_t v = 0; v + 1 < starts_.size(); ++v) {
    std::sort(halves_.begin() + starts_[v], halves_.begin() + starts_[v + 1],
              [](const HalfEdge& a, const HalfEdge& b) {
                return a.high != b.high ? a.high < b.high : a.triangle < b.triangle;
              });
  }
}

Edge EdgeTable::find(std::uint32_t a, std::uint32_t b) const {
  const HalfEdge key{std::min(a, b), std::max(a, b), 0, false};
  const auto [first, last] =
      std::equal_range(halves_.data() + starts_[key.low], halves_.data() + starts_[key.low + 1],
                       key, [](const HalfEdge& p, const HalfEdge& q) { return p.high < q.high; });
  return {first, last};
}

}  // namespace aktis
