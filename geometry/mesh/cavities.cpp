#include <algorithm>
#include <numeric>
#include <optional>

#include "geometry/mesh/bounds.hpp"
#include "geometry/mesh/shells.hpp"

namespace aktis {
namespace {

using Corners = std::array<Vec3d, 3>;

Corners corners_of(const Mesh& mesh, std::uint32_t triangle) {
  const TriangleIndices& t = mesh.triangles[triangle];
  return {mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]};
}

Vec3d normal_of(const Corners& c) { return cross(c[1] - c[0], c[2] - c[0]); }

/// Whether the ray from p along +x meets the triangle. Each side is judged from its lower end, so
/// neighbours agree and a ray through an edge or a corner counts once.
bool ray_meets(const Vec3d& p, const Corners& c) {
  bool within = false;
  for (int k = 0; k < 3; ++k) {
    Vec3d a = c[k];
    Vec3d b = c[(k + 1) % 3];
    if (a.z > b.z) std::swap(a, b);
    if (a.z <= p.z && p.z < b.z && (p.y - a.y) * (b.z - a.z) < (b.y - a.y) * (p.z - a.z)) {
      within = !within;
    }
  }
  if (!within) return false;
  const Vec3d normal = normal_of(c);
  return dot(normal, c[0] - p) * normal.x > 0;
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

  const MeshBounds& bounds() const { return bounds_; }
  double signed_volume() const { return volume_; }

  /// Tries points near the corners of the other's triangles, `depth` below its surface, so that
  /// touching from the outside differs from touching from the inside.
  bool encloses(const Interior& other, double depth) {
    constexpr std::size_t most_triangles = 4096;
    const double inwards = other.volume_ < 0 ? depth : -depth;
    const std::size_t stride = other.shell_.size() / most_triangles + 1;
    for (std::size_t i = 0; i < other.shell_.size(); i += stride) {
      const Corners c = corners_of(mesh_, other.shell_[i]);
      const Vec3d centre = (1.0 / 3) * (c[0] + c[1] + c[2]);
      for (const Vec3d& corner : c) {
        const Vec3d p = fma(inwards, normalized(normal_of(c)), fma(0.9, corner - centre, centre));
        if (!contains(p)) return false;
      }
    }
    return true;
  }

 private:
  bool contains(const Vec3d& p) {
    if (!tree_) {
      std::vector<MeshBounds> boxes(shell_.size());
      for (std::size_t i = 0; i < shell_.size(); ++i) {
        for (const Vec3d& corner : corners_of(mesh_, shell_[i])) boxes[i].add(corner);
      }
      tree_.emplace(boxes);
    }
    bool odd = false;
    tree_->search(
        [&p](const MeshBounds& box) {
          return p.x <= box.upper.x && box.contains({box.upper.x, p.y, p.z}, 0);
        },
        [&](std::uint32_t i) { odd = odd != ray_meets(p, corners_of(mesh_, shell_[i])); });
    return odd;
  }

  const Mesh& mesh_;
  const Shell& shell_;
  MeshBounds bounds_;
  double volume_ = 0;
  std::optional<BoundsTree> tree_;
};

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
  std::vector<MeshBounds> boxes;
  boxes.reserve(order.size());
  for (const std::uint32_t s : order) boxes.push_back(interiors[s].bounds());
  const BoundsTree tree(boxes);
  const double margin = std::max(4 * mesh.rounding, 1e-10 * bounds_of(mesh.vertices).reach());

  std::vector<bool> cavity(shells.size());  // by rank
  std::vector<bool> misdirected(shells.size());
  std::vector<std::uint32_t> around;
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    const Interior& self = interiors[order[rank]];
    around.clear();
    tree.search(
        [&](const MeshBounds& box) {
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
  return misdirected;
}

}  // namespace aktis
