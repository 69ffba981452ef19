#include "io/gdml/solids/csg_tree.hpp"

#include <algorithm>

namespace aktis::solids {
namespace {

std::vector<Vec3d> corners_of(const Bounds& box) {
  std::vector<Vec3d> corners;
  for (const double x : {box.lower.x, box.upper.x}) {
    for (const double y : {box.lower.y, box.upper.y}) {
      for (const double z : {box.lower.z, box.upper.z}) corners.push_back({x, y, z});
    }
  }
  return corners;
}

Bounds common(const Bounds& a, const Bounds& b) {
  return {highest(a.lower, b.lower), lowest(a.upper, b.upper)};
}

bool has_volume(const Bounds& box) {
  const Vec3d size = box.size();
  return std::min({size.x, size.y, size.z}) > flush_distance;
}

/// Adds a circle about the leaf's z axis.
void add_circle(Bounds& bounds, Point2 point, const Affine& placement) {
  const auto reach = [&](const Vec3d& row) { return point.x * norm(Point2{row.x, row.y}); };
  const Rotation<double>& m = placement.matrix;
  const Vec3d centre = placement({0, 0, point.y}), half{reach(m.x), reach(m.y), reach(m.z)};
  bounds.add(centre - half);
  bounds.add(centre + half);
}

Bounds bounds_of(const Combination& node) {
  if (node.operands.empty()) return {};
  Bounds bounds = bounds_of(node.operands[0]);
  for (std::size_t i = 1; i < node.operands.size() && node.operation != Operation::subtract; ++i) {
    const Bounds other = bounds_of(node.operands[i]);
    if (node.operation == Operation::intersect) {
      bounds = common(bounds, other);
    } else if (other.lower.x <= other.upper.x) {
      bounds.add(other.lower);
      bounds.add(other.upper);
    }
  }
  return bounds;
}

/// True only if the box lies in the solid. That is tested only for a mesh of a few flat faces.
bool holds(const CsgNode& csg, const Bounds& box) {
  constexpr std::size_t max_triangles = 64;
  const auto* leaf = std::get_if<Mesh>(&csg.content);
  if (leaf == nullptr || leaf->triangles.size() > max_triangles) return false;
  const Mesh mesh = placed(*leaf, csg.placement);
  const std::vector<Vec3d> corners = corners_of(box);
  for (const TriangleIndices& t : mesh.triangles) {
    const Vec3d origin = mesh.vertices[t[0]], normal = normalized(normal_of(mesh, t));
    for (const Vec3d& corner : corners) {
      if (!(dot(normal, corner - origin) <= flush_distance)) return false;
    }
  }
  return true;
}

enum class Effect { some, none, replaces, empties };

Effect effect_on(const CsgNode& first, const Bounds& first_bounds, Operation operation,
                 const CsgNode& other) {
  const Bounds bounds = bounds_of(other);
  if (operation == Operation::unite) {
    return is_empty(other) || holds(first, bounds) ? Effect::none : Effect::some;
  }
  const bool apart = !has_volume(common(first_bounds, bounds));
  if (operation == Operation::subtract) {
    if (apart) return Effect::none;
    return holds(other, first_bounds) ? Effect::empties : Effect::some;
  }
  if (apart) return Effect::empties;
  if (holds(other, first_bounds)) return Effect::none;
  return holds(first, bounds) ? Effect::replaces : Effect::some;
}

template <class... Values>
void append_bytes(std::string& key, const Values&... values) {
  (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

template <class T>
void append_list(std::string& key, const std::vector<T>& list) {
  append_bytes(key, list.size());
  for (const T& value : list) append_bytes(key, value);
}

void append_key(std::string& key, const CsgNode& csg) {
  append_bytes(key, csg.content.index(), csg.placement);
  if (const auto* node = std::get_if<Combination>(&csg.content)) {
    append_bytes(key, node->operation, node->operands.size());
    for (const CsgNode& operand : node->operands) append_key(key, operand);
  } else if (const auto* mesh = std::get_if<Mesh>(&csg.content)) {
    append_bytes(key, mesh->rounding, mesh->facet_error);
    append_list(key, mesh->vertices);
    append_list(key, mesh->triangles);
  } else if (const auto* r = std::get_if<Revolved>(&csg.content)) {
    append_bytes(key, r->angles, r->profile_error, r->tube_radius, r->sides, r->region.size());
    for (const Outline& loop : r->region) append_list(key, loop);
  } else {
    const auto& shell = std::get<SphericalShell>(csg.content);
    append_bytes(key, shell.inner_radius, shell.radius, shell.polar, shell.angles);
  }
}

}  // namespace

double max_scale(const Affine& placement) {
  const Rotation<double> square = inverse(placement.matrix) * placement.matrix;
  const auto sum = [](const Vec3d& r) { return std::abs(r.x) + std::abs(r.y) + std::abs(r.z); };
  return std::sqrt(std::max({sum(square.x), sum(square.y), sum(square.z)}));
}

Mesh placed(Mesh mesh, const Affine& placement) {
  for (Vec3d& vertex : mesh.vertices) vertex = placement(vertex);
  const Rotation<double>& m = placement.matrix;
  if (dot(m.x, cross(m.y, m.z)) < 0) {
    for (TriangleIndices& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  mesh.facet_error *= max_scale(placement);
  mesh.rounding *= max_scale(placement);
  return mesh;
}

bool is_empty(const CsgNode& csg) {
  if (const auto* mesh = std::get_if<Mesh>(&csg.content)) return mesh->triangles.empty();
  if (const auto* revolved = std::get_if<Revolved>(&csg.content)) return revolved->region.empty();
  const auto* node = std::get_if<Combination>(&csg.content);
  return node != nullptr && node->operands.empty();
}

std::vector<CsgNode*> leaves_of(CsgNode& csg) {
  auto* node = std::get_if<Combination>(&csg.content);
  if (node == nullptr) return {&csg};
  std::vector<CsgNode*> leaves;
  for (CsgNode& operand : node->operands) {
    for (CsgNode* leaf : leaves_of(operand)) leaves.push_back(leaf);
  }
  return leaves;
}

Bounds bounds_of(const CsgNode& csg) {
  if (const auto* node = std::get_if<Combination>(&csg.content)) return bounds_of(*node);
  Bounds bounds;
  double error = 0;
  if (const auto* mesh = std::get_if<Mesh>(&csg.content)) {
    for (const Vec3d& vertex : mesh->vertices) bounds.add(csg.placement(vertex));
    error = mesh->facet_error;
  } else if (const auto* revolved = std::get_if<Revolved>(&csg.content)) {
    for (const Point2 point : all_corners(revolved->region))
      add_circle(bounds, point, csg.placement);
    error = revolved->profile_error;
  } else {
    const Rotation<double>& m = csg.placement.matrix;
    const Vec3d half =
        std::get<SphericalShell>(csg.content).radius * Vec3d{norm(m.x), norm(m.y), norm(m.z)};
    bounds = {csg.placement.shift - half, csg.placement.shift + half};
  }
  return bounds.padded(error * max_scale(csg.placement));
}

CsgNode combined(CsgNode first, Operation operation, CsgNode second) {
  const auto node_of = [](CsgNode& csg, Operation wanted) {
    auto* node = std::get_if<Combination>(&csg.content);
    return node != nullptr && node->operation == wanted && !node->operands.empty() ? node : nullptr;
  };
  Combination result{operation, {}};
  if (Combination* chain = node_of(first, operation)) {
    result = std::move(*chain);
  } else {
    result.operands.push_back(std::move(first));
  }
  const Operation spliced = operation == Operation::subtract ? Operation::unite : operation;
  if (Combination* group = node_of(second, spliced)) {
    std::move(group->operands.begin(), group->operands.end(), std::back_inserter(result.operands));
  } else {
    result.operands.push_back(std::move(second));
  }
  return {std::move(result), {}};
}

CsgNode pruned(CsgNode csg) {
  auto* node = std::get_if<Combination>(&csg.content);
  if (node == nullptr || node->operands.empty()) return csg;
  std::vector<CsgNode> kept;
  Bounds first_bounds;
  for (CsgNode& given : node->operands) {
    CsgNode operand = pruned(std::move(given));
    if (kept.empty() && is_empty(operand)) {
      if (node->operation == Operation::unite) continue;
      return {};
    }
    const Effect effect =
        kept.empty() ? Effect::some : effect_on(kept[0], first_bounds, node->operation, operand);
    if (effect == Effect::empties) return {};
    if (effect == Effect::none) continue;
    if (effect == Effect::replaces || kept.empty()) first_bounds = bounds_of(operand);
    (effect == Effect::replaces ? kept[0] : kept.emplace_back()) = std::move(operand);
  }
  if (kept.size() == 1) return std::move(kept[0]);
  return {Combination{node->operation, std::move(kept)}, {}};
}

std::string key_of(const CsgNode& csg) {
  std::string key;
  append_key(key, csg);
  return key;
}

}  // namespace aktis::solids
