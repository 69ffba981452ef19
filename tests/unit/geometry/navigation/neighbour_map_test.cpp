// The face-neighbour maps, against the robust path that they stand in for.
#include <gtest/gtest.h>

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/scene/contact/face_partition.hpp"
#include "geometry/scene/locate.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/support/hierarchy_experiment.hpp"

namespace aktis::test {
namespace {

const Box outer_box{{100, 100, 100}};

BoundaryCrossing trace(const GeometryView& geometry, const Ray& ray, std::uint32_t volume) {
  return find_crossing_robustly(geometry, ray, volume, geometry.volumes[volume].medium, 0, 1e9);
}

FaceHit first_face(const GeometryView& geometry, const Ray& ray, std::uint32_t volume) {
  const CoincidentHits none_yet{};
  return next_face(geometry, volume, ray, 0, 1e9, &none_yet);
}

/// The volume that the map of a ray's first face gives, or none.
std::uint32_t mapped_volume(const GeometryView& geometry, const Ray& ray, std::uint32_t volume) {
  const FaceHit face = first_face(geometry, ray, volume);
  BoundaryCrossing crossing;
  return cross_mapped_face(geometry, face, geometry.sides[face.solid], ray, volume,
                           geometry.volumes[volume].medium, crossing)
             ? crossing.volume
             : none;
}

/// Solids of all kinds for a slab whose top is the plane z = 0. They stand on it, are flush within
/// it, or pass through it; some overlap. `put` is told which lie within.
template <class Put>
void add_random_solids(Rng& rng, const Put& put) {
  for (int i = 0; i < 12; ++i) {
    const double r = rng.between(2, 8);
    const Shape shapes[] = {Box{{2 * r, r, 6}}, box_mesh({r, 2 * r, 6}, 2), Tube{r, 6},
                            Tube{r, 6, 0.5 * r}, Sphere{r}};
    const Shape& shape = shapes[rng.below(5)];
    const Vec3d place{rng.between(-20, 20), rng.between(-20, 20), i < 5 ? 3. : i < 10 ? -3. : 0};
    const Rotation<double> turn =
        i < 10 ? rotation_about({0, 0, 1}, rng.between(0, 360)) : rng.rotation();
    put(shape, at(place, turn), place.z < 0);
  }
}

struct Count {
  int contacts = 0, mapped = 0;
};

Vec3d on_slab(Rng& rng) { return {rng.between(-30, 30), rng.between(-30, 30), 0}; }

/// Compares the two paths for rays through random points of a face, from both sides.
void expect_same(const Scene& scene, const Transform& pose, Rng& rng, Count& count,
                 const std::function<Vec3d(Rng&)>& on_face = on_slab) {
  const GeometryView geometry = scene.data().host_view();
  const WithoutNeighbourMaps unmapped(scene);
  for (int i = 0; i < 2000 && !testing::Test::HasFailure(); ++i) {
    const Vec3d target = pose.to_outer(on_face(rng));
    const Vec3d direction = normalized(rng.within(1));
    const Ray ray{fma(-0.1, direction, target), cast<float>(direction)};
    const std::uint32_t volume = locate(scene.data(), ray.origin, {}).volume;
    const BoundaryCrossing fast = trace(geometry, ray, volume);
    const BoundaryCrossing robust = trace(unmapped.view(), ray, volume);
    const auto outcome = [](const BoundaryCrossing& p) {
      return std::tuple(p.kind, p.volume, p.medium, p.surface, p.channel);
    };
    EXPECT_EQ(outcome(fast), outcome(robust));
    EXPECT_TRUE(fast.normal == robust.normal);
    const double rounding = (robust.after - robust.before) / 16;
    EXPECT_NEAR(fast.before, robust.before, rounding);
    EXPECT_NEAR(fast.after, robust.after, rounding);
    if (std::abs(robust.before - 0.1) > 1e-3 || !first_face(geometry, ray, volume).contact)
      continue;
    ++count.contacts;
    count.mapped += mapped_volume(geometry, ray, volume) != none ? 1 : 0;
  }
}

TEST(NeighbourMaps, AgreeWithTheRobustPathInAnExplicitHierarchy) {
  Count count;
  for (int seed = 0; seed < 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rng rng(seed);
    HierarchyExperiment t(outer_box);
    const Transform pose{rng.rotation(), rng.within(1000)};
    t.hierarchy().physical[0].copies[0].placement = pose;
    const Vec3d size{60, 60, 20};
    const auto slab =
        t.add_volume(0, seed % 2 == 0 ? Shape(Box{size}) : box_mesh(size, 3), at({0, 0, -10}));
    add_random_solids(rng, [&](const Shape& shape, const Transform& placement, bool within) {
      const auto put =
          t.add_volume(within ? slab : 0, shape, at({0, 0, within ? 10. : 0}) * placement);
      if (rng.below(2) == 0) t.hierarchy().logical[put].skin = t.add(coating(0.1 * rng.below(2)));
    });
    Warnings warnings;
    expect_same(t.scene(warnings), pose, rng, count);
  }
  EXPECT_GT(count.contacts, 30'000);
  EXPECT_GT(count.mapped, 0.95 * count.contacts);
}

TEST(NeighbourMaps, AgreeWithTheRobustPathAmongItems) {
  Count count;
  for (int seed = 0; seed < 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rng rng(seed);
    const Transform pose{rng.rotation(), rng.within(1000)};
    AuditedScene items(pose);
    items.add(Box{{60, 60, 20}}, at({0, 0, -10}));
    add_random_solids(rng, [&](const Shape& shape, const Transform& placement, bool /*within*/) {
      const auto* mesh = std::get_if<Mesh>(&shape);
      items.add(mesh == nullptr ? shape : Shape(Box{{3, 5, 6}}), placement,
                mesh == nullptr ? Form::exact : Form::mesh);
    });
    Warnings warnings;
    expect_same(Scene(items.experiment.detector, {}, warnings), pose, rng, count);
  }
  EXPECT_GT(count.contacts, 30'000);
  EXPECT_GT(count.mapped, 0.8 * count.contacts);
}

/// A solid of revolution, a thicker one around it, and the points of its curved face.
struct RoundHost {
  Shape shape;
  Figure thicker;
  std::function<Point2(SinCos)> profile;
  double least_mapped = 0.85;
  Affine scale{};
};

/// Each host has a coat on a part of its face, a daughter flush with another, and a box through it.
TEST(NeighbourMaps, AgreeWithTheRobustPathOnCurvedFaces) {
  const auto circle = [](SinCos at) { return Point2{10 * std::abs(at.cos), 10 * at.sin}; };
  const auto wall = [](SinCos at) { return Point2{10, 9 * at.sin}; };
  const auto slant = [](SinCos at) { return Point2{7 - 2.7 * at.sin, 9 * at.sin}; };
  const auto ring = [](SinCos at) { return Point2{8 + 3 * at.cos, 3 * at.sin}; };
  const Figure ball = figure(Sphere{10}), drill = figure(Tube{4, 30}, at({5, 0, 0}));
  const RoundHost hosts[] = {
      {Tube{10, 20}, figure(Tube{10 + 150e-6, 20}), wall},
      {Tube{12, 20, 10}, figure(Tube{12, 20, 9}), wall},
      {Sphere{10}, figure(Sphere{11}), circle},
      {Sphere{10}, figure(Sphere{11}), circle, 0.85, scaling(-1, 0.6, 1.3)},
      {CsgSolid(combined(Operation::subtract, ball, drill).tree), figure(Sphere{11}), circle},
      {CsgSolid(cone(10, 4, 20).tree), cone(11, 5, 20), slant},
      {CsgSolid(torus(8, 3).tree), torus(8, 3.5), ring, 0.4}};
  int seed = 0;
  for (const RoundHost& host : hosts) {
    SCOPED_TRACE(seed);
    Rng rng(seed++);
    const auto scaled = [&](CsgNode node) {
      node.placement = host.scale * node.placement;
      return Shape(CsgSolid(std::move(node)));
    };
    const auto part_of = [&](const CsgNode& node, const Vec3d& centre) {
      const Figure block = figure(Box{{12, 12, 12}}, at(centre, rng.rotation()));
      return scaled({Boolean{Operation::intersect, {node, block.tree}}});
    };
    const CsgNode solid = as_operand(host.shape);
    HierarchyExperiment t(outer_box);
    const Transform pose{rng.rotation(), rng.within(1000)};
    t.hierarchy().physical[0].copies[0].placement = pose;
    const auto mother =
        t.add_volume(0, host.scale.matrix.x.x == 1 ? host.shape : scaled(solid), {});
    t.add_volume(0, part_of({Boolean{Operation::subtract, {host.thicker.tree, solid}}}, {-8, 0, 2}),
                 {});
    t.add_volume(mother, part_of(solid, {-5, 7, -2}), {});
    t.add_volume(0, Box{{5, 12, 5}}, at({0, -8, 0}));
    Warnings warnings;
    Count count;
    expect_same(t.scene(warnings), pose, rng, count, [&](Rng& random) {
      const Point2 point = host.profile(sincos_degrees(random.between(0, 360)));
      const SinCos angle = sincos_degrees(random.between(0, 360));
      return host.scale({point.x * angle.cos, point.x * angle.sin, point.y});
    });
    EXPECT_GT(count.contacts, 1500);
    EXPECT_GT(count.mapped, host.least_mapped * count.contacts);
  }
}

TEST(NeighbourMaps, LeaveRaysNearACutAndGrazingRaysToTheRobustPath) {
  HierarchyExperiment t(outer_box);
  const auto slab = t.add_volume(0, Box{{60, 60, 20}}, at({0, 0, -10}));
  const auto block = t.add_volume(0, Box{{10, 10, 6}}, at({0, 0, 3}));
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const GeometryView geometry = scene.data().host_view();
  const auto upwards_at = [&](double x) {
    return mapped_volume(geometry, {{x, 1, -1}, {0, 0, 1}}, slab + 1);
  };
  EXPECT_EQ(upwards_at(5 - 1e-3), block + 1);
  EXPECT_EQ(upwards_at(5 - 1e-8), none);
  EXPECT_EQ(upwards_at(5 + 1e-8), none);
  EXPECT_EQ(upwards_at(5 + 1e-3), 1U);
  EXPECT_EQ(mapped_volume(geometry, {{0, 1, -1e-4}, {1, 0, 1e-4F}}, slab + 1), none);
}

TEST(NeighbourMaps, HaveNoAnswerWhereFacesCoincideOnlyWithinTheirTolerance) {
  for (const double gap : {-8e-10, 8e-10}) {
    HierarchyExperiment t(outer_box);
    const auto slab = t.add_volume(0, Box{{60, 60, 20}}, at({0, 0, -10}));
    const auto block = t.add_volume(0, Box{{10, 10, 6}}, at({0, 0, 3 + gap}));
    Warnings warnings;
    const Scene scene = t.scene(warnings);
    const Ray ray{{2, 1, -1}, {0, 0, 1}};
    EXPECT_EQ(mapped_volume(scene.data().host_view(), ray, slab + 1), none);
    EXPECT_EQ(trace(scene.data().host_view(), ray, slab + 1).volume, block + 1);
  }
}

TEST(NeighbourMaps, TakeNoWireForTheSlabThatItLiesIn) {
  Experiment e;
  e.place(Box{{60, 60, 20}}, e.add(clear(1.5)), at({0, 0, -10}));
  e.place(Wires{40, 40, 1, 4}, e.add(clear(1.4)), at({0, 0, 1}));
  Warnings warnings;
  const Scene scene(e.detector, {}, warnings);
  const Ray ray{{3, 0, 1}, {0, 0, 1}};
  const std::uint32_t wires = locate(scene.data(), ray.origin, {}).volume;
  ASSERT_NE(wires, world_volume);
  EXPECT_EQ(trace(scene.data().host_view(), ray, wires).volume, world_volume);
}

TEST(NeighbourMaps, LeadOutOfTheWorldVolume) {
  HierarchyExperiment t(outer_box);
  const auto lid = t.add_volume(0, Box{{60, 60, 20}}, at({0, 0, 40}));
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const Ray ray{{2, 1, 40}, {0, 0, 1}};
  EXPECT_EQ(mapped_volume(scene.data().host_view(), ray, lid + 1), world_volume);
  EXPECT_EQ(trace(scene.data().host_view(), ray, lid + 1).kind, BoundaryCrossing::Kind::escape);
}

TEST(NeighbourMaps, FollowAMove) {
  HierarchyExperiment t(outer_box);
  const auto slab = t.add_volume(0, Box{{60, 60, 20}}, at({0, 0, -10}));
  const auto block = t.add_volume(0, Box{{10, 10, 6}}, at({0, 0, 3}));
  Warnings warnings;
  Scene scene = t.scene(warnings);
  const Ray ray{{20, 1, -1}, {0, 0, 1}};
  EXPECT_EQ(mapped_volume(scene.data().host_view(), ray, slab + 1), 1U);
  scene.move({{block, 0, at({20, 0, 3})}}, warnings);
  EXPECT_EQ(mapped_volume(scene.data().host_view(), ray, slab + 1), block + 1);
}

TEST(NeighbourMaps, EndWithTheirBudget) {
  const ConvexPolygon face{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
  std::vector<Separator> separators;
  for (int i = 1; i < 100; ++i)
    separators.push_back({{{0.01 * i, 0, 0}, {0.01 * i, 1, 0}}, {1, 0, 0}, 0});
  const auto regions_with = [&](std::int64_t budget) {
    NeighbourMaps neighbour_maps;
    neighbour_maps.budget = budget;
    int regions = 0;
    const auto make_region = [&](const Vec3d&) { return NeighbourMapNode::region(++regions, 0); };
    partition_face(face, {0, 0, 1}, separators, make_region, neighbour_maps);
    return regions;
  };
  EXPECT_EQ(regions_with(10'000), 100);
  EXPECT_LT(regions_with(300), 50);
}

/// Facets that follow their mother's curve give the discs a tolerance that exceeds their thickness.
TEST(ThinLayers, OneBehindAnInterfaceDoesNotMoveIt) {
  HierarchyExperiment t(outer_box);
  const auto can = t.add_volume(0, Tube{20, 30}, {});
  const auto disc = [&](double thickness, double z) {
    return t.add_volume(can, tessellate(Tube{20, thickness}, 16), at({0, 0, z}));
  };
  disc(0.1, -0.05);
  const auto middle = disc(0.2, 0.1);
  const auto last = disc(10, 5.2);
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const Ray ray{{2, 1, 0.01}, {0, 0, 1}};
  const BoundaryCrossing crossing = trace(WithoutNeighbourMaps(scene).view(), ray, middle + 1);
  EXPECT_EQ(crossing.volume, last + 1);
  EXPECT_NEAR(crossing.before, 0.19, 1e-8);
  EXPECT_NEAR(crossing.after, 0.19, 1e-8);
  EXPECT_EQ(mapped_volume(scene.data().host_view(), ray, middle + 1), last + 1);
}

}  // namespace
}  // namespace aktis::test
