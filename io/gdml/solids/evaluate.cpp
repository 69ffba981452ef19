// Evaluates a CSG tree to a mesh, and to an exact primitive where it is one.
#include <algorithm>
#include <exception>

#include "geometry/mesh/repair.hpp"
#include "geometry/shapes/booleans/cleanup.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"
#include "io/gdml/solids/revolved.hpp"
#include "io/gdml/solids/stages.hpp"

namespace aktis::solids {
namespace {

ConvertedSolid converted(Shape shape, const Transform& placement) {
  return {std::make_shared<const Shape>(std::move(shape)), placement};
}

std::optional<ConvertedSolid> as_sphere(const SphericalShell& shell, const Affine& placement) {
  if (shell.inner_radius > 0 || !shell.has_all_angles()) return {};
  const Rotation<double>& m = placement.matrix;
  const double scale = norm(m.x);
  if (std::abs(max_scale(placement) / scale - 1) + std::abs(norm(m.y) / scale - 1) +
          std::abs(norm(m.z) / scale - 1) >
      1e-12) {
    return {};
  }
  return converted(Sphere{shell.radius * (std::abs(scale - 1) < 1e-14 ? 1 : scale)},
                   {{}, placement.shift});
}

std::optional<ConvertedSolid> as_tube(const Revolved& revolved, const Affine& placement) {
  if (revolved.sides > 0 || revolved.region.size() != 1 || revolved.region[0].size() != 4 ||
      orthonormality_error(placement.matrix) > 1e-14) {
    return {};
  }
  Bounds box;
  for (const Point2 point : revolved.region[0]) box.add(Vec3d{point.x, 0, point.y});
  for (const auto [r, z] : revolved.region[0]) {
    if (std::min(r - box.lower.x, box.upper.x - r) > flush_distance) return {};
    if (std::min(z - box.lower.z, box.upper.z - z) > flush_distance) return {};
  }
  return converted(Tube{box.upper.x, box.upper.z - box.lower.z, box.lower.x, revolved.angles.start,
                        revolved.angles.sweep},
                   {placement.matrix, placement({0, 0, (box.lower.z + box.upper.z) / 2})});
}

/// The box along these axes, if every triangle lies in one of its faces.
std::optional<ConvertedSolid> as_box_along(const Mesh& mesh, const Rotation<double>& axes) {
  std::vector<Vec3d> local;
  local.reserve(mesh.vertices.size());
  for (const Vec3d& vertex : mesh.vertices) local.push_back(axes * vertex);
  const Bounds box = aktis::bounds_of(local);
  const auto faces_at = [&](std::uint32_t vertex) {
    const Vec3d low = local[vertex] - box.lower, high = box.upper - local[vertex];
    unsigned faces = 0;
    for (const double gap : {low.x, low.y, low.z, high.x, high.y, high.z}) {
      faces = 2 * faces + (gap <= flush_distance ? 1 : 0);
    }
    return faces;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    if ((faces_at(a) & faces_at(b) & faces_at(c)) == 0) return {};
  }
  return converted(Box{box.size()}, {inverse(axes), unrotate(axes, box.centre())});
}

/// The box that a closed mesh is, if any.
std::optional<ConvertedSolid> as_box(const Mesh& mesh) {
  if (mesh.triangles.empty()) return {};
  if (auto box = as_box_along(mesh, {})) return box;
  const Vec3d z = normalized(normal_of(mesh, mesh.triangles[0]));
  for (const TriangleIndices& triangle : mesh.triangles) {
    const Vec3d across = cross(z, normalized(normal_of(mesh, triangle)));
    if (!(norm(across) > 0.5)) continue;
    const Vec3d y = normalized(across);
    return as_box_along(mesh, {cross(y, z), y, z});
  }
  return {};
}

/// The box, sphere or tube that a leaf is, if any. A Revolved must be canonical.
std::optional<ConvertedSolid> as_primitive(const CsgNode& leaf) {
  if (const auto* shell = std::get_if<SphericalShell>(&leaf.content))
    return as_sphere(*shell, leaf.placement);
  if (const auto* revolved = std::get_if<Revolved>(&leaf.content)) {
    return as_tube(*revolved, leaf.placement);
  }
  const auto* mesh = std::get_if<Mesh>(&leaf.content);
  return mesh == nullptr ? std::nullopt : as_box(placed(*mesh, leaf.placement));
}

/// Merges the operand into an earlier one on its axis, if there is one. Only the first and the
/// latest few are tried, which keeps long lists cheap.
bool merge_into(std::vector<CsgNode>& earlier, Operation operation, const CsgNode& operand) {
  constexpr std::size_t latest = 8;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (i > 0 && i + latest < earlier.size()) i = earlier.size() - latest;
    const bool both_subtracted = operation == Operation::subtract && i > 0;
    if (auto both = merged(earlier[i], both_subtracted ? Operation::unite : operation, operand)) {
      earlier[i] = std::move(*both);
      return true;
    }
  }
  return false;
}

/// The same solid with every SphericalShell as a Revolved, and with the booleans of coaxial
/// operands done.
CsgNode reduced(const CsgNode& csg, int segments) {
  if (const auto* shell = std::get_if<SphericalShell>(&csg.content)) {
    return canonical(revolved_from(*shell, segments), csg.placement);
  }
  if (const auto* revolved = std::get_if<Revolved>(&csg.content)) {
    return canonical(*revolved, csg.placement);
  }
  const auto* node = std::get_if<Combination>(&csg.content);
  if (node == nullptr) return csg;
  std::vector<CsgNode> operands;
  for (const CsgNode& given : node->operands) {
    CsgNode operand = reduced(given, segments);
    if (!merge_into(operands, node->operation, operand)) operands.push_back(std::move(operand));
  }
  if (operands.size() == 1) return std::move(operands[0]);
  return {Combination{node->operation, std::move(operands)}, {}};
}

Mesh leaf_mesh(const CsgNode& leaf, int segments) {
  if (const auto* mesh = std::get_if<Mesh>(&leaf.content)) return placed(*mesh, leaf.placement);
  return revolved_mesh(leaf, segments);
}

MeshBoolean to_boolean(const Combination& node, int segments) {
  MeshBoolean boolean{node.operation, {}};
  for (const CsgNode& operand : node.operands) {
    if (const auto* inner = std::get_if<Combination>(&operand.content)) {
      boolean.operands.push_back({to_boolean(*inner, segments), {}});
    } else {
      boolean.operands.push_back({Shape{leaf_mesh(operand, segments)}, {}});
    }
  }
  return boolean;
}

struct Leaf {
  Mesh* mesh;
  Operation operation;  ///< of the boolean that it is an operand of
};

void collect(MeshBoolean& boolean, std::vector<Leaf>& leaves) {
  for (MeshOperand& operand : boolean.operands) {
    if (auto* inner = std::get_if<MeshBoolean>(&operand.content)) {
      collect(*inner, leaves);
    } else {
      leaves.push_back({&std::get<Mesh>(std::get<Shape>(operand.content)), boolean.operation});
    }
  }
}

/// Moves the faces outwards by about `distance`, and the vertices by no more than ten times that.
void grow(Mesh& mesh, double distance) {
  // Each vertex moves by the damped least-squares solution d of n . d = 1 over its faces.
  constexpr double damping = 3e-3;
  std::vector<Rotation<double>> matrices(mesh.vertices.size(),
                                         scaling(damping, damping, damping).matrix);
  std::vector<Vec3d> sums(mesh.vertices.size());
  for (const TriangleIndices& t : mesh.triangles) {
    const Vec3d n = normalized(normal_of(mesh, t));
    for (const std::uint32_t corner : t) {
      Rotation<double>& m = matrices[corner];
      m = {m.x + n.x * n, m.y + n.y * n, m.z + n.z * n};
      sums[corner] = sums[corner] + n;
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const Vec3d move = solve(matrices[i], sums[i]);
    mesh.vertices[i] = mesh.vertices[i] + (distance / std::max(1.0, norm(move) / 10)) * move;
  }
}

Mesh evaluate_flush(MeshBoolean boolean) {
  std::vector<Leaf> leaves;
  collect(boolean, leaves);
  for (const Leaf& leaf : leaves) {
    leaf.mesh->rounding = std::max(leaf.mesh->rounding, flush_distance / 2);
  }
  Evaluation result = evaluate_leniently(boolean);
  if (!result.flaw.empty()) throw InputError("", result.flaw);
  return std::move(result.mesh);
}

/// Each operand grows more than those before it, so it sticks out wherever it was flush with them
/// and overlaps wherever it touched. Those of an intersection shrink.
EvaluatedSolid evaluate_grown(MeshBoolean boolean, double least_growth) {
  std::vector<Leaf> leaves;
  collect(boolean, leaves);
  double reach = 0;
  for (const Leaf& leaf : leaves)
    reach = std::max(reach, aktis::bounds_of(leaf.mesh->vertices).extent());
  const auto steps = static_cast<double>(leaves.size() - 1);
  const double step = std::max({least_growth / steps, least_growth / 30, 3e-11 * reach});
  double distance = 0;
  for (const Leaf& leaf : leaves) {
    grow(*leaf.mesh, leaf.operation == Operation::intersect ? -distance : distance);
    distance += step;
  }
  Evaluation grown = evaluate_leniently(boolean);
  if (!grown.flaw.empty()) {
    clean_up(grown.mesh, 4 * steps * step);  // the flaw is among the ledges that growth has made
    drop_degenerate_triangles(grown.mesh);
  }
  EvaluatedSolid result{std::move(grown.mesh), {}, steps * step, false, std::move(grown.flaw)};
  result.mesh.rounding += (result.flaw.empty() ? 1 : 5) * result.growth;
  return result;
}

/// Geant4 allows a solid that touches itself along an edge, which exact booleans cannot represent.
/// So after a failure the operands are grown, by more each time.
EvaluatedSolid evaluate_with_retries(const MeshBoolean& boolean) {
  std::exception_ptr first_failure;
  for (const double growth : {0.0, 3e-7, 1e-5, 3e-4}) {
    try {
      return growth == 0 ? EvaluatedSolid{evaluate_flush(boolean), {}}
                         : evaluate_grown(boolean, growth);
    } catch (const InputError&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const std::logic_error&) {  // CGAL's, at a degeneracy that growth may remove
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

EvaluatedSolid evaluate_tree(const CsgNode& given, int segments) {
  const CsgNode csg = pruned(reduced(given, segments));
  if (is_empty(csg)) return {};
  const auto* node = std::get_if<Combination>(&csg.content);
  EvaluatedSolid result = node != nullptr
                              ? evaluate_with_retries(to_boolean(*node, segments))
                              : EvaluatedSolid{leaf_mesh(csg, segments), as_primitive(csg)};
  weld_equal_vertices(result.mesh);
  if (!result.primitive) result.primitive = as_box(result.mesh);
  return result;
}

/// Gives a leaf's circles of a radius below `limit` a quarter of the segments. False if it has
/// none.
bool coarsen(CsgNode& csg, double limit, int segments) {
  limit /= max_scale(csg.placement);
  if (const auto* shell = std::get_if<SphericalShell>(&csg.content);
      shell != nullptr && shell->radius < limit) {
    csg.content = revolved_from(*shell, segments / 4);
  }
  auto* revolved = std::get_if<Revolved>(&csg.content);
  if (revolved == nullptr || revolved->sides > 0) return false;
  const bool is_thin_torus = revolved->tube_radius > 0 && revolved->tube_radius < limit;
  if (is_thin_torus) {
    for (Outline& loop : revolved->region) {
      for (std::size_t i = 0; 4 * i < loop.size(); ++i) loop[i] = loop[4 * i];
      loop.resize(loop.size() / 4);
    }
    revolved->profile_error = sagitta(revolved->tube_radius, segments / 4);
  }
  if (largest_radius(all_corners(revolved->region)) < limit) revolved->refinement = 0.25;
  return is_thin_torus || revolved->refinement < 1;
}

/// Exact booleans take minutes over a frame of pipes, whose roundness hardly matters.
bool coarsen_if_costly(CsgNode& csg, int segments) {
  constexpr double max_triangles = 50'000, slender = 0.02;
  if (segments < default_segments || segments % 16 != 0 ||
      !std::holds_alternative<Combination>(csg.content))
    return false;
  CsgNode rest = reduced(csg, segments);
  if (!std::holds_alternative<Combination>(rest.content)) return false;
  double curved_triangles = 0;  // roughly
  for (const CsgNode* leaf : leaves_of(rest)) {
    const auto* revolved = std::get_if<Revolved>(&leaf->content);
    if (revolved == nullptr || revolved->sides > 0) continue;
    const double steps = segments * revolved->angles.sweep / 360;
    curved_triangles += 2 * steps * static_cast<double>(all_corners(revolved->region).size());
  }
  if (curved_triangles <= max_triangles) return false;
  const double limit = slender * bounds_of(csg).diagonal();
  bool changed = false;
  for (CsgNode* leaf : leaves_of(csg)) changed = coarsen(*leaf, limit, segments) || changed;
  return changed;
}

}  // namespace

EvaluatedSolid evaluate_solid(CsgNode csg, int segments) {
  csg = pruned(std::move(csg));
  const bool coarsened = coarsen_if_costly(csg, segments);
  EvaluatedSolid result = evaluate_tree(csg, segments);
  if (std::holds_alternative<SphericalShell>(csg.content)) result.primitive = as_primitive(csg);
  bool refined = false;
  for (CsgNode* leaf : leaves_of(csg)) {
    if (result.primitive || !std::holds_alternative<SphericalShell>(leaf->content)) continue;
    if (refine_shell(*leaf, result.mesh, segments)) refined = true;
  }
  if (refined) result = evaluate_tree(csg, segments);
  result.coarsened = coarsened;
  return result;
}

}  // namespace aktis::solids
