// Makes the winding of each shell of a mesh consistent, and then turns bodies outwards and cavities
// inwards. A shell is a cavity or a body by its nesting.
#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/triangle.hpp"

namespace aktis {
namespace {

/// The indices of the triangles of one connected surface.
using Shell = std::vector<std::uint32_t>;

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

/// Splits a welded mesh into shells, and flips triangles so that each is wound consistently.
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

/// 1 if the ray from p along +x leaves through the triangle, -1 if it enters, else 0. Each edge is
/// tested from its lower end, so neighbours agree and a ray through an edge or a corner counts
/// once.
int crossing_sign(const Vec3d& p, const Triangle& t) {
  bool within = false;
  for (int k = 0; k < 3; ++k) {
    Vec3d a = t.corner[k];
    Vec3d b = t.corner[(k + 1) % 3];
    if (a.z > b.z) std::swap(a, b);
    if (a.z <= p.z && p.z < b.z && (p.y - a.y) * (b.z - a.z) < (b.y - a.y) * (p.z - a.z)) {
      within = !within;
    }
  }
  if (!within) return 0;
  const Vec3d normal = t.normal();
  if (!(dot(normal, t.corner[0] - p) * normal.x > 0)) return 0;
  return normal.x > 0 ? 1 : -1;
}

/// Whether test(point, unit normal) holds near the corners of triangles all over the shell.
template <class Test>
bool holds_all_over(const Mesh& mesh, const Shell& shell, const Test& test) {
  constexpr std::size_t max_triangles = 4096;
  for (std::size_t i = 0; i < shell.size(); i += shell.size() / max_triangles + 1) {
    const Triangle t = triangle_of(mesh, shell[i]);
    const Vec3d centre = t.centroid();
    for (const Vec3d& corner : t.corner) {
      if (!test(fma(0.9, corner - centre, centre), normalized(t.normal()))) return false;
    }
  }
  return true;
}

/// The region that a shell encloses.
class ShellInterior {
 public:
  ShellInterior(const Mesh& mesh, const Shell& shell) : mesh_(mesh), shell_(shell) {
    const Vec3d apex = triangle_of(mesh, shell.front()).corner[0];
    for (const std::uint32_t i : shell) {
      const Triangle t = triangle_of(mesh, i);
      volume_ += dot(t.corner[0] - apex, t.normal()) / 6;
      bounds_.add(t.bounds());
    }
  }

  const Bounds& bounds() const { return bounds_; }
  double signed_volume() const { return volume_; }

  /// Tries points `depth` below the other's surface, so that touching from the outside differs from
  /// touching from the inside.
  bool encloses(const ShellInterior& other, double depth) {
    const double inwards = other.volume_ < 0 ? depth : -depth;
    return holds_all_over(mesh_, other.shell_, [&](const Vec3d& p, const Vec3d& normal) {
      return winding_number(fma(inwards, normal, p)) != 0;
    });
  }

  int winding_number(const Vec3d& p) {
    if (!bvh_) {
      std::vector<Bounds> boxes(shell_.size());
      for (std::size_t i = 0; i < shell_.size(); ++i) {
        boxes[i] = triangle_of(mesh_, shell_[i]).bounds();
      }
      bvh_.emplace(boxes, BinaryBvh::SplitMethod::median);
    }
    int sum = 0;
    bvh_->search(
        [&p](const Bounds& box) {
          return p.x <= box.upper.x && box.contains({box.upper.x, p.y, p.z}, 0);
        },
        [&](std::uint32_t i) { sum += crossing_sign(p, triangle_of(mesh_, shell_[i])); });
    return sum;
  }

 private:
  const Mesh& mesh_;
  const Shell& shell_;
  Bounds bounds_;
  double volume_ = 0;
  std::optional<BinaryBvh> bvh_;
};

/// Whether the whole mesh, as it is, has matter behind each suspect shell. Among bodies that share
/// faces, a shell may be pieced together from the walls of several, and only seem wrong.
bool only_seem_wrong(const Mesh& mesh, const std::vector<Shell>& shells,
                     const std::vector<bool>& suspect, double depth) {
  if (shells.size() < 2) return false;
  Shell all(mesh.triangles.size());
  std::iota(all.begin(), all.end(), 0U);
  ShellInterior whole(mesh, all);
  const auto bounds_matter = [&](const Vec3d& p, const Vec3d& normal) {
    return whole.winding_number(fma(-depth, normal, p)) == 1 &&
           whole.winding_number(fma(depth, normal, p)) >= 0;
  };
  for (std::size_t s = 0; s < shells.size(); ++s) {
    if (suspect[s] && !holds_all_over(mesh, shells[s], bounds_matter)) return false;
  }
  return true;
}

/// For each consistently wound shell, whether it faces the wrong way. One that lies wholly inside a
/// body is a cavity and should face inwards; all others should face outwards.
std::vector<bool> misdirected_shells(const Mesh& mesh, const std::vector<Shell>& shells) {
  std::vector<ShellInterior> interiors;
  interiors.reserve(shells.size());
  for (const Shell& shell : shells) interiors.emplace_back(mesh, shell);
  std::vector<std::uint32_t> order(shells.size());  // largest first
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::abs(interiors[a].signed_volume()) > std::abs(interiors[b].signed_volume());
  });
  std::vector<Bounds> boxes;
  boxes.reserve(order.size());
  for (const std::uint32_t s : order) boxes.push_back(interiors[s].bounds());
  const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
  const double margin = std::max(4 * mesh.rounding, 1e-10 * bounds_of(mesh.vertices).extent());

  std::vector<bool> cavity(shells.size());  // by rank
  std::vector<bool> misdirected(shells.size());
  std::vector<std::uint32_t> around;
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    const ShellInterior& self = interiors[order[rank]];
    around.clear();
    bvh.search(
        [&](const Bounds& box) {
          return box.contains(boxes[rank].lower, margin) && box.contains(boxes[rank].upper, margin);
        },
        [&](std::uint32_t other) {
          if (other < rank) around.push_back(other);
        });
    std::sort(around.rbegin(), around.rend());
    const auto parent = std::find_if(around.begin(), around.end(), [&](std::uint32_t other) {
      return interiors[order[other]].encloses(self, margin);
    });
    cavity[rank] = parent != around.end() && !cavity[*parent];
    misdirected[order[rank]] = cavity[rank] ? self.signed_volume() > 0 : self.signed_volume() < 0;
  }
  if (only_seem_wrong(mesh, shells, misdirected, margin)) misdirected.assign(shells.size(), false);
  return misdirected;
}

}  // namespace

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
