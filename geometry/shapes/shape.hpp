// The shapes that photons are traced against: meshes, primitives and CSG solids. A primitive is a
// simple exact solid with a fast ray test of its own. It is centred on its origin, and its sizes
// are positive.
#pragma once

#include <stdexcept>
#include <type_traits>
#include <variant>

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/kinds/box.hpp"
#include "geometry/shapes/kinds/sphere.hpp"
#include "geometry/shapes/kinds/tube.hpp"
#include "geometry/shapes/kinds/wires.hpp"

namespace aktis {

/// Passes every kind of primitive to `List`. A new kind goes last; see kind.hpp.
template <template <class...> class List>
using PrimitiveKinds = List<Box, Sphere, Tube, Wires>;

template <class... Kinds>
struct MeshOrKind {
  using Variant = std::variant<Mesh, Kinds..., CsgSolid>;
  static_assert((std::is_same_v<std::variant_alternative_t<Kinds::file_code, Variant>, Kinds> &&
                 ...),
                "converted files and hashes store a kind's position in the list");
};

using Shape = PrimitiveKinds<MeshOrKind>::Variant;

inline bool is_primitive(const Shape& shape) {
  return !std::holds_alternative<Mesh>(shape) && !std::holds_alternative<CsgSolid>(shape);
}

/// Calls `function` with the kind that `shape` holds, which must be a primitive.
template <class Function>
auto visit_kind(const Shape& shape, const Function& function) {
  return std::visit(
      [&](const auto& kind) -> std::invoke_result_t<Function, const Box&> {
        if constexpr (std::is_same_v<decltype(kind), const Mesh&> ||
                      std::is_same_v<decltype(kind), const CsgSolid&>) {
          throw std::logic_error("the shape is not a primitive");
        } else {
          return function(kind);
        }
      },
      shape);
}

/// A mesh that stands for a primitive: closed, welded, wound outwards, and with its `facet_error`
/// set. It has `segments` facets to a full circle, and all vertices on the true surface. A shape
/// that is a mesh already comes back as it is. A CSG solid gives its Boundary::approximate.
Mesh tessellate(const Shape& shape, int segments = default_segments);

/// The shape as an operand of a boolean. A plane of wires gives its slab.
CsgNode as_operand(const Shape& shape);

}  // namespace aktis
