#include <algorithm>
#include <numeric>
#include <optional>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/mesh/shells.hpp"

namespace aktis {
namespace {

using Corners = std::array<Vec3d, 3>;

Corners corners_of(const Mesh& mesh, std::uint32_t triangle) {
  const TriangleIndices& t = mesh.triangles[triangle];
  return {mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]};
}

Vec3d normal_of(const Corners& c) { return cross(c[1] - c[0], c[2] - c[0]); }

/// 1 if the ray from p along +x leaves through the triangle, -1 if it enters, else 0. Each side is
/// judged from its lower end, so neighbours agree and a ray through an edge or a corner counts
/// once.
int crossing(const Vec3d& p, const Corners& c) {
  bool within = false;
  for (int k = 0; k < 3; ++k) {
    Vec3d a = c[k];
    Vec3d b = c[(k + 1) % 3];
    if (a.z > b.z) std::swap(a, b);
    if (a.z <= p.z && p.z < b.z && (p.y - a.y) * (b.z - a.z) < (b.y - a.y) * (p.z - a.z)) {
      within = !within;
    }
  }
  if (!within) return 0;
  const Vec3d normal = normal_of(c);
  if (!(dot(normal, c[0] - p) * normal.x > 0)) return 0;
  return normal.x > 0 ? 1 : -1;
}

/// Whether test(point, unit normal) holds near the corners of triangles all over the shell.
template <class Test>
bool holds_all_over(const Mesh& mesh, const Shell& shell, const Test& test) {
  constexpr std::size_t most_triangles = 4096;
  for (std::size_t i = 0; i < shell.size(); i += shell.size() / most_triangles + 1) {
    const Corners c = corners_of(mesh, shell[i]);
    const Vec3d centre = (1.0 / 3) * (c[0] + c[1] + c[2]);
    for (const Vec3d& corner : c) {
      if (!test(fma(0.9, corner - centre, centre), normalized(normal_of(c)))) return false;
    }
  }
  return true;
}

/// What a shell encloses.
class Interior {
 public:
  Interior(const Mesh& mesh, const Shell& shell) : mesh_(mesh), shell_(shell) {
    const Vec3d apex = corners_of(mesh, shell.front())[0];
    for (const std::uint32_t i : shell) {
      const Corners c = corners_of(mesh, i);
      volume_ += dot(c[0] - apex, normal_of(c)) / 6;
      for (const Vec3d& corner : c) bounds_.add(corner);
    }
  }

  const Bounds& bounds() const { return bounds_; }
  double signed_volume() const { return volume_; }

  /// Tries points `depth` below the other's surface, so that touching from the outside differs from
  /// touching from the inside.
  bool encloses(const Interior& other, double depth) {
    const double inwards = other.volume_ < 0 ? depth : -depth;
    return holds_all_over(mesh_, other.shell_, [&](const Vec3d& p, const Vec3d& normal) {
      return winding_number(fma(inwards, normal, p)) != 0;
    });
  }

  int winding_number(const Vec3d& p) {
    if (!tree_) {
      std::vector<Bounds> boxes(shell_.size());
      for (std::size_t i = 0; i < shell_.size(); ++i) {
        for (const Vec3d& corner : corners_of(mesh_, shell_[i])) boxes[i].add(corner);
      }
      tree_.emplace(boxes, BinaryBvh::SplitMethod::median);
    }
    int sum = 0;
    tree_->search(
        [&p](const Bounds& box) {
          return p.x <= box.upper.x && box.contains({box.upper.x, p.y, p.z}, 0);
        },
        [&](std::uint32_t i) { sum += crossing(p, corners_of(mesh_, shell_[i])); });
    return sum;
  }

 private:
  const Mesh& mesh_;
  const Shell& shell_;
  Bounds bounds_;
  double volume_ = 0;
  std::optional<BinaryBvh> tree_;
};

/// Whether the whole mesh, as it is, has matter behind each suspect shell. Among bodies that share
/// faces, a shell may be pieced together from the walls of several, and only seem wrong.
bool only_seem_wrong(const Mesh& mesh, const std::vector<Shell>& shells,
                     const std::vector<bool>& suspect, double depth) {
  if (shells.size() < 2) return false;
  Shell all(mesh.triangles.size());
  std::iota(all.begin(), all.end(), 0U);
  Interior whole(mesh, all);
  const auto bounds_matter = [&](const Vec3d& p, const Vec3d& normal) {
    return whole.winding_number(fma(-depth, normal, p)) == 1 &&
           whole.winding_number(fma(depth, normal, p)) >= 0;
  };
  for (std::size_t s = 0; s < shells.size(); ++s) {
    if (suspect[s] && !holds_all_over(mesh, shells[s], bounds_matter)) return false;
  }
  return true;
}

}  // namespace

std::vector<bool> misdirected_shells(const Mesh& mesh, const std::vector<Shell>& shells) {
  std::vector<Interior> interiors;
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
  const BinaryBvh tree(boxes, BinaryBvh::SplitMethod::median);
  const double margin = std::max(4 * mesh.rounding, 1e-10 * bounds_of(mesh.vertices).extent());

  std::vector<bool> cavity(shells.size());  // by rank
  std::vector<bool> misdirected(shells.size());
  std::vector<std::uint32_t> around;
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    const Interior& self = interiors[order[rank]];
    around.clear();
    tree.search(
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

}  // namespace aktis
