// The shapes that photons are traced against: meshes, and exact solids ("primitives"). Primitives
// are centred on their own origin, and their sizes are positive.
#pragma once

#include <stdexcept>
#include <type_traits>
#include <variant>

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
  using Variant = std::variant<Mesh, Kinds...>;
  static_assert((std::is_same_v<std::variant_alternative_t<Kinds::file_code, Variant>, Kinds> &&
                 ...),
                "converted files and hashes store a kind's position in the list");
};

using Shape = PrimitiveKinds<MeshOrKind>::Variant;

/// Calls `function` with the kind that `shape` holds, which must not be a mesh.
template <class Function>
auto visit_kind(const Shape& shape, const Function& function) {
  return std::visit(
      [&](const auto& kind) -> std::invoke_result_t<Function, const Box&> {
        if constexpr (std::is_same_v<decltype(kind), const Mesh&>) {
          throw std::logic_error("a mesh is not a primitive");
        } else {
          return function(kind);
        }
      },
      shape);
}

/// A mesh that stands for a primitive: closed, welded, wound outwards, and with its `facet_error`
/// set. It has `segments` facets to a full circle, and all vertices on the true surface. A shape
/// that is a mesh already comes back as it is.
Mesh tessellate(const Shape& shape, int segments = default_segments);

/// As `tessellate`, but by the rules of the shapes that are always meshed (meshed_solids.hpp), so
/// that the facets of the two kinds match. Bad input throws InputError with no `where`.
Mesh make_mesh(const Shape& shape, Tolerance tolerance = {});

}  // namespace aktis
