#include "geometry/shapes/booleans/boolean.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/booleans/cleanup.hpp"
#include "geometry/shapes/booleans/exact_solid.hpp"
#include "geometry/shapes/booleans/flush_faces.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

constexpr const char* contact_advice = "move an operand so that they overlap or stay apart";

std::string name_of(Operation operation) {
  if (operation == Operation::unite) return "union";
  return operation == Operation::subtract ? "subtraction" : "intersection";
}

/// Operands are named by their indices from the root, such as "1/0".
std::string child_path(const std::string& path, std::size_t index) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : "/", index);
}

std::string describe(const MeshBoolean& node, const std::string& path) {
  return "the " + name_of(node.operation) + (path.empty() ? "" : " that is operand " + path);
}

Mesh operand_mesh(const Shape& shape, Tolerance tolerance, const std::string& name) {
  if (std::holds_alternative<Wires>(shape)) {
    refuse_shape(name + " is a plane of wires, which cannot be part of a boolean");
  }
  Mesh mesh = make_mesh(shape, tolerance);
  if (!std::holds_alternative<Mesh>(shape)) return mesh;
  const Topology facts = topology(mesh);
  if (!facts.holes.empty()) {
    refuse_shape(name + " is not closed: it has a hole at " + to_text(facts.holes[0].position));
  }
  if (!facts.nonmanifold.empty()) {
    refuse_shape(name + " has more than two faces on the edge at " +
                 to_text(facts.nonmanifold[0].position));
  }
  if (!facts.closed || !(signed_volume(mesh) > 0)) {
    refuse_shape(name + " does not enclose a volume with its faces wound outwards");
  }
  return mesh;
}

/// Appends the tree's shapes, depth first, in the root's frame.
void collect_leaves(const MeshBoolean& node, const Transform& placement, const std::string& path,
                    Tolerance tolerance, std::vector<Mesh>& leaves) {
  if (node.operands.size() < 2) refuse_shape(describe(node, path) + " needs at least two operands");
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const MeshOperand& operand = node.operands[i];
    const Transform to_root = placement * operand.placement;
    if (const auto* inner = std::get_if<MeshBoolean>(&operand.content)) {
      collect_leaves(*inner, to_root, child_path(path, i), tolerance, leaves);
      continue;
    }
    leaves.push_back(operand_mesh(std::get<Shape>(operand.content), tolerance,
                                  "operand " + child_path(path, i)));
    for (Vec3d& vertex : leaves.back().vertices) vertex = to_root.to_outer(vertex);
  }
}

/// The length below which detail is noise from rounding: some thousands of ulps.
double noise_margin(const std::vector<Mesh>& leaves) {
  double extent = 0;
  for (const Mesh& leaf : leaves) {
    for (const Vec3d& vertex : leaf.vertices) extent = std::max(extent, norm(vertex));
  }
  return 1e-12 * extent;
}

/// One operand, or several that lie apart.
struct OperandBatch {
  exact::Solid solid;
  std::vector<Bounds> boxes;  ///< together they hold the solid
};

class BooleanEvaluator {
 public:
  BooleanEvaluator(std::vector<Mesh>& leaves, double margin)
      : leaves_(leaves), pins_(make_flush(leaves, margin)), margin_(margin) {}

  OperandBatch evaluate(const MeshBoolean& node, const std::string& path) {
    OperandBatch result = operand(node, 0, path);
    std::list<OperandBatch> pending;
    for (std::size_t i = 1; i < node.operands.size(); ++i) {
      OperandBatch batch = operand(node, i, path);
      if (node.operation == Operation::unite) {
        result.boxes.insert(result.boxes.end(), batch.boxes.begin(), batch.boxes.end());
      }
      if (node.operation == Operation::intersect || !join_if_apart(pending, batch)) {
        pending.push_back(std::move(batch));
      }
    }
    apply_all(node, path, result.solid, pending);
    return result;
  }

 private:
  OperandBatch operand(const MeshBoolean& node, std::size_t index, const std::string& path) {
    const auto* inner = std::get_if<MeshBoolean>(&node.operands[index].content);
    return inner ? evaluate(*inner, child_path(path, index)) : next_leaf(child_path(path, index));
  }

  OperandBatch next_leaf(const std::string& path) {
    const Mesh& mesh = leaves_[leaves_used_];
    exact::Triangles triangles{{}, mesh.triangles};
    for (const auto& [x, y, z] : mesh.vertices) triangles.vertices.push_back({x, y, z});
    std::optional<exact::Solid> solid = exact::Solid::make(triangles, pins_[leaves_used_++]);
    if (!solid) {
      refuse_shape("operand " + path +
                   " touches itself at a vertex, or has a triangle too thin to resolve");
    }
    rounding_ = std::max(rounding_, mesh.rounding);
    return {std::move(*solid), {bounds_of(mesh.vertices)}};
  }

  /// Appends an operand to a pending batch that it does not come near, if there is one. An
  /// operation's cost grows with the result so far, so a thousand holes are best cut as one.
  bool join_if_apart(std::list<OperandBatch>& pending, const OperandBatch& batch) const {
    const double max_pin_move = 1000 * margin_ + 10 * rounding_;
    const auto is_near = [&](const Bounds& a) {
      return std::any_of(batch.boxes.begin(), batch.boxes.end(),
                         [&](const Bounds& b) { return box_gap(a, b) <= max_pin_move; });
    };
    for (OperandBatch& other : pending) {
      if (std::any_of(other.boxes.begin(), other.boxes.end(), is_near)) continue;
      other.solid.append(batch.solid);
      other.boxes.insert(other.boxes.end(), batch.boxes.begin(), batch.boxes.end());
      return true;
    }
    return false;
  }

  static exact::Outcome apply(Operation operation, exact::Solid& result, exact::Solid& other) {
    if (operation == Operation::unite) return result.unite(other);
    return operation == Operation::subtract ? result.subtract(other) : result.intersect(other);
  }

  /// The order does not matter to the result, so a batch that would leave the solid touching itself
  /// is put off: another may cover the place.
  static void apply_all(const MeshBoolean& node, const std::string& path, exact::Solid& result,
                        std::list<OperandBatch>& pending) {
    while (!pending.empty()) {
      const std::size_t before = pending.size();
      bool crossing = false;
      for (auto batch = pending.begin(); batch != pending.end();) {
        const exact::Outcome outcome = apply(node.operation, result, batch->solid);
        crossing = crossing || outcome == exact::Outcome::self_crossing;
        batch = outcome == exact::Outcome::done ? pending.erase(batch) : std::next(batch);
      }
      if (pending.size() < before) continue;
      if (crossing) {
        refuse_shape(describe(node, path) +
                     " has to cut a solid at a place where that crosses or touches itself");
      }
      refuse_shape(describe(node, path) +
                   " makes a solid that touches itself along an edge (non-manifold); " +
                   contact_advice);
    }
  }

  const std::vector<Mesh>& leaves_;
  std::vector<std::vector<exact::Pin>> pins_;
  double margin_;
  double rounding_ = 0;
  std::size_t leaves_used_ = 0;
};

std::string why_empty(Operation operation) {
  if (operation == Operation::unite) return "so are all of its operands";
  return operation == Operation::subtract ? "nothing of the first operand is left"
                                          : "its operands have no volume in common";
}

std::string flaw_of(const Mesh& mesh, const MeshBoolean& root, double margin) {
  const std::string name = describe(root, "");
  const Topology facts = topology(mesh);
  if (!facts.closed) throw std::logic_error(name + " came out open");
  if (!facts.nonmanifold.empty()) {
    return name + " makes a solid that touches itself along an edge (non-manifold) at " +
           to_text(facts.nonmanifold[0].position);
  }
  const auto place = find_sliver(mesh, margin);
  return place ? name + " leaves a wall or gap of no thickness at " + to_text(*place) : "";
}

}  // namespace

bool booleans_available() { return true; }

Evaluation evaluate_leniently(const MeshBoolean& boolean, Tolerance tolerance) {
  std::vector<Mesh> leaves;
  collect_leaves(boolean, {}, "", tolerance, leaves);
  const double margin = noise_margin(leaves);
  exact::Triangles triangles =
      BooleanEvaluator(leaves, margin).evaluate(boolean, "").solid.rounded();

  Mesh mesh;
  for (const auto& [x, y, z] : triangles.vertices) mesh.vertices.push_back({x, y, z});
  mesh.triangles = std::move(triangles.corners);
  for (const Mesh& leaf : leaves) {
    mesh.rounding = std::max(mesh.rounding, leaf.rounding);
    mesh.facet_error = std::max(mesh.facet_error, leaf.facet_error);
  }
  clean_up(mesh, margin);
  if (mesh.triangles.empty() || signed_volume(mesh) <= margin * area(mesh)) return {};
  std::string flaw = flaw_of(mesh, boolean, margin);
  return {std::move(mesh), std::move(flaw)};
}

Mesh evaluate(const MeshBoolean& boolean, Tolerance tolerance) {
  Evaluation result = evaluate_leniently(boolean, tolerance);
  if (result.mesh.triangles.empty()) {
    refuse_shape(describe(boolean, "") + " is empty: " + why_empty(boolean.operation));
  }
  if (!result.flaw.empty()) refuse_shape(result.flaw + "; " + contact_advice);
  return std::move(result.mesh);
}

}  // namespace aktis
