#include "io/gdml/solids/evaluate.hpp"

#include <algorithm>
#include <exception>

#include "geometry/mesh/repair.hpp"
#include "geometry/shapes/booleans/cleanup.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"
#include "io/gdml/solids/primitive.hpp"
#include "io/gdml/solids/revolved.hpp"
#include "io/gdml/solids/spherical_shell.hpp"

namespace aktis::solids {
namespace {

/// Merges the operand into an earlier one on its axis, if there is one. Only the first and the
/// latest few are tried, which keeps long lists cheap.
bool merge_into(std::vector<Form>& earlier, Operation operation, const Form& operand) {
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

/// The same solid with no Ball, and with the booleans of coaxial operands done.
Form reduced(const Form& form, int segments) {
  if (const auto* ball = std::get_if<Ball>(&form.content)) {
    return on_its_axis(turned_from(*ball, segments), form.placement);
  }
  if (const auto* turned = std::get_if<Turned>(&form.content)) {
    return on_its_axis(*turned, form.placement);
  }
  const auto* node = std::get_if<Combination>(&form.content);
  if (node == nullptr) return form;
  std::vector<Form> operands;
  for (const Form& given : node->operands) {
    Form operand = reduced(given, segments);
    if (!merge_into(operands, node->operation, operand)) operands.push_back(std::move(operand));
  }
  if (operands.size() == 1) return std::move(operands[0]);
  return {Combination{node->operation, std::move(operands)}, {}};
}

Mesh leaf_mesh(const Form& leaf, int segments) {
  if (const auto* mesh = std::get_if<Mesh>(&leaf.content)) return placed(*mesh, leaf.placement);
  return turned_mesh(leaf, segments);
}

Boolean to_boolean(const Combination& node, int segments) {
  Boolean boolean{node.operation, {}};
  for (const Form& operand : node.operands) {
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
  Operation operation;  ///< that it is an operand of
};

void collect(Boolean& boolean, std::vector<Leaf>& leaves) {
  for (Operand& operand : boolean.operands) {
    if (auto* inner = std::get_if<Boolean>(&operand.content)) {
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
    const std::vector<Vec3d>& v = mesh.vertices;
    const Vec3d n = normalized(cross(v[t[1]] - v[t[0]], v[t[2]] - v[t[0]]));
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

Mesh evaluate_flush(Boolean boolean) {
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
Realised evaluate_grown(Boolean boolean, double least_growth) {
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
    mend(grown.mesh, 4 * steps * step);  // the flaw is among the ledges that growth has made
    drop_degenerate_triangles(grown.mesh);
  }
  Realised result{std::move(grown.mesh), {}, steps * step, false, std::move(grown.flaw)};
  result.mesh.rounding += (result.flaw.empty() ? 1 : 5) * result.growth;
  return result;
}

/// Geant4 allows a solid that touches itself along an edge, which exact booleans cannot hold.
Realised evaluate_somehow(const Boolean& boolean) {
  std::exception_ptr first_failure;
  for (const double growth : {0.0, 3e-7, 1e-5, 3e-4}) {
    try {
      return growth == 0 ? Realised{evaluate_flush(boolean), {}} : evaluate_grown(boolean, growth);
    } catch (const InputError&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const std::logic_error&) {  // CGAL's, at a degeneracy that growth may remove
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

Realised evaluate_form(const Form& given, int segments) {
  const Form form = pruned(reduced(given, segments));
  if (is_empty(form)) return {};
  const auto* node = std::get_if<Combination>(&form.content);
  Realised result = node != nullptr ? evaluate_somehow(to_boolean(*node, segments))
                                    : Realised{leaf_mesh(form, segments), as_primitive(form)};
  weld_equal_vertices(result.mesh);
  if (!result.primitive) result.primitive = as_box(result.mesh);
  return result;
}

bool refine_balls(Form& form, const Mesh& coarse, int segments) {
  if (std::holds_alternative<Ball>(form.content)) return refine_ball(form, coarse, segments);
  bool changed = false;
  if (auto* node = std::get_if<Combination>(&form.content)) {
    for (Form& operand : node->operands)
      changed = refine_balls(operand, coarse, segments) || changed;
  }
  return changed;
}

/// Of the curved leaves of a reduced form, roughly.
double curved_triangles(const Form& form, int segments) {
  if (const auto* turned = std::get_if<Turned>(&form.content)) {
    const double steps = turned->sides > 0 ? 0 : segments * turned->angles.sweep / 360;
    return 2 * steps * static_cast<double>(all_corners(turned->region).size());
  }
  double sum = 0;
  if (const auto* node = std::get_if<Combination>(&form.content)) {
    for (const Form& operand : node->operands) sum += curved_triangles(operand, segments);
  }
  return sum;
}

/// Gives circles of a radius below `limit` a quarter of the segments. Returns whether there are
/// any.
bool coarsen(Form& form, double limit, int segments) {
  if (auto* node = std::get_if<Combination>(&form.content)) {
    bool changed = false;
    for (Form& operand : node->operands) changed = coarsen(operand, limit, segments) || changed;
    return changed;
  }
  limit /= stretch(form.placement);
  if (const auto* ball = std::get_if<Ball>(&form.content);
      ball != nullptr && ball->radius < limit) {
    form.content = turned_from(*ball, segments / 4);
  }
  auto* turned = std::get_if<Turned>(&form.content);
  if (turned == nullptr || turned->sides > 0) return false;
  const bool is_thin_torus = turned->tube_radius > 0 && turned->tube_radius < limit;
  if (is_thin_torus) {
    for (Outline& loop : turned->region) {
      for (std::size_t i = 0; 4 * i < loop.size(); ++i) loop[i] = loop[4 * i];
      loop.resize(loop.size() / 4);
    }
    turned->profile_error = sagitta(turned->tube_radius, segments / 4);
  }
  if (largest_radius(all_corners(turned->region)) < limit) turned->refinement = 0.25;
  return is_thin_torus || turned->refinement < 1;
}

/// Exact booleans take minutes over a frame of pipes, whose roundness hardly matters.
bool coarsen_if_costly(Form& form, int segments) {
  constexpr double most_triangles = 50'000, slender = 0.02;
  if (segments < default_segments || segments % 16 != 0 ||
      !std::holds_alternative<Combination>(form.content))
    return false;
  const Form rest = reduced(form, segments);
  return std::holds_alternative<Combination>(rest.content) &&
         curved_triangles(rest, segments) > most_triangles &&
         coarsen(form, slender * bounds_of(form).diagonal(), segments);
}

}  // namespace

Realised realise(Form form, int segments) {
  form = pruned(std::move(form));
  const bool coarsened = coarsen_if_costly(form, segments);
  Realised result = evaluate_form(form, segments);
  if (std::holds_alternative<Ball>(form.content)) result.primitive = as_primitive(form);
  if (!result.primitive && refine_balls(form, result.mesh, segments)) {
    result = evaluate_form(form, segments);
  }
  result.coarsened = coarsened;
  return result;
}

}  // namespace aktis::solids
