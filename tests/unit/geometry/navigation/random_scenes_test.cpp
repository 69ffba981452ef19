// Random arrangements of solids and sheets, with every track audited against closed formulas.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

Figure minus(const Figure& a, const Figure& b) { return combined(Operation::subtract, a, b); }

/// Fills boxes with solids that nest, touch wholly or in part, and lie flush.
struct RandomBuilder {
  AuditedScene& arrangement;
  Rng& rng;
  int forms_in_use;
  bool csg, sheets;

  Form form() { return forms[rng.below(forms_in_use)]; }

  /// Round shapes that touch the cell's walls, and each other all round.
  void add_round(const Vec3d& centre, const Vec3d& size) {
    const double radius = std::min(size.x, size.y) / 2;
    const int kind = rng.below(4);
    if (kind == 0) {
      arrangement.add(Sphere{std::min(radius, size.z / 2)}, at(centre));
    } else if (kind == 1) {
      const double start = rng.between(0, 360), sweep = rng.between(30, 330);
      const double bore = rng.below(2) * 0.4 * radius;
      arrangement.add(Tube{radius, size.z, bore, start, sweep}, at(centre));
      arrangement.add(Tube{radius, size.z, bore, start + sweep, 360 - sweep}, at(centre));
    } else {
      arrangement.add(Tube{radius, size.z, kind == 2 ? 0.6 * radius : 0}, at(centre));
      arrangement.add(Tube{0.6 * radius, size.z / 2}, at(centre + Vec3d{0, 0, size.z / 4}));
    }
  }

  /// CSG solids that touch the cell's walls, and each other along curved faces.
  void add_csg(const Vec3d& centre, const Vec3d& size) {
    const double r = std::min(size.x, size.y) / 2, h = size.z, least = std::min(r, h / 2);
    const Figure cell = figure(Box{size});
    const auto add = [&](const Figure& which) { arrangement.add(which, at(centre)); };
    const auto add_in_cavity = [&](const Figure& which) {
      add(minus(cell, which));
      add(which);
    };
    const int kind = rng.below(6);
    if (kind == 0) {
      add_in_cavity(cone(0.9 * r, 0.3 * r, h));
      arrangement.add(cone(0.6 * r, 0.3 * r, h / 2), at(centre + Vec3d{0, 0, h / 4}));
    } else if (kind == 1) {
      add_in_cavity(torus(0.6 * r, 0.3 * least));
      add(torus(0.6 * r, 0.3 * least - 150e-6));
    } else if (kind == 2) {
      const Vec3d axes = 0.45 * size, coat{150e-6, 150e-6, 150e-6};
      add(minus(ellipsoid(axes + coat), ellipsoid(axes)));
      add(ellipsoid(axes));
    } else if (kind == 3) {
      const Figure ball = figure(Sphere{least}, at({0, 0, 0.5 * least}));
      add_in_cavity(
          combined(Operation::intersect, ball, figure(Sphere{least}, at({0, 0, -0.5 * least}))));
    } else if (kind == 4) {
      add_in_cavity(
          combined(Operation::unite, figure(Tube{0.3 * least, h}), figure(Sphere{0.8 * least})));
    } else {
      // The slivers around the facets of a file are open at its ends, so those touch nothing.
      add(minus(figure(Box{{size.x, size.y, 0.8 * h}}), figure(Tube{0.6 * r, h})));
      arrangement.add(Tube{0.6 * r, 0.8 * h}, at(centre),
                      forms_in_use == 3 ? Form::file : Form::exact);
    }
  }

  /// A ball of two open sheets, which may lie on a solid ball, with a cone in it.
  void add_sheets(const Vec3d& centre, const Vec3d& size) {
    const double radius = 0.45 * std::min({size.x, size.y, size.z});
    const Transform placement = at(centre, rng.rotation());
    arrangement.add_ball_of_sheets(radius, placement, rng.below(2) == 0);
    arrangement.add(cone(0.5 * radius, 0, radius), placement);
  }

  void fill(const Vec3d& lower, const Vec3d& upper, int levels) {
    const int axis = rng.below(3);
    const Vec3d unit = cast<double>(Vec3<int>{axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis / 2});
    const double width = (upper - lower)[axis];
    const double cut = rng.between(0.25, 0.75) * width;
    fill_cell(lower, upper - (width - cut) * unit, levels);
    fill_cell(lower + cut * unit, upper, levels);
  }

  void fill_cell(Vec3d lower, Vec3d upper, int levels) {
    const auto inset = [&](double size) { return rng.below(4) == 0 ? 0.15 * size : 0; };
    const Vec3d room = upper - lower;
    lower = lower + Vec3d{inset(room.x), inset(room.y), inset(room.z)};
    upper = upper - Vec3d{inset(room.x), inset(room.y), inset(room.z)};
    const Vec3d centre = 0.5 * (lower + upper), size = upper - lower;
    arrangement.add_source(
        point(40, centre + Vec3d{0.013 * size.x, 0.029 * size.y, 0.037 * size.z}));
    const int kind = rng.below(8);
    if (kind == 0) return add_round(centre, size);
    if (csg && kind == 7) return add_csg(centre, size);
    if (sheets && kind == 2) return add_sheets(centre, size);
    if (kind > 2) arrangement.add(Box{size}, at(centre), form());
    if (levels > 0 && kind < 7) fill(lower, upper, levels - 1);
  }

  /// Shapes anywhere, which cut through the rest and each other.
  void strew(int count) {
    for (int i = 0; i < count; ++i) {
      const Vec3d size = Vec3d{12, 12, 12} + rng.within(9);
      const Vec3d position = rng.within(15);
      const Transform placement =
          at(position, rng.below(2) == 0 ? rng.rotation() : Rotation<double>{});
      const int kind = rng.below(4);
      if (csg && kind < 3) {
        const Figure figures[] = {cone(size.x / 2, size.y / 4, size.z),
                                  torus(size.x / 2, size.x / 5),
                                  minus(ellipsoid(0.5 * size), figure(Tube{1, 30}))};
        arrangement.add(figures[kind], placement);
        continue;
      }
      if (kind == 0) arrangement.add(Sphere{size.x / 2}, placement);
      if (kind == 1)
        arrangement.add(Tube{size.x / 2, size.y, rng.below(2) * size.x / 4}, placement);
      if (kind > 1) arrangement.add(Box{size}, placement, form());
    }
  }
};

/// AKTIS_SEEDS in the environment asks for more than the usual number.
void try_random_arrangements(bool overlaps, bool csg) {
  const char* wanted = std::getenv("AKTIS_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : csg ? 15 : 60;
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Rng rng(seed);
    const bool far = seed % 5 == 4;
    const Vec3d position = rng.within(far ? 1e5 : 50);
    AuditedScene arrangement(at(position, seed % 2 == 0 ? rng.rotation() : Rotation<double>{}));
    RandomBuilder builder{arrangement, rng, std::min(1 + seed % 3, far ? 2 : 3), csg,
                          csg && !overlaps};
    builder.fill({-20, -20, -20}, {20, 20, 20}, csg ? 2 : 3);
    if (overlaps) builder.strew(csg ? 3 : 6);
    arrangement.expect_no_faults(overlaps);
  }
}

TEST(RandomArrangements, NestedAndTouching) { try_random_arrangements(false, false); }
TEST(RandomArrangements, Overlapping) { try_random_arrangements(true, false); }
TEST(RandomArrangements, OfCsgSolidsAndSheets) { try_random_arrangements(false, true); }
TEST(RandomArrangements, OfCsgSolidsThatOverlap) { try_random_arrangements(true, true); }

}  // namespace
}  // namespace aktis::test
