// The points that a volume source draws, against closed forms.
#include "backends/sources/volume/region_cover.hpp"
#include "geometry/scene/locate.hpp"
#include "geometry/shapes/profiles/round_solids.hpp"
#include "tests/integration/sources/support.hpp"
#include "tests/support/hierarchy_experiment.hpp"

namespace aktis::test {
namespace {

const Transform slanted = at({3, -40, 7}, rotation_about({1, 2, 3}, 40));

/// Points of the region. The first few are checked against `locate`, and most tries must succeed.
std::vector<Vec3d> region_points(const Experiment& e, const VolumeSource& source,
                                 double least_acceptance = 0.5) {
  constexpr std::size_t located = 100;
  constexpr std::size_t wanted = 8000;
  Warnings warnings;
  const Scene scene(e.detector, e.sources, warnings);
  const RegionTables tables = cover_region(scene.data(), source, "source");
  const RegionView region = tables.view(scene.data().host_view(), InPlace{});
  std::vector<Vec3d> points;
  for (PhotonId id;
       points.size() < wanted && least_acceptance * static_cast<double>(id.photon) < wanted;
       ++id.photon) {
    Location found;
    const auto draw = [&](std::uint32_t block) { return draw_uniforms(1, id, 0, block); };
    if (!region.try_point(draw, 0, found)) continue;
    points.push_back(found.position);
    if (points.size() > located) continue;
    const PointLocation expected = locate(scene.data(), found.position, {});
    if (expected.on_solid != none) continue;
    EXPECT_EQ(found.volume, expected.volume);
    EXPECT_EQ(found.medium, expected.medium);
  }
  EXPECT_EQ(points.size(), wanted);
  return points;
}

/// The factor by which a convex mesh must be scaled about the origin to reach the point.
double scale_to_reach(const Mesh& mesh, const Vec3d& p) {
  double most = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const Triangle face = triangle_of(mesh, i);
    most = std::max(most, dot(face.normal(), p) / dot(face.normal(), face.corner[0]));
  }
  return most;
}

// Between a shape and a smaller copy of it, the cube of the scale is uniform.
TEST(Regions, AreUniformInAShellOfAnyShapeAndThickness) {
  struct Shell {
    std::function<Shape(double)> shape;
    std::function<double(const Vec3d&)> scale;
    std::function<double(const Vec3d&)> height;  ///< uniform, of a point that is scaled to 1
    std::vector<double> inner_scales;
  };
  const auto squashed = [](const Vec3d& p) { return Vec3d{p.x / 100, p.y / 100, p.z / 60}; };
  const auto tube_height = [](const Vec3d& p) {
    return std::abs(p.z) < 59.999
               ? 0.5 + p.z / 180
               : 0.5 + std::copysign(1.0 / 3 + (p.x * p.x + p.y * p.y) / 6e4, p.z);
  };
  const Mesh faceted = tessellate(Sphere{100}, 12);
  const Shell shells[] = {
      {[](double s) { return Sphere{100 * s}; },
       [](const Vec3d& p) { return norm(p) / 100; },
       [](const Vec3d& p) { return 0.5 + p.z / 200; },
       {0.5, 0.98, 0.999999}},
      {[](double s) {
         return CsgSolid(make_ellipsoid(s * Vec3d{100, 100, 60}));
       },
       [&](const Vec3d& p) { return norm(squashed(p)); },
       [](const Vec3d& p) { return 0.5 + p.z / 120; },
       {0.9999}},
      {[](double s) {
         return Tube{100 * s, 120 * s};
       },
       [](const Vec3d& p) { return std::max(std::hypot(p.x, p.y) / 100, std::abs(p.z) / 60); },
       tube_height,
       {0.9, 0.99999}},
      {[&](double s) { return placed(faceted, scaling(s, s, s)); },
       [&](const Vec3d& p) { return scale_to_reach(faceted, p); },
       nullptr,
       {0.999}}};
  for (const Shell& shell : shells) {
    for (const double inner : shell.inner_scales) {
      SCOPED_TRACE(inner);
      Experiment e;
      e.place(shell.shape(1), e.add(clear(1.5)), slanted);
      e.place(shell.shape(inner), 0, slanted);
      std::vector<Samples> columns(3);
      for (const Vec3d& point : region_points(e, {"solid0", {}})) {
        const Vec3d p = slanted.to_local(point);
        const double scale = shell.scale(p);
        columns[0].push_back((std::pow(scale, 3) - std::pow(inner, 3)) / (1 - std::pow(inner, 3)));
        columns[1].push_back(turn_of(p));
        if (shell.height) columns[2].push_back(shell.height((1 / scale) * p));
      }
      if (!shell.height) columns.resize(1);
      EXPECT_TRUE(uniform(columns));
    }
  }
}

TEST(Regions, FindTheGlassAroundCrackedSheetsInEachCopy) {
  Experiment e;
  const std::uint32_t glass = e.add(clear(1.5));
  const std::vector<Transform> copies{slanted, at({500, 0, 0}), at({0, 500, 0})};
  e.place(Sphere{100}, glass).placements = copies;
  const double crack = 0.02, rim = std::sqrt(97 * 97 - crack * crack);
  for (const Arc& half : {elliptic_arc({0, -97}, {rim, -crack}, {}, {97, 97}, true),
                          elliptic_arc({rim, crack}, {0, 97}, {}, {97, 97}, true)}) {
    Item& sheet = e.place(CsgSolid({Revolved{{{half}}, {}, true}}), 0);
    std::get<Solid>(sheet.content).outside = glass;
    sheet.placements = copies;
  }
  std::vector<Samples> columns(3);
  int in_vacuum = 0;
  for (const Vec3d& point : region_points(e, {{}, glass})) {
    const int copy = point.x > 300 ? 1 : point.y > 300 ? 2 : 0;
    const Vec3d p = copies[copy].to_local(point);
    if (norm(p) < 97) {
      ++in_vacuum;
      continue;
    }
    columns[0].push_back((std::pow(norm(p), 3) - std::pow(97, 3)) / (1e6 - std::pow(97, 3)));
    columns[1].push_back(0.5 + p.z / norm(p) / 2);
    columns[2].push_back((copy + turn_of(p)) / 3);
  }
  EXPECT_LE(in_vacuum, 2) << "only a point beside the crack may be misplaced";
  EXPECT_TRUE(uniform(columns));
}

/// Solids in a cube of side 100 that touch, overlap and hold each other. The last two are alike.
std::vector<std::pair<Shape, Transform>> crowd() {
  const Rotation<double> turn = rotation_about({3, 1, 2}, 25);
  Mesh polyhedron = tessellate(Sphere{20}, 8);
  polyhedron.facet_error = 0;
  return {{Box{{50, 50, 30}}, at({-25, -25, -35})},
          {Box{{40, 50, 30}}, at({20, -25, -35})},
          {Sphere{22}, at({-20, 20, 20})},
          {polyhedron, at({0, 15, 15}, turn)},
          {Tube{15, 30, 9, 20, 250}, at({22, 20, -5}, turn)},
          {CsgSolid(make_ellipsoid({20, 12, 8})), at({-22, -25, 0}, turn)},
          {Sphere{12}, at({25, -25, 30})},
          {Sphere{12}, at({25, -25, 10})}};
}

/// Checks that points fill that cube evenly, and that each solid of the crowd gets its share.
void expect_even_in_crowd(const std::vector<Vec3d>& points) {
  std::vector<Samples> columns(3);
  for (int axis = 0; axis < 3; ++axis) {
    columns[axis] = each(points, [&](const Vec3d& p) { return 0.5 + p[axis] / 100; });
  }
  EXPECT_TRUE(uniform(columns));
  for (const auto& solid : crowd()) {
    if (std::holds_alternative<CsgSolid>(solid.first)) continue;
    const Body body(solid.first, 8, {});
    const auto inside = std::count_if(points.begin(), points.end(), [&](const Vec3d& p) {
      return body.side(solid.second.to_local(p), 0) == Side::inside;
    });
    EXPECT_TRUE(binomial(inside, points.size(), body.volume() / 1e6));
  }
}

TEST(Regions, CountSpaceOnceWhereSolidsTouchOrOverlap) {
  Experiment e;
  const std::uint32_t water = e.add(clear(1.33));
  e.place(Box{{100, 100, 100}}, water);
  e.place(Wires{80, 30, 3, 8, 30, 1}, water, at({0, 30, -40}));
  for (const auto& [shape, placement] : crowd()) e.place(shape, water, placement);
  expect_even_in_crowd(region_points(e, {{}, water}));
}

TEST(Regions, CountSpaceOnceWhereDaughtersOverlapOrProtrude) {
  HierarchyExperiment e(Box{{100, 100, 100}});
  for (const auto& [shape, placement] : crowd()) {
    const std::uint32_t mother = e.add_volume(0, shape, placement);
    if (mother % 2 == 1) e.add_volume(mother, Box{{30, 30, 30}}, at({15, 0, 0}));
  }
  for (LogicalVolume& volume : e.hierarchy().logical) volume.material = 0;
  expect_even_in_crowd(region_points(e, {{}, 0}));
}

TEST(Regions, LeaveOutManyDaughters) {
  Experiment e;
  e.place(Box{{100, 100, 100}}, e.add(clear(1.33)));
  std::vector<Transform>& rods = e.place(Tube{2, 100}, 0).placements;
  rods.clear();
  for (int i = 0; i < 400; ++i)
    rods.push_back(at({i % 20 * 5 - 47.5, std::floor(i / 20.0) * 5 - 47.5, 0}));
  const std::vector<Vec3d> points = region_points(e, {"solid0", {}}, 0.4);
  const auto off_axis = [](const Vec3d& p) {
    return std::hypot(std::remainder(p.x - 2.5, 5), std::remainder(p.y - 2.5, 5));
  };
  for (const double radius : {2.0, 2.1, 2.5}) {
    const auto near = std::count_if(points.begin(), points.end(),
                                    [&](const Vec3d& p) { return off_axis(p) < radius; });
    EXPECT_TRUE(binomial(near, points.size(), pi * (radius * radius - 4) / (25 - 4 * pi)));
  }
  EXPECT_TRUE(uniform(
      {each(points, [](auto& p) { return std::floor(p.x / 5) / 20 + 0.525 + p.z / 2000; })}));
}

}  // namespace
}  // namespace aktis::test
