// Scenes with an explicit hierarchy, against Geant4's rules written out for boxes and spheres.
#include <gtest/gtest.h>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/acceleration/instance_bounds.hpp"
#include "geometry/scene/locate.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/support/hierarchy_experiment.hpp"

namespace aktis::test {
namespace {

/// Finds the next crossing as transport does: by the fast path, or else by the robust one.
BoundaryCrossing trace_segment(const GeometryView& geometry, Ray& ray, std::uint32_t volume,
                               bool& robust) {
  const std::uint32_t medium = geometry.volumes[volume].medium;
  TraversalStack stack;
  const RaySegment segment = search_segment<true>(geometry, ray, volume, 1e9F, {}, stack);
  BoundaryCrossing crossing;
  robust = !resolve_hit<true>(geometry, segment, ray, volume, medium, crossing);
  return robust ? resolve_hit_robustly(geometry, segment, ray.origin, ray.direction, volume, medium)
                : crossing;
}

struct Step {
  BoundaryCrossing crossing;
  bool robust = false;  ///< it takes the robust path if there are no face-neighbour maps
};

/// All that a straight line meets on its way out of the world.
std::vector<Step> cross(const Scene& scene, const Vec3d& from, const Vec3d& direction) {
  Ray ray{from, cast<float>(normalized(direction))};
  const WithoutNeighbourMaps without_maps(scene);
  std::vector<Step> steps;
  for (std::uint32_t volume = locate(scene.data(), from, direction).volume; steps.size() < 100;) {
    Step& step = steps.emplace_back();
    Ray same = ray;
    step.crossing = trace_segment(scene.data().host_view(), ray, volume, step.robust);
    EXPECT_EQ(trace_segment(without_maps.view(), same, volume, step.robust).volume,
              step.crossing.volume);
    if (step.crossing.kind != BoundaryCrossing::Kind::boundary) break;
    ray.origin = ray.at(step.crossing.after);
    volume = step.crossing.volume;
  }
  EXPECT_EQ(steps.back().crossing.kind, BoundaryCrossing::Kind::escape);
  steps.pop_back();
  return steps;
}

using Numbers = std::vector<std::uint32_t>;

Numbers each(const std::vector<Step>& steps, std::uint32_t BoundaryCrossing::*member) {
  Numbers numbers;
  for (const Step& step : steps) numbers.push_back(step.crossing.*member);
  return numbers;
}

const Box world_box{{100, 100, 100}};
const Vec3d below{0.3, 0.4, -45}, above{0.3, 0.4, 45}, up{0, 0, 1};

TEST(ExplicitHierarchy, TakesABorderOneWayAndThenSkinsInGeant4sOrder) {
  HierarchyExperiment t(world_box);
  const auto outer = t.add_volume(0, Box{{20, 20, 20}}, {});
  const auto inner = t.add_volume(outer, Box{{10, 10, 10}}, {});
  const auto next = t.add_volume(0, Box{{8, 8, 4}}, at({0, 0, 12}));
  for (int i = 0; i < 4; ++i) t.add(coating(0, 0.1));
  t.hierarchy().logical[outer].skin = 0;
  t.hierarchy().logical[inner].skin = 1;
  t.hierarchy().logical[next].skin = 2;
  t.hierarchy().borders = {{next, 0, 3}};
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const std::vector<Step> upwards = cross(scene, below, up);
  EXPECT_EQ(each(upwards, &BoundaryCrossing::solid), (Numbers{outer, inner, outer, next, 0}));
  EXPECT_EQ(each(upwards, &BoundaryCrossing::surface), (Numbers{0, 1, 1, 0, 3}));
  EXPECT_EQ(each(cross(scene, above, -up), &BoundaryCrossing::surface), (Numbers{2, 2, 1, 1, 0}));
  EXPECT_TRUE(warnings.empty());
  EXPECT_TRUE(scene.channels().empty());
  for (std::size_t i = 0; i < upwards.size(); ++i) EXPECT_EQ(upwards[i].robust, i == 3) << i;
}

TEST(ExplicitHierarchy, StepsBetweenTheDeepestVolumesWhereFacesCoincide) {
  HierarchyExperiment t(world_box);
  const auto left = t.add_volume(0, Box{{20, 20, 20}}, at({0, 0, -10}));
  const auto filling = t.add_volume(left, box_mesh({20, 20, 20}, 3), {});
  const auto right = t.add_volume(0, Box{{20, 20, 20}}, at({0, 0, 10}));
  const auto film = t.add_volume(right, Box{{20, 20, 2e-6}}, at({0, 0, -10 + 1e-6}));
  // Geant4 passes through the mothers in steps of no length, in which nothing happens.
  t.hierarchy().logical[left].skin = t.add(coating(0, 1));
  t.hierarchy().borders = {{filling, film, t.add(coating(0.5))}};
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const std::vector<Step> steps = cross(scene, below, up);
  EXPECT_EQ(each(steps, &BoundaryCrossing::medium), (Numbers{filling, film, right, 0}));
  EXPECT_EQ(each(steps, &BoundaryCrossing::surface), (Numbers{none, 1, none, none}));
  EXPECT_EQ(each(steps, &BoundaryCrossing::channel), (Numbers{none, 0, none, none}));
  EXPECT_EQ(scene.channels().size(), 1U);
  EXPECT_TRUE(warnings.empty());
}

TEST(ExplicitHierarchy, KeepsCopiesPathsAndDisplacedShapesAndSkipsEmptySolids) {
  HierarchyExperiment t(world_box);
  const auto row = t.add_volume(0, Tube{10, 30}, at({0, 0, 5}));
  const auto cell = t.add_volume(row, Box{{4, 4, 2}}, {});
  const auto empty = t.add_volume(0, Box{{1, 1, 1}}, {});
  t.add_volume(empty, Box{{1, 1, 1}}, {});
  t.hierarchy().logical[empty].shape.reset();
  t.hierarchy().logical[row].shape_placement = at({0, 0, 1}, rotation_about({1, 0, 0}, 90));
  t.hierarchy().physical[cell].copies = {{cell, at({0, 0, 0}), 7}, {cell, at({0, 0, 2}), 8}};
  t.hierarchy().physical[cell].sensor = t.add(coating(1));
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const std::vector<Step> steps = cross(scene, {0, 0, -45}, up);
  ASSERT_EQ(each(steps, &BoundaryCrossing::channel), (Numbers{none, 0, 1, none, none}));
  EXPECT_NEAR(steps[0].crossing.before, 41, 1e-6);
  EXPECT_NEAR(steps[1].crossing.before, 8, 1e-6);
  EXPECT_EQ(scene.statistics().placed_solids, 4U);
  const Channel& channel = scene.channels().at(1);
  EXPECT_EQ(scene.solid(channel.solid).name, "v2");
  EXPECT_EQ(channel.placement.position, (Vec3d{0, 0, 7}));
  const std::vector<PathStep> path = scene.path(channel.solid);
  ASSERT_EQ(path.size(), 3U);
  EXPECT_EQ(path[1].physical, row);
  EXPECT_EQ(path[2].number, 8);
}

TEST(ExplicitHierarchy, WarnsOfOverlapsAndTakesTheRobustPathOnlyAtTheirFaces) {
  HierarchyExperiment t(world_box);
  const auto mother = t.add_volume(0, Box{{20, 20, 20}}, {});
  const auto protruding = t.add_volume(mother, Box{{4, 4, 10}}, at({0, 0, 10}));
  const auto a = t.add_volume(0, Box{{8, 8, 8}}, at({0, 0, -30}));
  const auto b = t.add_volume(0, Box{{6, 6, 8}}, at({0, 0, -25}));
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const std::vector<Step> steps = cross(scene, below, up);
  ASSERT_EQ(each(steps, &BoundaryCrossing::medium), (Numbers{a, b, 0, mother, protruding, 0}));
  for (std::size_t i = 0; i < steps.size(); ++i) EXPECT_EQ(steps[i].robust, i == 1 || i == 5) << i;
  const std::vector<Step> back = cross(scene, above, -up);
  EXPECT_EQ(each(back, &BoundaryCrossing::medium), (Numbers{protruding, mother, 0, b, a, 0}));
  EXPECT_NEAR(back[0].crossing.before, 35, 1e-6);
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_EQ(warnings[0].code, "siblings-overlap");
  EXPECT_EQ(warnings[1].code, "daughter-protrudes");
  EXPECT_NE(warnings[0].message.find(R"("v4" overlaps "v3")"), std::string::npos)
      << warnings[0].text();
  EXPECT_NE(warnings[1].message.find(R"("v2" protrudes from its mother "v1")"), std::string::npos);
}

TEST(ExplicitHierarchy, TakesNoFarSolidIntoAContactThatARayGrazes) {
  HierarchyExperiment t(Box{{200, 200, 200}});
  const auto can = t.add_volume(0, Tube{10, 30}, {});
  t.add_volume(can, tessellate(Tube{10, 30}, 16), at({}, rotation_about(up, 180.0 / 16)));
  t.hierarchy().physical[can].copies.push_back({can, at({5, -40, 0}), 1});
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const double x = 10 - 1e-5;
  const BoundaryCrossing crossing = find_crossing_robustly(
      scene.data().host_view(), {{x, 0, 1}, {0, 1, 0}}, can + 1, can, 0, 100);
  EXPECT_EQ(crossing.solid, 0U);
  EXPECT_NEAR(crossing.before, std::sqrt(100 - x * x), 1e-6);
}

TEST(ExplicitHierarchy, BoundsASlantedWireByManyBoxesAndAnUprightOneByOne) {
  HierarchyExperiment t(world_box);
  const Transform slant = at({1, 2, 3}, rotation_about({1, 0, 0}, 60));
  const auto slanted = t.add_volume(0, Tube{0.1, 80}, slant);
  const auto upright = t.add_volume(0, Tube{0.1, 80}, at({9, 0, 0}));
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  const auto boxes = [&](std::uint32_t placed) {
    return sliced_bounds(scene.data(), scene.data().body(placed),
                         scene.data().expansion.to_world(placed), scene.data().world_bounds(placed),
                         1e-4);
  };
  EXPECT_EQ(boxes(upright).size(), 1U);
  const std::vector<Bounds> slices = boxes(slanted);
  EXPECT_GE(slices.size(), 16U);
  Rng rng(1);
  for (int i = 0; i < 1000; ++i) {
    const SinCos angle = sincos_degrees(rng.between(0, 360));
    const Vec3d p = slant.to_outer({0.1 * angle.cos, 0.1 * angle.sin, rng.between(-40, 40)});
    ASSERT_TRUE(std::any_of(slices.begin(), slices.end(),
                            [&](const Bounds& box) { return box.distance(p) == 0; }));
  }
}

TEST(ExplicitHierarchy, RefusesAHierarchyThatIsTooLarge) {
  HierarchyExperiment t(world_box);
  for (std::uint32_t level = 0; level < 4; ++level) {
    const auto daughter = t.add_volume(level, world_box, {});
    t.hierarchy().physical[daughter].copies.resize(1000, {daughter, {}, 0});
  }
  Warnings warnings;
  EXPECT_THROW(t.scene(warnings), InputError);
}

TEST(ExplicitHierarchy, EndsAtTheWorldVolumeAndCreditsTheVolumeEntered) {
  HierarchyExperiment t(Sphere{50});
  const auto lamp = t.add_volume(0, Sphere{10}, {});
  t.hierarchy().logical[lamp].skin = t.add(coating(0.25));
  t.detector.materials[0].refractive_index = t.detector.materials[lamp].refractive_index =
      Curve::constant(1.5);
  t.sources = {point(4000)};
  const Result result = t.run();
  EXPECT_EQ(result.count(Process::detected) + result.count(Process::escaped), 4000U);
  EXPECT_NEAR(static_cast<double>(result.count(Process::detected)), 1000, 5 * std::sqrt(750.0));
  EXPECT_EQ(result.totals.detected_by_channel.at(0), result.count(Process::detected));
  for (const PhotonState& state : result.final) {
    ASSERT_NEAR(norm(state.position), state.process == Process::escaped ? 50 : 10, 1e-4);
  }
}

/// Boxes on a grid, which often touch, fill, overlap and protrude from each other.
class Blocks : public HierarchyExperiment {
 public:
  Blocks(Rng& rng, bool tidy)
      : HierarchyExperiment(world_box), pose(at(rng.within(3), rng.rotation())) {
    hierarchy().physical[0].copies[0].placement = pose;
    blocks_.push_back({{-0.5 * world_box.size, 0.5 * world_box.size}, none});
    fill(rng, 0, tidy, 0);
    for (LogicalVolume& logical : hierarchy().logical) {
      if (rng.below(3) == 0) logical.skin = add(coating(0.1 * rng.below(2)));
    }
  }

  std::uint32_t deepest(std::uint32_t block, const Vec3d& point) const {
    for (auto i = static_cast<std::uint32_t>(blocks_.size()); --i > block;) {
      if (blocks_[i].mother == block && holds(i, point)) return deepest(i, point);
    }
    return block;
  }

  /// The blocks that may come next: more than one where daughters are entered by the same face.
  Numbers next(std::uint32_t block, const Vec3d& point, const Vec3d& direction, double& t) const {
    constexpr double slack = 1e-6;
    const double exit = t = chord(block, point, direction).second;
    for (std::uint32_t i = 0; i < blocks_.size(); ++i) {
      const auto [in, out] = chord(i, point, direction);
      if (blocks_[i].mother == block && in > 0 && in < out) t = std::min(t, in);
    }
    const Vec3d beyond = fma(t + slack, direction, point);
    Numbers entered;
    for (std::uint32_t i = 0; i < blocks_.size() && t + slack < exit; ++i) {
      if (blocks_[i].mother == block && holds(i, beyond)) entered.push_back(deepest(i, beyond));
    }
    if (!entered.empty()) return entered;
    while (block != none && !holds(block, beyond)) block = blocks_[block].mother;
    return {block == none ? none : deepest(block, beyond)};
  }

  std::uint32_t skin_between(std::uint32_t from, std::uint32_t to) {
    const auto left = hierarchy().logical[from].skin, entered = hierarchy().logical[to].skin;
    return blocks_[to].mother == from ? entered.value_or(left.value_or(none))
                                      : left.value_or(entered.value_or(none));
  }

  Transform pose;

 private:
  struct Block {
    Bounds box;
    std::uint32_t mother;
  };

  bool holds(std::uint32_t block, const Vec3d& point) const {
    return blocks_[block].box.distance(point) == 0;
  }

  std::pair<double, double> chord(std::uint32_t block, const Vec3d& p, const Vec3d& d) const {
    std::pair range{-Bounds::huge, Bounds::huge};
    for (int axis = 0; axis < 3; ++axis) {
      const double a = (blocks_[block].box.lower[axis] - p[axis]) / d[axis];
      const double b = (blocks_[block].box.upper[axis] - p[axis]) / d[axis];
      range = {std::max(range.first, std::min(a, b)), std::min(range.second, std::max(a, b))};
    }
    return range;
  }

  void fill(Rng& rng, std::uint32_t mother, bool tidy, int depth) {
    const Bounds room = blocks_[mother].box;
    const Vec3d cell = 0.25 * room.size();
    for (int tries = 0; tries < (tidy ? 6 : 3) && depth < 3; ++tries) {
      Bounds box;
      for (int corner = 0; corner < 2; ++corner) {
        const auto notch = [&] { return tidy ? rng.below(5) : rng.below(6) - corner; };
        box.add(room.lower + Vec3d{cell.x * notch(), cell.y * notch(), cell.z * notch()});
      }
      const auto collides = [&](const Block& other) {
        return tidy && other.mother == mother && other.box.overlaps(box.padded(-1e-6));
      };
      const Vec3d size = box.size();
      if (size.x * size.y * size.z == 0 || std::any_of(blocks_.begin(), blocks_.end(), collides)) {
        continue;
      }
      const Shape shape = rng.below(2) == 0 ? Shape(Box{size}) : box_mesh(size, 1 + rng.below(3));
      blocks_.push_back({box, mother});
      fill(rng, add_volume(mother, shape, at(box.centre() - room.centre())), tidy, depth + 1);
    }
  }

  std::vector<Block> blocks_;
};

/// Returns the number of interfaces met. The ray is turned back at some of them.
int follow(Blocks& blocks, const Scene& scene, Rng& rng) {
  const Vec3d start = rng.within(49);
  Ray ray{blocks.pose.to_outer(start), {}};
  std::uint32_t block = blocks.deepest(0, start);
  EXPECT_EQ(locate(scene.data(), ray.origin, {}).volume, block + 1);
  for (int steps = 0;; ++steps) {
    ray.direction = cast<float>(normalized(rng.within(1)));
    double t = 0;
    const Numbers expected =
        blocks.next(block, blocks.pose.to_local(ray.origin),
                    unrotate(blocks.pose.rotation, cast<double>(ray.direction)), t);
    bool robust = false;
    const BoundaryCrossing crossing =
        trace_segment(scene.data().host_view(), ray, block + 1, robust);
    const bool escapes = crossing.kind == BoundaryCrossing::Kind::escape;
    EXPECT_TRUE(escapes || crossing.kind == BoundaryCrossing::Kind::boundary);
    EXPECT_NE(std::find(expected.begin(), expected.end(), escapes ? none : crossing.solid),
              expected.end())
        << "from " << block << " to " << crossing.solid << ", not " << expected[0];
    EXPECT_NEAR(crossing.before, t, 1e-5);
    if (escapes || testing::Test::HasFailure() || steps == 50) return steps;
    EXPECT_EQ(crossing.medium, crossing.solid);
    EXPECT_EQ(crossing.surface, blocks.skin_between(block, crossing.solid));
    if (crossing.surface != none && can_detect(blocks.detector.surfaces[crossing.surface])) {
      EXPECT_EQ(scene.channels().at(crossing.channel).solid, crossing.solid);
    }
    const bool passes = rng.below(3) > 0;
    ray.origin = ray.at(passes ? crossing.after : crossing.before);
    if (passes) block = crossing.solid;
  }
}

TEST(ExplicitHierarchy, FollowsGeant4sRulesAmongRandomBlocks) {
  int interfaces = 0;
  for (int seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rng rng(seed);
    const bool tidy = seed % 2 == 0;
    Blocks blocks(rng, tidy);
    Warnings warnings;
    const Scene scene = blocks.scene(warnings);
    EXPECT_TRUE(!tidy || warnings.empty());
    for (int i = 0; i < 100 && !HasFailure(); ++i) interfaces += follow(blocks, scene, rng);
  }
  EXPECT_GT(interfaces, 20'000);
}

TEST(ExplicitHierarchy, LosesNoLightWhereFacetsFollowOrLeaveACurvedMother) {
  for (const double excess : {0.0, 0.01, 0.5}) {
    for (const bool exact_mother : {true, false}) {
      SCOPED_TRACE(std::to_string(excess) + (exact_mother ? " exact" : " meshed"));
      HierarchyExperiment t(world_box);
      const Tube tube{10, 30};
      const auto mother = t.add_volume(0, exact_mother ? Shape(tube) : tessellate(tube, 31), {});
      const auto lining = t.add_volume(mother, tessellate(Tube{10 + excess, 30, 8}, 48), {});
      t.add_volume(mother, Tube{8, 30}, {});
      t.detector.materials[lining].refractive_index = Curve::constant(1.5);
      for (Material& material : t.detector.materials) {
        material.rayleigh_length = Curve::constant(15);
        material.absorption_length = Curve::constant(100);
      }
      t.sources = {point(3000, {1, 2, 3})};
      const Result result = t.run();
      EXPECT_EQ(result.count(Process::escaped) + result.count(Process::bulk_absorbed), 3000U);
      EXPECT_EQ(result.warnings.empty(), excess < 0.1);
      // The daughters fill their mother, so no light ends in the slivers between the facets.
      const auto in_mother =
          std::count_if(result.final.begin(), result.final.end(),
                        [&](const PhotonState& s) { return s.material == mother; });
      EXPECT_EQ(in_mother, 0);
    }
  }
}

}  // namespace
}  // namespace aktis::test
