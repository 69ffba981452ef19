// The BVH builders, and the reuse of BVHs when solids move.
#include <gmock/gmock.h>

#include <utility>

#include "backends/bvh/device_bvh_builder.hpp"
#include "geometry/bvh/ploc.hpp"
#include "geometry/bvh/quantise.hpp"
#include "geometry/bvh/reinsertion.hpp"
#include "geometry/scene/acceleration/instance_bounds.hpp"
#include "geometry/scene/scene_data.hpp"
#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

/// A torus about z, of the radii 25 and 8.
Mesh ring_mesh() {
  Outline circle;
  for (int k = 0; k < default_segments; ++k) {
    const auto [sin, cos] = sincos_degrees(360.0 * k / default_segments);
    circle.push_back({25 + 8 * cos, 8 * sin});
  }
  Mesh mesh = sweep_solid(circle, {});
  mesh.facet_error += sagitta(8, default_segments);
  return mesh;
}

using Boxes = std::vector<Bounds>;

Bounds cube_bounds(const Vec3d& centre, double half) { return Bounds{centre, centre}.padded(half); }

Boxes scattered(std::size_t count, std::uint64_t seed = 1) {
  Rng rng(seed);
  Boxes boxes(count);
  for (Bounds& box : boxes) {
    const Vec3d centre = rng.within(100);
    box = cube_bounds(centre, std::exp(rng.between(-4, 2)));
  }
  return boxes;
}

/// Sets of boxes. The best BVH of some is a chain far too deep to traverse, and some are all ties.
std::vector<Boxes> awkward_sets() {
  Boxes nested = scattered(500), growing, row;
  for (int i = 0; i < 80; ++i) nested.push_back(cube_bounds({}, 200 * std::pow(1.22, i)));
  for (int i = 0; i < 2000; ++i) {
    growing.push_back(cube_bounds({std::pow(1.01, i), 0, 0}, 0.001 * std::pow(1.01, i)));
    row.push_back(cube_bounds({1e9 + i, 0, 0}, 0.5));
  }
  return {scattered(1),
          scattered(2),
          scattered(3),
          scattered(5),
          scattered(5000),
          nested,
          growing,
          row,
          Boxes(700, cube_bounds({1, 2, 3}, 1)),
          Boxes(70, cube_bounds({}, 0))};
}

struct Collapsed {
  std::vector<BvhNode> nodes;
  WideBvh bvh;

  Collapsed(const BvhBuilder& builder, const BinaryBvh& binary) : nodes(3) {
    std::vector<BvhLink> links(binary.leaves());
    for (std::uint32_t i = 0; i < links.size(); ++i)
      links[i] = BvhLink::to(LinkTarget::triangle_pair, i);
    bvh = builder.collapse(binary, {LinkTarget::local_node, {}, 1e-3}, links, nodes);
  }

  bool operator==(const Collapsed& other) const {
    const auto bytes = [](const std::vector<BvhNode>& all) {
      return std::string(reinterpret_cast<const char*>(all.data()), all.size() * sizeof(BvhNode));
    };
    return bytes(nodes) == bytes(other.nodes) && bvh.cost == other.bvh.cost;
  }
};

/// Visits a whole BVH. It counts the visits to each item, the boxes that do not contain what is
/// below them, and the greatest size of a traversal's stack.
struct Inspection {
  const Boxes& items;
  const std::vector<BvhNode>& nodes;
  std::vector<int> met = std::vector<int>(items.size());
  int max_stack = 0, outside = 0;

  Bounds visit(BvhLink link, int stack_size) {
    max_stack = std::max(max_stack, stack_size);
    if (link.target() == LinkTarget::triangle_pair) {
      ++met.at(link.index());
      return items[link.index()];
    }
    const BvhNode& node = nodes.at(link.index());
    int count = 0;
    for (unsigned i = 0; i < BvhNode::width; ++i) count += child_bounds(node, i).empty() ? 0 : 1;
    Bounds all;
    for (int i = 0; i < count; ++i) {
      const Bounds below = visit(node.children[i], stack_size + count - 1),
                   box = child_bounds(node, i);
      outside += box.distance(below.lower) > 0 || box.distance(below.upper) > 0 ? 1 : 0;
      all.add(below);
    }
    return all;
  }
};

void expect_valid(const BvhBuilder& builder, const BinaryBvh& binary, const Boxes& items) {
  const Collapsed wide(builder, binary);
  Inspection inspection{items, wide.nodes};
  const Bounds all = inspection.visit(wide.bvh.root, 0);
  EXPECT_EQ(inspection.met, std::vector<int>(items.size(), 1));
  EXPECT_EQ(inspection.outside, 0);
  EXPECT_LE(inspection.max_stack, BvhNode::max_stack_size);
  EXPECT_TRUE(binary[0].bounds.lower == all.lower && binary[0].bounds.upper == all.upper);
}

TEST(Bvhs, ContainEveryItemAndFitTheTraversalStack) {
  const BvhBuilder host;
  const DeviceBvhBuilder device(backends().front(), 1);
  for (const Boxes& items : awkward_sets()) {
    SCOPED_TRACE(items.size());
    for (const BvhBuilder* builder : {&host, static_cast<const BvhBuilder*>(&device)}) {
      const BinaryBvh bvh = builder->build(items);
      expect_valid(*builder, bvh, items);
      const Boxes moved = scattered(items.size(), 2);
      expect_valid(*builder, builder->refit(bvh, moved), moved);
    }
  }
}

TEST(Bvhs, FindTheSameOverlapsWithEitherSplitMethod) {
  for (const Boxes& items : awkward_sets()) {
    const Bounds query = items.back().padded(10);
    std::vector<int> expected;
    for (const Bounds& item : items) expected.push_back(item.overlaps(query) ? 1 : 0);
    for (const auto method : {BinaryBvh::SplitMethod::sah, BinaryBvh::SplitMethod::median}) {
      std::vector<int> found(items.size());
      BinaryBvh(items, method).for_overlapping(query, [&](std::uint32_t item) { ++found[item]; });
      EXPECT_EQ(found, expected);
    }
  }
}

TEST(Bvhs, AreTheSameOnEveryBackend) {
  std::vector<Boxes> sets = awkward_sets();
  // With a GPU, enough to be copied in pieces.
  if (backends().size() > 2) sets.push_back(scattered(700'000));
  for (const Boxes& items : sets) {
    const BinaryBvh serial = DeviceBvhBuilder("serial", 1).build(items);
    const Collapsed expected(BvhBuilder(), serial);
    for (const std::string& backend : backends()) {
      const DeviceBvhBuilder builder(backend, 1);
      EXPECT_TRUE(Collapsed(builder, builder.build(items)) == expected) << backend << items.size();
      EXPECT_TRUE(Collapsed(builder, builder.refit(serial, items)) == expected)
          << backend << items.size();
    }
  }
}

TEST(Bvhs, GetCheaperWithEachRoundOfReinsertion) {
  const Boxes items = scattered(5000);
  HostExecutor executor;
  EditableBvh editable = build_ploc(executor, items.data(), 5000);
  double cost = finalise(executor, editable, items.data()).cost();
  for (int round = 0; round < 8; ++round) {
    reinsert(executor, editable, 1);
    const double before = std::exchange(cost, finalise(executor, editable, items.data()).cost());
    EXPECT_LT(cost, before);
  }
  EXPECT_LT(cost, BinaryBvh(items).cost());
}

TEST(SupportBounds, ContainEachRotatedCopyTightly) {
  const Mesh ring = ring_mesh();
  const auto reach = [&](const Vec3d& direction) {
    double most = -Bounds::huge;
    for (const Vec3d& vertex : ring.vertices) most = std::max(most, dot(vertex, direction));
    return most;
  };
  SupportBounds support;
  Rng rng(4);
  for (int i = 0; i < 100; ++i) {
    const Transform placement = at({5, 6, 7}, i == 0 ? Rotation<double>{} : rng.rotation());
    Bounds exact;
    for (const Vec3d& vertex : ring.vertices) exact.add(placement.to_outer(vertex));
    const Bounds box = support.placed(placement, reach);
    EXPECT_LT(std::max(box.distance(exact.lower), box.distance(exact.upper)), 1e-12);
    // Directions of the grid are 1/8 apart, and the ring reaches 33 from its centre.
    EXPECT_LT(std::max(largest_magnitude(box.lower - exact.lower),
                       largest_magnitude(box.upper - exact.upper)),
              33. / 16);
  }
}

/// Glass rings in a white room. Item 1 has the rings, item 2 a block, and item 3 a bead.
Experiment room(const Shape& bead = Sphere{20}) {
  Experiment e;
  const std::uint32_t glass = e.add(clear(1.5));
  e.place(box_mesh({400, 400, 400}, 5), 0, {}, e.add(coating(0.1, 0, 0.9)));
  Rng rng(3);
  std::vector<Transform> rings;
  for (const double x : {-120, -40, 40, 120}) {
    for (const double y : {-120, -40, 40, 120}) rings.push_back(at({x, y, 0}, rng.rotation()));
  }
  e.place(ring_mesh(), glass).placements = rings;
  e.place(box_mesh({80, 80, 80}, 3), e.add(clear(1.3)), at({0, 0, 120}));
  e.place(bead, glass, at({0, 0, -120}), e.add(coating(0.5)));
  e.sources = {point(2000, {1, 2, 60})};
  return e;
}

Totals run(const Scene& scene, const Experiment& e) {
  Warnings warnings;
  return Simulation(backends().front(), scene, e.sources, e.settings, warnings).run();
}

TEST(Bvhs, DoNotChangeWhatPhotonsMeet) {
  const Experiment e = room();
  Warnings warnings;
  const Scene split(e.detector, e.sources, warnings);
  const Scene clustered(e.detector, e.sources, warnings, DeviceBvhBuilder(backends().front(), 1));
  EXPECT_NE(split.statistics().cost, clustered.statistics().cost);
  expect_same(run(split, e), run(clustered, e));
}

struct CountingBuilder : BvhBuilder {
  mutable std::size_t built = 0, refitted = 0, collapsed = 0;  // leaves

  BinaryBvh build(const Boxes& items) const override {
    built += items.size();
    return BvhBuilder::build(items);
  }
  BinaryBvh refit(const BinaryBvh& bvh, const Boxes& items) const override {
    refitted += items.size();
    return BvhBuilder::refit(bvh, items);
  }
  WideBvh collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                   const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) const override {
    collapsed += leaves.size();
    return BvhBuilder::collapse(bvh, frame, leaves, nodes);
  }
};

TEST(Moves, KeepBottomLevelBvhsAndRefitTheRest) {
  const Experiment e = room();
  Warnings warnings;
  Scene scene(e.detector, e.sources, warnings);
  const CountingBuilder counts;
  scene.move({{2, 0, at({3, 0, 120})}}, warnings, counts);
  EXPECT_EQ(counts.built, 0U);
  EXPECT_EQ(counts.refitted, 19U);  // the room in the world, and all that is in the room
  EXPECT_EQ(counts.collapsed, 19U);
}

void expect_moves_to_give_new_scenes(Experiment e) {
  Warnings warnings;
  Scene scene(e.detector, e.sources, warnings);
  const std::vector<Move> moves{
      {1, 5, at({-35, -45, 20}, rotation_about({1, 2, 3}, 40))},
      {1, 0, at({120, 120, -100})},  // across the room
      {3, 0, at({5, 0, 120})},       // into the block
      {2, 0, at({0, 0, 160})},       // against the ceiling, which leaves the bead half out
      {1, 2, at({900, 0, 0})},       // out of the room, which makes the world larger
      {2, 0, at({0, 0, 120})}};
  std::uint64_t digest = run(scene, e).digest;
  for (const Move& move : moves) {
    Warnings found, expected;
    scene.move({move}, found, DeviceBvhBuilder(backends().front(), 1));
    e.detector.items[move.item].placements[move.copy] = move.placement;
    const Scene fresh(e.detector, e.sources, expected);
    const Totals totals = run(scene, e);
    expect_same(totals, run(fresh, e));
    EXPECT_EQ(found, expected);
    EXPECT_EQ(scene.channels().back().placement.position,
              fresh.channels().back().placement.position);
    EXPECT_NE(std::exchange(digest, totals.digest), totals.digest);
  }
}

TEST(Moves, GiveWhatANewSceneGives) { expect_moves_to_give_new_scenes(room()); }

TEST(Moves, GiveWhatANewSceneGivesWithAnEntryGrid) {
  const Experiment e = room(tessellate(Sphere{20}, 64));
  Warnings warnings;
  Scene scene(e.detector, e.sources, warnings);
  scene.move({{2, 0, at({3, 0, 120})}}, warnings);
  EXPECT_FALSE(scene.data().tables.entry_cells.empty());
  expect_moves_to_give_new_scenes(e);
}

TEST(Moves, CarryTheDaughtersOfAnExplicitHierarchy) {
  Experiment e = room();
  VolumeTree& hierarchy = e.detector.tree.emplace();
  e.detector.items.clear();
  e.detector.shapes.emplace_back(Box{{500, 500, 500}});
  hierarchy.logical = {{"world", 4, {}, 0, {}, {}, {1}},
                       {"block", 2, {}, 2, {}, {}, {2}},
                       {"bead", 3, {}, 1, 1, {}, {}}};
  hierarchy.physical = {{"world", {{0, {}, 0}}, {}},
                        {"block", {{1, at({0, 0, 120}), 0}}, {}},
                        {"bead", {{2, at({5, 0, 0}), 0}}, {}}};
  Warnings warnings;
  Scene scene(e.detector, e.sources, warnings);
  scene.move({{1, 0, at({0, 70, 0})}}, warnings);
  hierarchy.physical[1].copies[0].placement = at({0, 70, 0});
  EXPECT_EQ(scene.channels().back().placement.position, (Vec3d{5, 70, 0}));
  expect_same(run(scene, e), run(Scene(e.detector, e.sources, warnings), e));
}

TEST(Moves, ThatAreNotValidChangeNothing) {
  const Experiment e = room();
  Warnings warnings;
  Scene scene(e.detector, e.sources, warnings);
  const Totals before = run(scene, e);
  const std::vector<std::pair<Move, std::string>> faults{
      {{4, 0, {}}, "the number of items is 4"},
      {{1, 16, {}}, "the number of its copies is 16"},
      {{2, 0, at({0, std::nan(""), 0})}, "must be finite"},
      {{2, 0, at({}, {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}})}, "not a rotation"}};
  for (const auto& fault : faults) {
    const std::vector<Move> moves{{3, 0, at({0, 0, -90})}, fault.first};
    EXPECT_THAT([&] { scene.move(moves, warnings); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(fault.second)));
  }
  scene.move({}, warnings);
  expect_same(run(scene, e), before);
}

}  // namespace
}  // namespace aktis::test
