// Makes the winding of a mesh consistent, and outward.
#include <algorithm>
#include <utility>

#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/shells.hpp"

namespace aktis {
namespace {

/// Union-find over triangles that also knows which triangles of a set must be flipped to agree with
/// its root.
class OrientedSets {
 public:
  struct Link {
    std::uint32_t to;
    bool flipped;
  };

  explicit OrientedSets(std::size_t triangles) : links_(triangles) {
    for (std::uint32_t i = 0; i < triangles; ++i) links_[i] = {i, false};
  }

  Link root(std::uint32_t i) {
    bool flipped = false;
    while (links_[i].to != i) {
      const Link parent = links_[links_[i].to];
      links_[i] = {parent.to, links_[i].flipped != parent.flipped};
      flipped = flipped != links_[i].flipped;
      i = links_[i].to;
    }
    return {i, flipped};
  }

  /// Whether two half-edges are in one set, and run in opposite directions once it is consistent.
  bool agree(const HalfEdge& a, const HalfEdge& b) {
    const Link p = root(a.triangle);
    const Link q = root(b.triangle);
    return p.to == q.to && (a.forward != p.flipped) != (b.forward != q.flipped);
  }

  void join(const HalfEdge& a, const HalfEdge& b) {
    const Link p = root(a.triangle);
    const Link q = root(b.triangle);
    if (p.to == q.to) return;
    const bool flipped = (a.forward != p.flipped) == (b.forward != q.flipped);
    links_[std::max(p.to, q.to)] = {std::min(p.to, q.to), flipped};
  }

 private:
  std::vector<Link> links_;
};

/// The half-edges of `edge` that have no opposite in their own set, sorted by triangle.
std::vector<HalfEdge> unpaired_sides(const Edge& edge, OrientedSets& sets) {
  std::vector<HalfEdge> sides(edge.begin(), edge.end());
  std::stable_sort(sides.begin(), sides.end(), [&](const HalfEdge& a, const HalfEdge& b) {
    return sets.root(a.triangle).to < sets.root(b.triangle).to;
  });
  std::vector<HalfEdge> unpaired;
  for (const HalfEdge& side : sides) {
    if (!unpaired.empty() && sets.agree(unpaired.back(), side)) {
      unpaired.pop_back();
    } else {
      unpaired.push_back(side);
    }
  }
  std::sort(unpaired.begin(), unpaired.end(),
            [](const HalfEdge& a, const HalfEdge& b) { return a.triangle < b.triangle; });
  return unpaired;
}

/// Where bodies meet at an edge, pairs its half-edges. Exporters write one body after another, so
/// neighbours in the file belong together, unless the winding as written says otherwise.
void join_bodies(const Edge& edge, OrientedSets& sets, bool trust_winding) {
  std::vector<HalfEdge> waiting;
  for (const HalfEdge& side : unpaired_sides(edge, sets)) {
    if (waiting.empty() || (trust_winding && waiting.back().forward == side.forward)) {
      waiting.push_back(side);
    } else {
      sets.join(waiting.back(), side);
      waiting.pop_back();
    }
  }
}

void flip(TriangleIndices& t) { std::swap(t[1], t[2]); }

}  // namespace

std::vector<Shell> wind_shells(Mesh& mesh) {
  const EdgeTable edges(mesh);
  OrientedSets sets(mesh.triangles.size());
  bool balanced = true;
  edges.for_each([&](const Edge& edge) {
    balanced = balanced && edge.balance() == 0;
    if (edge.size() == 2) sets.join(edge.first[0], edge.first[1]);
  });
  edges.for_each([&](const Edge& edge) {
    if (edge.size() > 2) join_bodies(edge, sets, balanced);
  });
  std::vector<Shell> shells;
  std::vector<std::size_t> shell_of(mesh.triangles.size());
  for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const OrientedSets::Link root = sets.root(i);
    if (root.to == i) {
      shell_of[i] = shells.size();
      shells.emplace_back();
    }
    shells[shell_of[root.to]].push_back(i);
    if (root.flipped) flip(mesh.triangles[i]);
  }
  return shells;
}

std::size_t orient_outwards(Mesh& mesh) {
  const std::vector<TriangleIndices> before = mesh.triangles;
  const std::vector<Shell> shells = wind_shells(mesh);
  const std::vector<bool> misdirected = misdirected_shells(mesh, shells);
  std::size_t flipped = 0;
  for (std::size_t s = 0; s < shells.size(); ++s) {
    for (const std::uint32_t i : shells[s]) {
      if (misdirected[s]) flip(mesh.triangles[i]);
      flipped += mesh.triangles[i] != before[i] ? 1 : 0;
    }
  }
  return flipped;
}

}  // namespace aktis
