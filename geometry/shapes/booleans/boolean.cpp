#include "geometry/shapes/booleans/boolean.hpp"

#include <algorithm>
#include <list>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/booleans/cleanup.hpp"
#include "geometry/shapes/booleans/exact_solid.hpp"
#include "geometry/shapes/booleans/flush_faces.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellate.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"

namespace aktis {
namespace {

constexpr const char* contact_advice = "move an operand so that they overlap or stay apart";

std::string name_of(Operation operation) {
  if (operation == Operation::unite) return "union";
  return operation == Operation::subtract ? "subtraction" : "intersection";
}

/// Operands are named by their indices from the root, such as "1/0".
std::string child_path(const std::string& path, std::size_t index) {
  return (path.empty() ? "" : path + "/") + std::to_string(index);
}

std::string describe(const Boolean& node, const std::string& path) {
  return "the " + name_of(node.operation) + (path.empty() ? "" : " that is operand " + path);
}

Mesh checked_operand(const Mesh& mesh, const std::string& name) {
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

Mesh mesh_of(const Shape& shape, Tolerance tolerance, const std::string& name) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return checked_operand(*mesh, name);
  if (const auto* box = std::get_if<Box>(&shape)) return tessellate(*box);
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return make_mesh(*sphere, tolerance);
  if (const auto* tube = std::get_if<Tube>(&shape)) return make_mesh(*tube, tolerance);
  refuse_shape(name + " is a plane of wires, which cannot be part of a boolean");
}

/// Appends the tree's shapes, depth first, in the root's frame.
void collect_leaves(const Boolean& node, const Transform& placement, const std::string& path,
                    Tolerance tolerance, std::vector<Mesh>& leaves) {
  if (node.operands.size() < 2) refuse_shape(describe(node, path) + " needs at least two operands");
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Operand& operand = node.operands[i];
    const Transform to_root = placement * operand.placement;
    if (const auto* inner = std::get_if<Boolean>(&operand.content)) {
      collect_leaves(*inner, to_root, child_path(path, i), tolerance, leaves);
      continue;
    }
    leaves.push_back(
        mesh_of(std::get<Shape>(operand.content), tolerance, "operand " + child_path(path, i)));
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

struct Extent {
  Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void include(const Vec3d& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }

  double gap_to(const Extent& other) const {
    const Vec3d above = other.low - high, below = low - other.high;
    return std::max({above.x, above.y, above.z, below.x, below.y, below.z});
  }
};

/// One operand, or several that lie apart.
struct Piece {
  exact::Solid solid;
  std::vector<Extent> extents;  ///< together they hold it
};

class Evaluator {
 public:
  Evaluator(std::vector<Mesh>& leaves, double margin)
      : leaves_(leaves), pins_(make_flush(leaves, margin)), margin_(margin) {}

  Piece evaluate(const Boolean& node, const std::string& path) {
    Piece result = operand(node, 0, path);
    std::list<Piece> pending;
    for (std::size_t i = 1; i < node.operands.size(); ++i) {
      Piece piece = operand(node, i, path);
      if (node.operation == Operation::unite) {
        result.extents.insert(result.extents.end(), piece.extents.begin(), piece.extents.end());
      }
      if (node.operation == Operation::intersect || !join_if_apart(pending, piece)) {
        pending.push_back(std::move(piece));
      }
    }
    apply_all(node, path, result.solid, pending);
    return result;
  }

 private:
  Piece operand(const Boolean& node, std::size_t index, const std::string& path) {
    const auto* inner = std::get_if<Boolean>(&node.operands[index].content);
    return inner ? evaluate(*inner, child_path(path, index)) : next_leaf(child_path(path, index));
  }

  Piece next_leaf(const std::string& path) {
    const Mesh& mesh = leaves_[leaves_used_];
    exact::Triangles triangles{{}, mesh.triangles};
    Extent extent;
    for (const Vec3d& vertex : mesh.vertices) {
      triangles.vertices.push_back({vertex.x, vertex.y, vertex.z});
      extent.include(vertex);
    }
    std::optional<exact::Solid> solid = exact::Solid::make(triangles, pins_[leaves_used_++]);
    if (!solid) {
      refuse_shape("operand " + path +
                   " touches itself at a vertex, or has a triangle too thin to resolve");
    }
    rounding_ = std::max(rounding_, mesh.rounding);
    return {std::move(*solid), {extent}};
  }

  /// An operation costs as much as the result so far is large, so a thousand holes are cut as one.
  bool join_if_apart(std::list<Piece>& pending, const Piece& piece) const {
    const double most_pins_move = 1000 * margin_ + 10 * rounding_;
    const auto near_piece = [&](const Extent& a) {
      return std::any_of(piece.extents.begin(), piece.extents.end(),
                         [&](const Extent& b) { return a.gap_to(b) <= most_pins_move; });
    };
    for (Piece& batch : pending) {
      if (std::any_of(batch.extents.begin(), batch.extents.end(), near_piece)) continue;
      batch.solid.append(piece.solid);
      batch.extents.insert(batch.extents.end(), piece.extents.begin(), piece.extents.end());
      return true;
    }
    return false;
  }

  static exact::Outcome apply(Operation operation, exact::Solid& result, exact::Solid& other) {
    if (operation == Operation::unite) return result.unite(other);
    return operation == Operation::subtract ? result.subtract(other) : result.intersect(other);
  }

  /// The order does not matter to the result, so a piece that would leave the solid touching itself
  /// waits: another may cover the place.
  static void apply_all(const Boolean& node, const std::string& path, exact::Solid& result,
                        std::list<Piece>& pending) {
    while (!pending.empty()) {
      const std::size_t before = pending.size();
      bool crossing = false;
      for (auto piece = pending.begin(); piece != pending.end();) {
        const exact::Outcome outcome = apply(node.operation, result, piece->solid);
        crossing = crossing || outcome == exact::Outcome::self_crossing;
        piece = outcome == exact::Outcome::done ? pending.erase(piece) : std::next(piece);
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

std::string flaw_of(const Mesh& mesh, const Boolean& root, double margin) {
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

Evaluation evaluate_leniently(const Boolean& boolean, Tolerance tolerance) {
  std::vector<Mesh> leaves;
  collect_leaves(boolean, {}, "", tolerance, leaves);
  const double margin = noise_margin(leaves);
  exact::Triangles triangles = Evaluator(leaves, margin).evaluate(boolean, "").solid.rounded();

  Mesh mesh;
  for (const auto& [x, y, z] : triangles.vertices) mesh.vertices.push_back({x, y, z});
  mesh.triangles = std::move(triangles.corners);
  for (const Mesh& leaf : leaves) {
    mesh.rounding = std::max(mesh.rounding, leaf.rounding);
    mesh.facet_error = std::max(mesh.facet_error, leaf.facet_error);
  }
  mend(mesh, margin);
  if (mesh.triangles.empty() || signed_volume(mesh) <= margin * area(mesh)) return {};
  std::string flaw = flaw_of(mesh, boolean, margin);
  return {std::move(mesh), std::move(flaw)};
}

Mesh evaluate(const Boolean& boolean, Tolerance tolerance) {
  Evaluation result = evaluate_leniently(boolean, tolerance);
  if (result.mesh.triangles.empty()) {
    refuse_shape(describe(boolean, "") + " is empty: " + why_empty(boolean.operation));
  }
  if (!result.flaw.empty()) refuse_shape(result.flaw + "; " + contact_advice);
  return std::move(result.mesh);
}

}  // namespace aktis
