#include "geometry/shapes/flush.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "geometry/shapes/mend.hpp"

namespace aktis {
namespace {

struct FacePlane {
  Vec3d normal;
  double offset = 0;
  std::size_t first_owner = 0;
  bool shared = false;

  double height_of(const Vec3d& point) const { return dot(normal, point) - offset; }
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

/// The vertex that stands for each. Two of one mesh are never merged, as that would flatten faces.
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
    const Vec3d area = cross(v[t[1]] - v[t[0]], v[t[2]] - v[t[0]]);
    const Vec3d normal{area.x / norm(area), area.y / norm(area), area.z / norm(area)};
    const FacePlane own{normal, dot(normal, v[t[0]]), soup_.owners[t[0]]};
    // The same from both sides, and off by no more than a few times the normal's uncertainty.
    const double key = std::abs(dot(normal, skew_direction) + own.offset / extent_);
    const double window = std::min(8 * slack_ / height, 1e-3);
    for (auto entry = by_key_.lower_bound(key - window);
         entry != by_key_.end() && entry->first <= key + window; ++entry) {
      FacePlane& plane = planes_[entry->second];
      const auto on_plane = [&](std::uint32_t i) {
        return std::abs(plane.height_of(v[i])) <= slack_;
      };
      if (!std::all_of(t.begin(), t.end(), on_plane)) continue;
      plane.shared = plane.shared || plane.first_owner != own.first_owner;
      return entry->second;
    }
    by_key_.emplace(key, planes_.size());
    planes_.push_back(own);
    return planes_.size() - 1;
  }

  const FacePlane& operator[](std::size_t index) const { return planes_[index]; }

 private:
  const Soup& soup_;
  double slack_;
  double extent_ = 0;
  std::vector<FacePlane> planes_;
  std::multimap<double, std::size_t> by_key_;
};

/// The shared planes through each representative that has any. The fattest triangles, whose normals
/// are known best, define them.
std::map<std::uint32_t, std::set<std::size_t>> shared_planes(
    const Mesh& mesh, const std::vector<std::uint32_t>& first, double slack, PlaneTable& table) {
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
  }
  std::map<std::uint32_t, std::set<std::size_t>> result;
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (!table[planes[k]].shared) continue;
    for (const auto vertex : mesh.triangles[order[k].second]) {
      result[first[vertex]].insert(planes[k]);
    }
  }
  return result;
}

exact::Plane coefficients(const Vec3d& normal, double offset) {
  return {normal.x, normal.y, normal.z, offset};
}

/// Up to three of the candidates that meet within `reach` of the point, completed by holding some
/// of its coordinates fixed.
std::array<exact::Plane, 3> pin_planes(const Vec3d& point, const std::set<std::size_t>& candidates,
                                       const PlaneTable& table, double reach) {
  std::array<exact::Plane, 3> planes{};
  std::vector<Vec3d> axes;  // orthonormal; they span the normals taken so far
  Vec3d moved = point;
  const auto take = [&](const Vec3d& normal, double offset, double least_sine) {
    Vec3d rest = normal;
    for (const Vec3d& axis : axes) rest = rest - dot(rest, axis) * axis;
    if (axes.size() == 3 || norm(rest) < least_sine) return;
    const Vec3d target = moved + ((offset - dot(normal, moved)) / dot(rest, rest)) * rest;
    if (norm(target - point) > reach) return;
    moved = target;
    planes[axes.size()] = coefficients(normal, offset);
    axes.push_back(normalized(rest));
  };
  for (const std::size_t index : candidates) take(table[index].normal, table[index].offset, 1e-6);
  for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
    take(axis, dot(axis, moved), 0.5);
  }
  return planes;
}

}  // namespace

std::vector<std::vector<exact::Pin>> make_flush(std::vector<Mesh>& meshes, double margin) {
  const Soup soup = gather(meshes);
  const double slack = margin + 2 * soup.mesh.rounding;
  const double reach = 100 * margin + 2 * slack;
  const std::vector<std::uint32_t> first = representatives(soup, slack);
  PlaneTable table(soup, slack);
  const auto planes = shared_planes(soup.mesh, first, slack, table);

  std::vector<std::vector<exact::Pin>> pins(meshes.size());
  std::size_t in_soup = 0;
  for (std::size_t owner = 0; owner < meshes.size(); ++owner) {
    for (std::uint32_t vertex = 0; vertex < meshes[owner].vertices.size(); ++vertex) {
      const std::uint32_t representative = first[in_soup++];
      const Vec3d point = soup.mesh.vertices[representative];
      meshes[owner].vertices[vertex] = point;
      if (const auto found = planes.find(representative); found != planes.end()) {
        pins[owner].push_back({vertex, pin_planes(point, found->second, table, reach)});
      }
    }
  }
  return pins;
}

}  // namespace aktis
