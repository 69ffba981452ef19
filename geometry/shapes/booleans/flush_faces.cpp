#include "geometry/shapes/booleans/flush_faces.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "geometry/shapes/booleans/cleanup.hpp"

namespace aktis {
namespace {

/// By vertex: the planes that it lies on and that two meshes share.
using SharedPlanes = std::map<std::uint32_t, std::set<std::size_t>>;

struct FacePlane {
  Vec3d normal;
  TriangleIndices triangle{};             ///< the first triangle in the plane
  std::map<std::size_t, Bounds> patches;  ///< by mesh: around its triangles in the plane
  std::vector<Vec3d> anchors;  ///< points that cannot move onto it, so it must pass through them

  /// Whether a mesh's patch may meet another's. Only then are its vertices pinned, since pins make
  /// the exact numbers long.
  bool is_shared_by(std::size_t owner, double slack) const {
    const Bounds& own = patches.at(owner);
    return std::any_of(patches.begin(), patches.end(), [&](const auto& other) {
      return other.first != owner && box_gap(own, other.second) <= 100 * slack;
    });
  }
};

/// All meshes as one, with the mesh that each vertex came from.
struct Soup {
  Mesh mesh;
  std::vector<std::size_t> owners;
};

Soup gather(const std::vector<Mesh>& meshes) {
  Soup soup;
  for (std::size_t owner = 0; owner < meshes.size(); ++owner) {
    const Mesh& mesh = meshes[owner];
    const auto base = static_cast<std::uint32_t>(soup.owners.size());
    for (const auto& [a, b, c] : mesh.triangles) {
      soup.mesh.triangles.push_back({a + base, b + base, c + base});
    }
    soup.mesh.vertices.insert(soup.mesh.vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
    soup.owners.resize(soup.mesh.vertices.size(), owner);
    soup.mesh.rounding = std::max(soup.mesh.rounding, mesh.rounding);
  }
  return soup;
}

/// For each vertex, the one that it is merged into. Two of one mesh are never merged, as that would
/// flatten faces.
std::vector<std::uint32_t> representatives(const Soup& soup, double slack) {
  std::vector<std::uint32_t> first = first_nearby(soup.mesh.vertices, slack);
  std::vector<std::size_t> last_owner = soup.owners;  // among the members of each group
  for (std::uint32_t vertex = 0; vertex < first.size(); ++vertex) {
    if (last_owner[first[vertex]] == soup.owners[vertex]) first[vertex] = vertex;
    last_owner[first[vertex]] = soup.owners[vertex];
  }
  return first;
}

/// The distinct planes of the triangles that are added.
class PlaneTable {
 public:
  PlaneTable(const Soup& soup, double slack) : soup_(soup), slack_(slack) {
    for (const Vec3d& vertex : soup.mesh.vertices) extent_ = std::max(extent_, norm(vertex));
  }

  /// The index of an earlier plane that holds the triangle, or else of a new one.
  std::size_t add(const TriangleIndices& t, double height) {
    const std::vector<Vec3d>& v = soup_.mesh.vertices;
    const Vec3d area = normal_of(soup_.mesh, t);
    const Vec3d normal{area.x / norm(area), area.y / norm(area), area.z / norm(area)};
    // The key is the same from both sides, and off by at most a few times the normal's uncertainty.
    const double key = std::abs(dot(normal, skew_direction) + dot(normal, v[t[0]]) / extent_);
    const double window = std::min(8 * slack_ / height, 1e-3);
    for (auto entry = by_key_.lower_bound(key - window);
         entry != by_key_.end() && entry->first <= key + window; ++entry) {
      const FacePlane& plane = planes_[entry->second];
      const auto on_plane = [&](std::uint32_t i) {
        return std::abs(dot(plane.normal, v[i] - v[plane.triangle[0]])) <= slack_;
      };
      if (std::all_of(t.begin(), t.end(), on_plane)) return entry->second;
    }
    by_key_.emplace(key, planes_.size());
    planes_.push_back({normal, t, {}, {}});
    return planes_.size() - 1;
  }

  FacePlane& operator[](std::size_t index) { return planes_[index]; }

 private:
  const Soup& soup_;
  double slack_;
  double extent_ = 0;
  std::vector<FacePlane> planes_;
  std::multimap<double, std::size_t> by_key_;
};

/// Finds the shared planes. The fattest triangles, whose normals are known best, define them.
SharedPlanes shared_planes(const Soup& soup, const std::vector<std::uint32_t>& first, double slack,
                           PlaneTable& table) {
  const Mesh& mesh = soup.mesh;
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const double height = altitude(mesh, mesh.triangles[i]);
    if (height > slack) order.emplace_back(-height, i);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::size_t> planes;
  planes.reserve(order.size());
  for (const auto& [minus_height, i] : order) {
    planes.push_back(table.add(mesh.triangles[i], -minus_height));
    for (const auto vertex : mesh.triangles[i]) {
      table[planes.back()].patches[soup.owners[vertex]].add(mesh.vertices[vertex]);
    }
  }
  SharedPlanes result;
  for (std::size_t k = 0; k < order.size(); ++k) {
    const TriangleIndices& triangle = mesh.triangles[order[k].second];
    if (!table[planes[k]].is_shared_by(soup.owners[triangle[0]], slack)) continue;
    for (const auto vertex : triangle) result[first[vertex]].insert(planes[k]);
  }
  return result;
}

exact::Triple triple(const Vec3d& a) { return {a.x, a.y, a.z}; }

/// The exact plane through as many of the anchors as a plane can pass through, or else through its
/// triangle.
exact::Plane exact_plane(const FacePlane& plane, const std::vector<Vec3d>& vertices, double slack) {
  std::vector<Vec3d> corners;
  for (const std::uint32_t corner : plane.triangle) corners.push_back(vertices[corner]);
  const Vec3d a = plane.anchors.empty() ? corners[0] : plane.anchors[0];
  exact::Plane result{triple(a), triple(plane.normal), {}};
  if (plane.anchors.size() < 2) return result;
  const auto farthest = [](const std::vector<Vec3d>& points, const auto& distance) {
    return *std::max_element(points.begin(), points.end(), [&](const Vec3d& p, const Vec3d& q) {
      return distance(p) < distance(q);
    });
  };
  const Vec3d b = farthest(plane.anchors, [&](const Vec3d& p) { return norm(p - a); });
  const auto from_line = [&](const Vec3d& p) { return norm(cross(normalized(b - a), p - a)); };
  Vec3d c = farthest(plane.anchors, from_line);
  if (!(from_line(c) > 100 * slack)) c = farthest(corners, from_line);
  if (from_line(c) > 100 * slack) result.others = {triple(b), triple(c)};
  return result;
}

/// Chooses three planes that meet within `reach` of a point.
class PinBuilder {
 public:
  PinBuilder(const Vec3d& point, double reach) : point_(point), moved_(point), reach_(reach) {}

  /// Ignores a plane that is nearly implied by the others, or would take the point too far.
  void offer(const exact::Plane& plane, double least_sine) {
    const auto vector = [](const exact::Triple& t) { return Vec3d{t[0], t[1], t[2]}; };
    const Vec3d origin = vector(plane.point);
    const Vec3d normal = plane.others ? normalized(cross(vector((*plane.others)[0]) - origin,
                                                         vector((*plane.others)[1]) - origin))
                                      : vector(plane.normal);
    Vec3d rest = normal;
    for (const Vec3d& axis : axes_) rest = rest - dot(rest, axis) * axis;
    if (axes_.size() == 3 || norm(rest) < least_sine) return;
    const Vec3d target = moved_ + (dot(normal, origin - moved_) / dot(rest, rest)) * rest;
    if (norm(target - point_) > reach_) return;
    moved_ = target;
    planes_[axes_.size()] = plane;
    axes_.push_back(normalized(rest));
  }

  /// Completes the three planes by holding coordinates fixed. Any direction that is still free has
  /// more than half of its length along some axis.
  std::array<exact::Plane, 3> finish() {
    for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
      offer({triple(moved_), triple(axis), {}}, 0.5);
    }
    return planes_;
  }

 private:
  Vec3d point_, moved_;
  double reach_;
  std::array<exact::Plane, 3> planes_{};
  std::vector<Vec3d> axes_;  // orthonormal; they span the normals of the planes taken
};

/// A vertex can be moved onto three planes. One on more, such as a cone's tip, stays where it is
/// and becomes an anchor of each.
std::map<std::uint32_t, std::array<exact::Plane, 3>> pin_planes(const Mesh& mesh,
                                                                const SharedPlanes& shared,
                                                                PlaneTable& table, double slack,
                                                                double reach) {
  for (const auto& [vertex, planes] : shared) {
    if (planes.size() <= 3) continue;
    for (const std::size_t index : planes) table[index].anchors.push_back(mesh.vertices[vertex]);
  }
  std::map<std::size_t, exact::Plane> exact_planes;
  std::map<std::uint32_t, std::array<exact::Plane, 3>> result;
  for (const auto& [vertex, planes] : shared) {
    if (planes.size() > 3) continue;
    PinBuilder builder(mesh.vertices[vertex], reach);
    for (const std::size_t index : planes) {
      const auto [entry, is_new] = exact_planes.try_emplace(index);
      if (is_new) entry->second = exact_plane(table[index], mesh.vertices, slack);
      builder.offer(entry->second, 1e-6);
    }
    result[vertex] = builder.finish();
  }
  return result;
}

}  // namespace

std::vector<std::vector<exact::Pin>> make_flush(std::vector<Mesh>& meshes, double margin) {
  const Soup soup = gather(meshes);
  const double slack = margin + 2 * soup.mesh.rounding;
  const double reach = 100 * margin + 2 * slack;
  const std::vector<std::uint32_t> first = representatives(soup, slack);
  PlaneTable table(soup, slack);
  const SharedPlanes shared = shared_planes(soup, first, slack, table);
  const auto planes = pin_planes(soup.mesh, shared, table, slack, reach);

  std::vector<std::vector<exact::Pin>> pins(meshes.size());
  std::size_t in_soup = 0;
  for (std::size_t owner = 0; owner < meshes.size(); ++owner) {
    for (std::uint32_t vertex = 0; vertex < meshes[owner].vertices.size(); ++vertex) {
      const std::uint32_t representative = first[in_soup++];
      meshes[owner].vertices[vertex] = soup.mesh.vertices[representative];
      if (const auto found = planes.find(representative); found != planes.end()) {
        pins[owner].push_back({vertex, found->second});
      }
    }
  }
  return pins;
}

}  // namespace aktis
