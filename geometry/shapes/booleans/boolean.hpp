// Union, subtraction and intersection of closed shapes.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/math/transform.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"

namespace aktis {

struct MeshOperand;

struct MeshBoolean {
  Operation operation = Operation::unite;
  std::vector<MeshOperand> operands;  ///< two or more
};

struct MeshOperand {
  /// A mesh must be welded and wound outwards. Wires are refused.
  std::variant<Shape, MeshBoolean> content;
  Transform placement;
};

/// Whether this build has CGAL, without which `evaluate` throws InputError.
bool booleans_available();

/// Evaluates the whole tree in exact arithmetic and rounds once. Primitives are meshed to
/// `tolerance`. The result is closed, welded and wound outwards, and has the largest facet_error
/// and rounding of the operands. Throws InputError with no `where` for an operand that is not a
/// proper solid, and for a result that is empty or touches itself along an edge.
Mesh evaluate(const MeshBoolean& boolean, Tolerance tolerance = {});

struct Evaluation {
  Mesh mesh;         ///< closed; without triangles if the result is empty
  std::string flaw;  ///< if rounding has left it touching itself, how and where
};

/// As `evaluate`, but returns an empty or a flawed result for the caller to judge.
Evaluation evaluate_leniently(const MeshBoolean& boolean, Tolerance tolerance = {});

}  // namespace aktis
