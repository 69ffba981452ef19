// Booleans of the shapes that a config has.
#include "geometry/shapes/layout.hpp"
#include "geometry/shapes/profiles/round_solids.hpp"
#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tessellation/polyhedra.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

CsgNode operand(const Shape& shape, const Vec3d& position = {}, const Rotation<double>& turn = {}) {
  return {as_operand(shape).content, {turn, position}};
}
CsgNode cube(double size, const Vec3d& position = {}) {
  return operand(Box{{size, size, size}}, position);
}

CsgNode node(Operation operation, std::vector<CsgNode> operands, const Transform& placement = {}) {
  return {Boolean{operation, std::move(operands)}, to_affine(placement)};
}

CsgSolid result(Operation operation, std::vector<CsgNode> operands,
                const Transform& placement = {}) {
  return CsgSolid(node(operation, std::move(operands), placement));
}

constexpr Operation unite = Operation::unite, subtract = Operation::subtract,
                    intersect = Operation::intersect;

/// The identity, then rotations and shifts that round every coordinate.
std::vector<Transform> frames(int count) {
  ShapeRng rng;
  std::vector<Transform> result{{}, {rotation_about({0, 0, 1}, 30), {0.1, 0.2, 0.3}}};
  for (int i = 2; i < count; ++i) result.push_back(rng.placement(100));
  return result;
}

TEST(Booleans, OverlappingCubes) {
  const std::vector<CsgNode> cubes{cube(2), cube(2, {1, 1, 1})};
  expect_solid(result(unite, cubes), 15, 42);
  expect_solid(result(subtract, cubes), 7, 24);
  expect_solid(result(intersect, cubes), 1, 6);
}

TEST(Booleans, CavitiesAndSeparateBodies) {
  expect_solid(result(subtract, {cube(4), cube(2)}), 56, 120);
  expect_solid(result(unite, {cube(1), cube(2, {5, 0, 0})}), 9, 30);
  expect_solid(result(unite, {node(subtract, {cube(4), cube(2)}), cube(1)}), 57, 126);
}

TEST(Booleans, FlushFacesLeaveNoSkin) {
  for (const Transform& frame : frames(12)) {
    const CsgNode pocket = operand(Box{{0.1, 0.1, 0.1}}, {0, 0, 0.1});  // 0.1 + 0.05 is not 0.15
    expect_solid(result(subtract, {cube(0.3), pocket}, frame), 0.026, 0.58);
    expect_solid(result(unite, {cube(0.3), cube(0.1, {0.2, 0.05, 0})}, frame), 0.028, 0.58);
    expect_solid(result(intersect, {cube(0.3), cube(0.3)}, frame), 0.027, 0.54);
  }
}

TEST(Booleans, FlushSlopingFaces) {
  for (const Transform& frame : frames(6)) {
    const CsgNode pyramid = operand(make_mesh(Trapezoid{{0.6, 0.6}, {0, 0}, 0.4}));
    const CsgNode slice = operand(make_mesh(Trapezoid{{0.45, 0.45}, {0.15, 0.15}, 0.2}));
    expect_solid(result(subtract, {pyramid, slice}, frame), 0.048 * (1 - 26.0 / 64));
  }
}

TEST(Booleans, CoaxialCurvedFaces) {
  const auto in_tube = [](const Vec3d& p) {
    return std::abs(p.z) < 3.5 && radius_of(p) > 2 && radius_of(p) < 3;
  };
  const auto in_plugged_tube = [&](const Vec3d& p) {
    return in_tube(p) || (radius_of(p) < 3 && std::abs(p.z) < 0.5);
  };
  const auto in_frustum = [](const Vec3d& p) {
    return p.z > 0 && p.z < 0.3 && radius_of(p) < 0.3 - p.z / 3;
  };
  const CsgNode cone = revolved_solid(polyline({{0.3, 0}, {0.1, 0.6}}));
  const CsgNode tip = revolved_solid(polyline({{0.2, 0.3}, {0, 0.9}}));
  for (const Transform& frame : frames(3)) {
    expect_region(result(subtract, {operand(Tube{3, 7}), operand(Tube{2, 7})}, frame), in_tube,
                  frame);
    expect_region(result(unite, {operand(Tube{3, 7, 2}), operand(Tube{2, 1})}, frame),
                  in_plugged_tube, frame);
    expect_region(result(subtract, {cone, tip}, frame), in_frustum, frame);
  }
}

TEST(Booleans, SectorsMakeAWhole) {
  expect_region(
      result(unite, {operand(Tube{3, 7, 1, 10, 101}), operand(Tube{3, 7, 1, 111, 259})}),
      [](const Vec3d& p) { return std::abs(p.z) < 3.5 && std::abs(radius_of(p) - 2) < 1; });
}

TEST(Booleans, MeshFromAFloatFileIsFlushWithinItsRounding) {
  Mesh block = tessellate(Box{{0.3, 0.3, 0.3}});
  for (Vec3d& vertex : block.vertices) vertex = cast<double>(cast<float>(vertex));
  block.rounding = 1e-8;
  const CsgSolid pocket = result(subtract, {operand(block), cube(0.1, {0, 0, 0.1})});
  EXPECT_NEAR(flat_area(pocket), 0.58, 1e-6);
  EXPECT_EQ(pocket.boundary().rounding, 1e-8);
}

TEST(Booleans, ThinWallIsKept) {
  const double wall = 150e-6;
  const CsgSolid lidded = result(subtract, {cube(1000), cube(100, {0, 0, 450 - wall})});
  expect_solid(lidded, 1e9 - 1e6, 6e6 + 6e4);
}

TEST(Booleans, LensOfTwoSpheres) {
  expect_region(result(intersect, {operand(Sphere{10}), operand(Sphere{10}, {6, 0, 8})}),
                [](const Vec3d& p) {
                  return norm(p) < 10 && norm(p - Vec3d{6, 0, 8}) < 10;
                });
}

TEST(Booleans, EqualCylindersAtRightAngles) {
  const CsgNode across = operand(Tube{1, 4}, {}, rotation_about({1, 0, 0}, 90));
  for (const Transform& frame : frames(3)) {
    const CsgSolid steinmetz = result(intersect, {operand(Tube{1, 4}), across}, frame);
    expect_region(
        steinmetz, [](const Vec3d& p) { return radius_of(p) < 1 && std::hypot(p.x, p.z) < 1; },
        frame);
    EXPECT_NEAR(steinmetz.boundary().volume(), 16.0 / 3, 0.2);
  }
}

TEST(Booleans, PlateWithManyHoles) {
  std::vector<CsgNode> operands{operand(Box{{100, 100, 2}})};
  for (const Transform& place : placements(GridLayout{{10, 10, 1}, {9, 9, 0}})) {
    operands.push_back({make_mesh(Prism{6, 2, 2}), to_affine(place)});
  }
  expect_solid(result(subtract, operands), 20000 - 800 * polygon_area(6));
}

TEST(Booleans, NestedResultsStayExact) {
  ShapeRng rng;
  for (int trial = 0; trial < 3; ++trial) {
    const CsgNode a{tessellate(Box{{3, 4, 5}}), to_affine(rng.placement(1))};
    const CsgNode b{make_mesh(Prism{7, 2, 6}), to_affine(rng.placement(1))};
    // The two halves meet along edges whose ends no double can hold.
    const CsgNode rest = node(subtract, {a, b}), common = node(intersect, {a, b});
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
};

CsgNode random_box(ShapeRng& rng, double pitch, Cells& cells) {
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
  return operand(Box{full}, pitch * cast<double>(Vec3<int>{low[0], low[1], low[2]}) + 0.5 * full);
}

TEST(Booleans, RotatedBoxesOnALatticeAgreeWithCountingCells) {
  ShapeRng rng;
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const auto operation = static_cast<Operation>(trial % 3);
    Cells cells;
    std::vector<CsgNode> boxes{random_box(rng, 0.1, cells)};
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
      EXPECT_TRUE(result(operation, boxes, frame).is_empty());
    } else {
      expect_solid(result(operation, boxes, frame), 1e-3 * static_cast<double>(cells.filled.size()),
                   1e-2 * cells.faces());
    }
  }
}

TEST(Booleans, ResultsMayTouchThemselvesAlongEdgesAndAtPoints) {
  expect_solid(result(unite, {cube(1), cube(1, {1, 1, 0})}), 2, 12);
  expect_solid(result(unite, {cube(1), cube(1, {1, 1, 0}), cube(1, {1, 0, 0})}), 3, 14);
  expect_solid(result(unite, {cube(1), cube(1, {1, 1, 1})}), 2, 12);
  expect_region(result(subtract, {cube(2), operand(Tube{1, 3})}),
                [](const Vec3d& p) { return largest_magnitude(p) < 1 && radius_of(p) > 1; });
}

TEST(Booleans, ResultsAndTheirPartsMayBeEmpty) {
  EXPECT_TRUE(result(intersect, {cube(1), cube(1, {3, 0, 0})}).is_empty());
  EXPECT_TRUE(result(intersect, {cube(1), cube(1, {1, 0, 0})}).is_empty());
  EXPECT_TRUE(result(subtract, {cube(1), cube(1)}).is_empty());
  EXPECT_TRUE(result(subtract, {operand(Sphere{1}), operand(Sphere{1})}).is_empty());
  EXPECT_TRUE(result(subtract, {operand(Sphere{1}), operand(Tube{1, 2})}).is_empty());
  EXPECT_TRUE(
      result(intersect, {operand(Sphere{1}), operand(Sphere{1}, {1.2, 1.2, 1.2})}).is_empty());
  expect_solid(result(unite, {node(subtract, {cube(1), cube(2)}), cube(3)}), 27);
}

TEST(Booleans, AMeshMayNotCrossItselfWhereItIsCut) {
  Mesh crossing = tessellate(Box{{1, 1, 1}});
  crossing.vertices[6] = {0.2, 0.1, -0.7};  // a top corner, pushed through the bottom
  const CsgSolid notched = result(subtract, {operand(crossing), cube(0.2, {-0.5, -0.5, -0.5})});
  EXPECT_NEAR(notched.boundary().volume(), signed_volume(crossing) - 0.001, 1e-12);
  EXPECT_REFUSED(
      "crosses or touches itself",
      result(subtract, {operand(crossing), operand(Box{{2, 2, 0.3}}, {0.1, 0, -0.45}), cube(0.9)}));
}

}  // namespace
}  // namespace aktis
