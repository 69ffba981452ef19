#include <algorithm>
#include <utility>

#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/shells.hpp"

namespace aktis {
namespace {

/// Union-find over triangles that also knows which of a set must turn to agree with its root.
class Patches {
 public:
  struct Link {
    std::uint32_t to;
    bool turned;
  };

  explicit Patches(std::size_t triangles) : links_(triangles) {
    for (std::uint32_t i = 0; i < triangles; ++i) links_[i] = {i, false};
  }

  Link root(std::uint32_t i) {
    bool turned = false;
    while (links_[i].to != i) {
      const Link parent = links_[links_[i].to];
      links_[i] = {parent.to, links_[i].turned != parent.turned};
      turned = turned != links_[i].turned;
      i = links_[i].to;
    }
    return {i, turned};
  }

  /// Whether the two sides are in one patch and run against each other there.
  bool agree(const HalfEdge& a, const HalfEdge& b) {
    const Link p = root(a.triangle);
    const Link q = root(b.triangle);
    return p.to == q.to && (a.forward != p.turned) != (b.forward != q.turned);
  }

  void join(const HalfEdge& a, const HalfEdge& b) {
    const Link p = root(a.triangle);
    const Link q = root(b.triangle);
    if (p.to == q.to) return;
    const bool turned = (a.forward != p.turned) == (b.forward != q.turned);
    links_[std::max(p.to, q.to)] = {std::min(p.to, q.to), turned};
  }

 private:
  std::vector<Link> links_;
};

/// The sides of `edge` that their own patch does not close, in the order of their triangles.
std::vector<HalfEdge> loose_sides(const Edge& edge, Patches& patches) {
  std::vector<HalfEdge> sides(edge.begin(), edge.end());
  std::stable_sort(sides.begin(), sides.end(), [&](const HalfEdge& a, const HalfEdge& b) {
    return patches.root(a.triangle).to < patches.root(b.triangle).to;
  });
  std::vector<HalfEdge> loose;
  for (const HalfEdge& side : sides) {
    if (!loose.empty() && patches.agree(loose.back(), side)) {
      loose.pop_back();
    } else {
      loose.push_back(side);
    }
  }
  std::sort(loose.begin(), loose.end(),
            [](const HalfEdge& a, const HalfEdge& b) { return a.triangle < b.triangle; });
  return loose;
}

/// Where bodies meet at an edge, pairs its sides. Exporters write one body after another, so
/// neighbours in the file belong together, unless the winding as written says otherwise.
void join_bodies(const Edge& edge, Patches& patches, bool trust_winding) {
  std::vector<HalfEdge> waiting;
  for (const HalfEdge& side : loose_sides(edge, patches)) {
    if (waiting.empty() || (trust_winding && waiting.back().forward == side.forward)) {
      waiting.push_back(side);
    } else {
      patches.join(waiting.back(), side);
      waiting.pop_back();
    }
  }
}

void turn(TriangleIndices& t) { std::swap(t[1], t[2]); }

}  // namespace

std::vector<Shell> wind_shells(Mesh& mesh) {
  const EdgeTable edges(mesh);
  Patches patches(mesh.triangles.size());
  bool balanced = true;
  edges.for_each([&](const Edge& edge) {
    balanced = balanced && edge.balance() == 0;
    if (edge.size() == 2) patches.join(edge.first[0], edge.first[1]);
  });
  edges.for_each([&](const Edge& edge) {
    if (edge.size() > 2) join_bodies(edge, patches, balanced);
  });
  std::vector<Shell> shells;
  std::vector<std::size_t> shell_of(mesh.triangles.size());
  for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const Patches::Link root = patches.root(i);
    if (root.to == i) {
      shell_of[i] = shells.size();
      shells.emplace_back();
    }
    shells[shell_of[root.to]].push_back(i);
    if (root.turned) turn(mesh.triangles[i]);
  }
  return shells;
}

std::size_t orient_outwards(Mesh& mesh) {
  const std::vector<TriangleIndices> before = mesh.triangles;
  const std::vector<Shell> shells = wind_shells(mesh);
  const std::vector<bool> misdirected = misdirected_shells(mesh, shells);
  std::size_t turned = 0;
  for (std::size_t s = 0; s < shells.size(); ++s) {
    for (const std::uint32_t i : shells[s]) {
      if (misdirected[s]) turn(mesh.triangles[i]);
      turned += mesh.triangles[i] != before[i] ? 1 : 0;
    }
  }
  return turned;
}

}  // namespace aktis
