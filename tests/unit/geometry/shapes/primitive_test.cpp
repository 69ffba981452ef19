// What every kind of primitive must get right: its members must describe one and the same solid.
#include <gtest/gtest.h>

#include "geometry/mesh/topology.hpp"
#include "geometry/navigation/geometry_view.hpp"
#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/solid_face.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

/// Wires are left out, as set-up sees only their slab.
const Shape example_solids[] = {Box{{2, 3, 5}},
                                Sphere{4},
                                Tube{3, 7},
                                Tube{3, 7, 2},
                                Tube{3, 7, 0, 10, 35},
                                Tube{3, 7, 1, -30, 270},
                                Tube{3, 7, 2, 100, 130},
                                Tube{3, 7, 1, 20, 180}};

class Primitives : public testing::TestWithParam<Shape> {
 protected:
  const Primitive solid = make_primitive(GetParam());
  const std::vector<SolidFace> faces = solid.faces();
  const Mesh mesh = tessellate(GetParam());
};

TEST_P(Primitives, RaysHitTheFacesThatSetUpKnows) {
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const SolidFace& face = faces[i];
    const Vec3d normal = normalized(face.normal_near(face.point));
    FirstHit hit{fma(-1e-3, normal, face.point), normal, 0, 1e-14};
    solid.intersect(hit);
    EXPECT_EQ(hit.face, face.number);
    EXPECT_LT(face.number, solid.face_count());
    EXPECT_NEAR(hit.t, 1e-3, 1e-12);
    EXPECT_NEAR(solid.depth(fma(-1e-3, cast<double>(hit.normal), face.point)), 1e-3, 1e-9);
    EXPECT_TRUE(FaceDepths(faces, face.patch).may_touch(i, 1e-9));
  }
}

TEST_P(Primitives, MeshAgreesWithVolumeAndBounds) {
  EXPECT_NEAR(signed_volume(mesh), solid.volume(), area(mesh) * mesh.facet_error + 1e-9);
  EXPECT_NEAR(solid.depth(solid.surface_point()), 0, 1e-12);
  ShapeRng rng;
  const Patch patch{solid, rng.placement(10)};
  const Vec3d unit = normalized(rng.within(1));
  for (const Vec3d& vertex : mesh.vertices) {
    const Vec3d p = patch.frame.to_outer(vertex);
    EXPECT_NEAR(solid.depth(vertex), 0, 1e-12);
    EXPECT_TRUE(solid.bounds().contains(vertex, 1e-12));
    EXPECT_TRUE(solid.placed_bounds(patch.frame).contains(p, 1e-12));
    EXPECT_TRUE(along(patch, unit).holds(dot(p, unit), 1e-12));
    EXPECT_TRUE(from_origin(patch).holds(norm(p), 1e-12));
    EXPECT_TRUE(from_z_axis(patch).holds(norm(without_z(p)), 1e-12));
  }
}

TEST_P(Primitives, FacesEncloseJustThePointsOfPositiveDepth) {
  ShapeRng rng;
  for (int i = 0; i < 500; ++i) {
    const Vec3d p = rng.within(4);
    const FaceDepths depths(faces, Patch::of_box({p, p}, {}));
    EXPECT_EQ(depths.inside(0), solid.depth(p) > 0);
    EXPECT_EQ(depths.outside(0), solid.depth(p) < 0);
  }
}

/// Every other ray passes a vertex by less than the estimate's pad, and some then run along a face.
/// The estimate gets each direction with an error.
TEST_P(Primitives, FloatEstimateHoldsTheExactHitAndIsSeldomInDoubt) {
  constexpr float pad = 1e-3F;
  constexpr int rays = 20'000;
  const FloatPrimitive rough = solid.float_estimate(pad);
  ShapeRng rng;
  int doubts = 0;
  for (int i = 0; i < rays; ++i) {
    const Vec3d near = mesh.vertices[i / 2 % mesh.vertices.size()] + rng.within(pad);
    const Vec3d origin = i % 4 == 3 ? near : rng.within(4);
    const Vec3d target = i % 4 == 1   ? near
                         : i % 8 == 7 ? without_z(near) + rng.within(1e-4)
                                      : rng.within(3);
    const Vec3f d = cast<float>(normalized(target - origin) + rng.within(2e-5));
    FirstHit exact{origin, normalized(target - origin), 0, 1e-14};
    solid.intersect(exact);
    const HitEstimate estimate =
        estimate_hit(rough, cast<float>(origin - solid.bounds().centre()), d,
                     {1 / d.x, 1 / d.y, 1 / d.z}, 0, solid.depth(origin) > 0);
    if (estimate.kind == HitEstimate::Kind::doubt) {
      doubts += i % 2 == 0 ? 1 : 0;
    } else if (estimate.kind == HitEstimate::Kind::miss) {
      ASSERT_EQ(exact.t, FirstHit::far) << "ray " << i;
    } else if (exact.t != FirstHit::far || estimate.earliest > 0) {
      ASSERT_TRUE(estimate.earliest <= exact.t && exact.t <= estimate.latest) << "ray " << i;
    }
  }
  const auto* tube = std::get_if<Tube>(&GetParam());
  const bool is_reflex = tube != nullptr && tube->sweep_angle > 180 && tube->sweep_angle < 360;
  EXPECT_TRUE(is_reflex || doubts < rays / 10) << doubts;
}

INSTANTIATE_TEST_SUITE_P(Kinds, Primitives, testing::ValuesIn(example_solids),
                         [](const auto& example) { return testing::PrintToString(example.index); });

TEST(FaceDepths, TakeAnyNumberOfFaces) {
  constexpr int sides = 100;
  std::vector<SolidFace> prism;
  for (int i = 0; i < sides; ++i) {
    const auto [sin, cos] = sincos_degrees(360.0 * i / sides);
    prism.push_back({i, i, PlaneSurface{{cos, sin, 0}, 1}, {Box::Prepared{}, {}}, {cos, sin, 0}});
  }
  const FaceDepths depths(prism, Patch::of_box({prism[77].point, prism[77].point}, {}));
  for (int i = 0; i < sides; ++i) {
    EXPECT_EQ(depths.may_touch(i, 1e-9), i == 77);
    EXPECT_NE(face_bit(i), 0U);
  }
}

}  // namespace
}  // namespace aktis
