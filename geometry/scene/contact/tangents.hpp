// Curved solids that are tangent to a flat face, as wires are to the box that just holds them. Such
// a solid changes no neighbour of the face, so the face's map needs no cuts for it.
#pragma once

#include <array>
#include <map>

#include "geometry/scene/contact/solid_tree.hpp"

namespace aktis {

class TangentFinder {
 public:
  /// The points of the world where dot(normal, point) is `height`.
  struct Plane {
    Vec3d normal;
    double height;
  };

  /// How solids meet a plane. `other` is also the answer where that is not known.
  enum class Meeting { none, tangent, other };

  TangentFinder(const SceneData& scene, const SolidTree& solids)
      : scene_(scene), solids_(solids), edge_zone_(scene.host_view().edge_zone()) {}

  Meeting of_solid(std::uint32_t placed, const Plane& plane) const;

  /// The closest Meeting of any descendant of a solid. The answer is kept for the solid's other
  /// copies. Each descendant that it looks at takes one from `budget`.
  Meeting of_descendants(std::uint32_t placed, const Plane& plane, std::int64_t& budget);

  /// Whether a tangent solid is so near a point of a plane that a ray there might hit it.
  bool any_near(const Vec3d& point, const Vec3d& normal) const;

 private:
  const SceneData& scene_;
  const SolidTree& solids_;
  double edge_zone_;
  /// By the solid's original, and the plane in its frame, rounded.
  std::map<std::array<double, 5>, Meeting> known_;
};

}  // namespace aktis
