// Finds the separators of a flat face: the places where another surface stands on it or passes
// through it. What lies beyond the face changes nowhere else.
#pragma once

#include <optional>

#include "geometry/scene/contact/face_partition.hpp"
#include "geometry/scene/contact/tangents.hpp"

namespace aktis {

/// A flat face in contact, in its solid's frame and wound about its outward normal.
struct FlatFace {
  std::uint32_t number;  ///< as in FaceHit
  ConvexPolygon corners;
  std::optional<Vec3d> point{};  ///< of a primitive's face, which may not fill its corners
};

/// The same in the world, with what meets it.
struct SeparatedFace {
  ConvexPolygon corners;
  Vec3d normal;
  std::vector<Separator> separators{};
  bool has_tangents = false;
};

/// Nothing if the face is too narrow for a map, or has too many separators. Each solid and triangle
/// that it looks at takes one from `budget`.
std::optional<SeparatedFace> find_separators(const SceneData& scene, const SolidTree& solids,
                                             TangentFinder& tangents, std::uint32_t placed,
                                             const FlatFace& face, std::int64_t& budget);

}  // namespace aktis
