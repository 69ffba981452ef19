// An exact solid of any kind, as kernels and set-up read it. Each member here calls the member of
// the same name in the kind's `Prepared` type. All are in the solid's own frame unless they take a
// placement.
#pragma once

#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tagged_union.hpp"

namespace aktis {

template <class... Kinds>
using PreparedUnion = TaggedUnion<typename Kinds::Prepared...>;

class Primitive : public PrimitiveKinds<PreparedUnion> {
 public:
  using TaggedUnion::TaggedUnion;

  /// Half the size of a box about the origin that holds the solid; a data member of each kind.
  AKTIS_FUNCTION Vec3d half() const {
    return visit([](const auto& solid) { return solid.half; });
  }

  /// Tests the ray against every face.
  AKTIS_FUNCTION void intersect(FirstHit& ray) const { visit(Intersect{ray}); }

  /// Positive inside. Its magnitude is at most the distance to the surface, and equals that near a
  /// face.
  AKTIS_FUNCTION double depth(const Vec3d& point) const {
    return visit([&](const auto& solid) { return solid.depth(point); });
  }

  /// The form that traversal tests first, for a ray whose error is at most `pad`. A kind that has
  /// none returns `{}`, and every ray then gets the exact test.
  FloatPrimitive float_estimate(float pad) const;

  /// Face numbers are below this. There is no limit, and not every number needs to be in use.
  int face_count() const;
  /// In the order of their numbers.
  std::vector<SolidFace> faces() const;
  /// Any one point of the surface.
  Vec3d surface_point() const;

  double volume() const;
  Bounds bounds() const;
  Bounds placed_bounds(const Transform& placement) const;

  /// The support function: the greatest dot product of a point of the solid with a unit vector.
  /// This and the next two may err outwards, as those of the solid's bounding box do.
  double support(const Vec3d& direction) const;
  /// The range of the distances from `point` to the solid's points.
  Interval distances_from(const Vec3d& point) const;
  /// The range of the distances from the outer frame's z axis to the solid's points.
  Interval distances_from_z_axis(const Transform& placement) const;

 private:
  /// Unlike a lambda, this is always inlined, which keeps the ray in a GPU's registers.
  struct Intersect {
    FirstHit& ray;

    template <class Prepared>
    AKTIS_FUNCTION void operator()(const Prepared& solid) const {
      solid.intersect(ray);
    }
  };
};

/// `shape` must be a primitive.
Primitive make_primitive(const Shape& shape);

}  // namespace aktis
