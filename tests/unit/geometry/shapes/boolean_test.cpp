#include "geometry/shapes/booleans/boolean.hpp"

#include "geometry/shapes/layout.hpp"
#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

MeshOperand at(Shape shape, const Vec3d& position = {}) {
  return {std::move(shape), {{}, position}};
}
MeshOperand cube(double size, const Vec3d& position = {}) {
  return at(Box{{size, size, size}}, position);
}

MeshOperand node(Operation operation, std::vector<MeshOperand> operands) {
  return {MeshBoolean{operation, std::move(operands)}, {}};
}

/// Every operand is moved by `placement` first.
Mesh result(Operation operation, std::vector<MeshOperand> operands,
            const Transform& placement = {}) {
  for (MeshOperand& operand : operands) operand.placement = placement * operand.placement;
  return evaluate({operation, std::move(operands)});
}

constexpr Operation unite = Operation::unite, subtract = Operation::subtract,
                    intersect = Operation::intersect;

TEST(BooleansOff, SayHowToGetThem) {
  if (booleans_available()) GTEST_SKIP() << "built with CGAL";
  EXPECT_REFUSED("AKTIS_ENABLE_CGAL", result(unite, {cube(1), cube(2)}));
}

class Booleans : public testing::Test {
 protected:
  void SetUp() override {
    if (!booleans_available()) GTEST_SKIP() << "built without CGAL";
  }

  /// The identity, then rotations and shifts that round every coordinate.
  static std::vector<Transform> frames(int count) {
    ShapeRng rng;
    std::vector<Transform> result{{}, {rotation_about({0, 0, 1}, 30), {0.1, 0.2, 0.3}}};
    for (int i = 2; i < count; ++i) result.push_back(rng.placement(100));
    return result;
  }
};

TEST_F(Booleans, OverlappingCubes) {
  const std::vector<MeshOperand> cubes{cube(2), cube(2, {1, 1, 1})};
  expect_solid(result(unite, cubes), 15, 42);
  expect_solid(result(subtract, cubes), 7, 24);
  expect_solid(result(intersect, cubes), 1, 6);
}

TEST_F(Booleans, CavitiesAndSeparateBodies) {
  expect_solid(result(subtract, {cube(4), cube(2)}), 56, 120);
  expect_solid(result(unite, {cube(1), cube(2, {5, 0, 0})}), 9, 30);
  expect_solid(result(unite, {node(subtract, {cube(4), cube(2)}), cube(1)}), 57, 126);
}

TEST_F(Booleans, FlushFacesLeaveNoSkin) {
  for (const Transform& frame : frames(12)) {
    const MeshOperand pocket = at(Box{{0.1, 0.1, 0.1}}, {0, 0, 0.1});  // 0.1 + 0.05 is not 0.15
    expect_solid(result(subtract, {cube(0.3), pocket}, frame), 0.026, 0.58);
    expect_solid(result(unite, {cube(0.3), cube(0.1, {0.2, 0.05, 0})}, frame), 0.028, 0.58);
    expect_solid(result(intersect, {cube(0.3), cube(0.3)}, frame), 0.027, 0.54);
  }
}

TEST_F(Booleans, FlushSlopingFaces) {
  for (const Transform& frame : frames(6)) {
    const MeshOperand pyramid = at(make_mesh(Trapezoid{{0.6, 0.6}, {0, 0}, 0.4}));
    const MeshOperand slice = at(make_mesh(Trapezoid{{0.45, 0.45}, {0.15, 0.15}, 0.2}));
    expect_solid(result(subtract, {pyramid, slice}, frame), 0.048 * (1 - 26.0 / 64));
  }
}

TEST_F(Booleans, CoaxialCurvedFaces) {
  for (const Transform& frame : frames(3)) {
    expect_solid(result(subtract, {at(Tube{3, 7}), at(Tube{2, 7})}, frame), 35 * disc,
                 10 * disc + 35 * rim);
    expect_solid(result(unite, {at(Tube{3, 7, 2}), at(Tube{2, 1})}, frame), 39 * disc,
                 18 * disc + 33 * rim);
    const MeshOperand cone = at(revolve({{0.3, 0}, {0.1, 0.6}}));
    expect_solid(result(subtract, {cone, at(revolve({{0.2, 0.3}, {0, 0.9}}))}, frame),
                 0.019 * disc);
  }
}

TEST_F(Booleans, SectorsMakeAWhole) {
  const Mesh whole = result(unite, {at(Tube{3, 7, 1, 10, 101}), at(Tube{3, 7, 1, 111, 259})});
  expect_solid(whole, 56 * disc, 16 * disc + 28 * rim);
}

TEST_F(Booleans, MeshFromAFloatFileIsFlushWithinItsRounding) {
  Mesh block = tessellate(Box{{0.3, 0.3, 0.3}});
  for (Vec3d& vertex : block.vertices) vertex = cast<double>(cast<float>(vertex));
  block.rounding = 1e-8;
  const Mesh pocket = result(subtract, {at(block), cube(0.1, {0, 0, 0.1})});
  EXPECT_NEAR(area(pocket), 0.58, 1e-6);
  EXPECT_EQ(pocket.rounding, 1e-8);
}

TEST_F(Booleans, ThinWallIsKept) {
  const double wall = 150e-6;
  const Mesh lidded = result(subtract, {cube(1000), cube(100, {0, 0, 450 - wall})});
  expect_solid(lidded, 1e9 - 1e6, 6e6 + 6e4);
}

TEST_F(Booleans, CurvedResultsAreWithinTheTolerance) {
  const Mesh lens = evaluate({intersect, {at(Sphere{10}), at(Sphere{10}, {6, 0, 8})}}, 0.05);
  expect_clean(lens);
  EXPECT_EQ(lens.facet_error, make_mesh(Sphere{10}, 0.05).facet_error);
  EXPECT_NEAR(signed_volume(lens), 5 * pi * 1000 / 12, 0.05 * area(lens));
  const auto outside = [](Vec3d p) { return std::max(norm(p), norm(p - Vec3d{6, 0, 8})) - 10; };
  EXPECT_LE(deviation(lens, outside), lens.facet_error);
}

TEST_F(Booleans, EqualCylindersAtRightAngles) {
  for (const Transform& frame : frames(3)) {
    const MeshOperand across{Shape{Tube{1, 4}}, {rotation_about({1, 0, 0}, 90), {}}};
    // Steinmetz's solid: its cross-sections are squares, 4 / disc times those of a faceted sphere.
    const double volume = 4 / disc * signed_volume(make_mesh(Sphere{1}));
    expect_solid(result(intersect, {at(Tube{1, 4}), across}, frame), volume);
  }
}

TEST_F(Booleans, PlateWithManyHoles) {
  std::vector<MeshOperand> operands{at(Box{{100, 100, 2}})};
  for (const Transform& place : placements(GridLayout{{10, 10, 1}, {9, 9, 0}})) {
    operands.push_back({Shape{make_mesh(Prism{6, 2, 2})}, place});
  }
  expect_solid(result(subtract, operands), 20000 - 800 * polygon_area(6));
}

TEST_F(Booleans, NestedResultsStayExact) {
  ShapeRng rng;
  for (int trial = 0; trial < 3; ++trial) {
    const MeshOperand a{Shape{Box{{3, 4, 5}}}, rng.placement(1)};
    const MeshOperand b{Shape{make_mesh(Prism{7, 2, 6})}, rng.placement(1)};
    // The two halves meet along edges whose ends no double can hold.
    const MeshOperand rest = node(subtract, {a, b}), common = node(intersect, {a, b});
    expect_solid(result(unite, {rest, common}, rng.placement(10)), 60, 94);
  }
}

/// Unit cells of a cube, to compare boxes on a lattice with.
struct Cells {
  static constexpr int side = 4;
  std::set<std::array<int, 3>> filled;

  int faces() const {
    int count = 0;
    for (const auto& cell : filled) {
      for (int direction = 0; direction < 6; ++direction) {
        auto neighbour = cell;
        neighbour[direction / 2] += direction % 2 == 0 ? 1 : -1;
        count += filled.count(neighbour) == 0 ? 1 : 0;
      }
    }
    return count;
  }

  /// Whether two cells share an edge and nothing else joins them around it.
  bool touch_along_an_edge() const {
    for (const auto& cell : filled) {
      for (int direction = 0; direction < 6; ++direction) {
        auto one = cell, other = cell;
        one[direction / 2] += 1;
        auto across = one;
        for (auto* moved : {&other, &across}) {
          (*moved)[(direction / 2 + 1) % 3] += direction % 2 == 0 ? 1 : -1;
        }
        if (filled.count(across) > filled.count(one) + filled.count(other)) return true;
      }
    }
    return false;
  }
};

MeshOperand random_box(ShapeRng& rng, double pitch, Cells& cells) {
  std::array<int, 3> low{}, size{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = 1 + rng.below(Cells::side);
    low[axis] = rng.below(Cells::side - size[axis] + 1);
  }
  for (int k = 0; k < size[0] * size[1] * size[2]; ++k) {
    cells.filled.insert(
        {low[0] + k % size[0], low[1] + k / size[0] % size[1], low[2] + k / size[0] / size[1]});
  }
  const Vec3d full = pitch * cast<double>(Vec3<int>{size[0], size[1], size[2]});
  return at(Box{full}, pitch * cast<double>(Vec3<int>{low[0], low[1], low[2]}) + 0.5 * full);
}

TEST_F(Booleans, RotatedBoxesOnALatticeAgreeWithCountingCells) {
  ShapeRng rng;
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const auto operation = static_cast<Operation>(trial % 3);
    Cells cells;
    std::vector<MeshOperand> boxes{random_box(rng, 0.1, cells)};
    for (int i = 0; i < 2; ++i) {
      Cells box, next = operation == intersect ? Cells{} : cells;
      boxes.push_back(random_box(rng, 0.1, box));
      for (const auto& cell : box.filled) {
        if (operation == subtract) {
          next.filled.erase(cell);
        } else if (operation == unite || cells.filled.count(cell) == 1) {
          next.filled.insert(cell);
        }
      }
      cells = next;
    }
    const Transform frame = rng.placement(3);
    if (cells.filled.empty()) {
      EXPECT_REFUSED("is empty", result(operation, boxes, frame));
    } else if (cells.touch_along_an_edge()) {
      EXPECT_REFUSED("along an edge", result(operation, boxes, frame));
    } else {
      expect_solid(result(operation, boxes, frame), 1e-3 * static_cast<double>(cells.filled.size()),
                   1e-2 * cells.faces());
    }
  }
}

TEST_F(Booleans, EdgeContactIsRefusedUnlessALaterOperandCoversIt) {
  EXPECT_REFUSED("along an edge", result(unite, {cube(1), cube(1, {1, 1, 0})}));
  EXPECT_REFUSED("along an edge", result(subtract, {cube(2), at(Tube{1, 3})}));
  expect_solid(result(unite, {cube(1), cube(1, {1, 1, 0}), cube(1, {1, 0, 0})}), 3, 14);
  expect_solid(result(unite, {cube(1), cube(1, {1, 1, 1})}), 2, 12);
}

TEST_F(Booleans, EmptyResultIsRefusedButAnEmptyPartIsNot) {
  EXPECT_REFUSED("no volume in common", result(intersect, {cube(1), cube(1, {3, 0, 0})}));
  EXPECT_REFUSED("no volume in common", result(intersect, {cube(1), cube(1, {1, 0, 0})}));
  EXPECT_REFUSED("nothing of the first operand", result(subtract, {cube(1), cube(1)}));
  expect_solid(result(unite, {node(subtract, {cube(1), cube(2)}), cube(3)}), 27);
}

TEST_F(Booleans, BadOperandsAreNamed) {
  const Mesh sheet = revolve_sheet({{1, 0}, {1, 1}});
  Mesh inverted = tessellate(Box{{1, 1, 1}}), crossing = inverted;
  for (TriangleIndices& t : inverted.triangles) std::swap(t[0], t[1]);
  crossing.vertices[6] = {0.2, 0.1, -0.7};  // a top corner, pushed through the bottom
  EXPECT_REFUSED("operand 1/0 is not closed",
                 result(unite, {cube(1), node(unite, {at(sheet), cube(1)})}));
  EXPECT_REFUSED("wound outwards", result(unite, {at(inverted), cube(1)}));
  EXPECT_REFUSED(
      "crosses or touches itself",
      result(subtract, {at(crossing), at(Box{{2, 2, 0.3}}, {0.1, 0, -0.45}), cube(0.9)}));
  EXPECT_REFUSED("operand 1 is a plane of wires", result(unite, {cube(1), at(Wires{9, 9, 1, 3})}));
  EXPECT_REFUSED("at least two operands", result(unite, {cube(1)}));
}

}  // namespace
}  // namespace aktis
