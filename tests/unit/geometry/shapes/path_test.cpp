#include "geometry/shapes/profiles/path.hpp"

#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

SweepPath path_through(const std::vector<Vec3d>& points, double radius,
                       std::optional<Vec3d> up = {}) {
  std::vector<Waypoint> waypoints;
  waypoints.reserve(points.size());
  for (const Vec3d& point : points) waypoints.push_back({point, radius});
  return rounded_path(waypoints, up);
}

const std::vector<Vec3d> u_turn{{-30, -50, 4}, {-30, 30, 4}, {30, 30, 4}, {30, -50, 4}};

TEST(Paths, TwoBendsMakeAUTurn) {
  const auto sideways = [](const Vec3d& p) {
    return (p.y > 0 ? radius_of(p) : std::abs(p.x)) - 30;
  };
  // The bends of the second are too wide by the rounding of a typed number.
  for (const double radius : {30.0, 30.01}) {
    const SweepPath path = path_through(u_turn, radius);
    expect_region(CsgSolid(swept(path, {{4, 4}, true})), [&](const Vec3d& p) {
      return p.y > -50 && std::hypot(sideways(p), p.z - 4) < 2;
    });
    expect_region(CsgSolid(swept(path, {{2, 6}})), [&](const Vec3d& p) {
      return p.y > -50 && std::abs(sideways(p)) < 1 && std::abs(p.z - 4) < 3;
    });
  }
  expect_region(CsgSolid(swept(path_through(u_turn, 30, Vec3d{1, 0, 1}), {{4, 4}})),
                [&](const Vec3d& p) {
                  return p.y > -50 && std::abs(sideways(p)) + std::abs(p.z - 4) < std::sqrt(8.0);
                });
}

/// The distance from the lines between the points, with their corners rounded off, for a point
/// that lies beside one of the lines or arcs.
double distance_from_path(const std::vector<Vec3d>& points, double radius, const Vec3d& p) {
  double least = HUGE_VAL;
  Vec3d from = points[0];
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Vec3d in = normalized(points[i] - points[i - 1]);
    const Vec3d out = i + 1 < points.size() ? normalized(points[i + 1] - points[i]) : in;
    const double half_turn = std::atan2(norm(cross(in, out)), dot(in, out)) / 2;
    const Vec3d to = points[i] - radius * std::tan(half_turn) * in;
    if (dot(p - from, in) >= 0 && dot(p - to, in) <= 0)
      least = std::min(least, norm(cross(p - to, in)));
    from = points[i] + radius * std::tan(half_turn) * out;
    if (i + 1 == points.size() || dot(p - to, in) < 0 || dot(p - from, out) > 0) continue;
    const Vec3d off = p - (points[i] + radius / std::cos(half_turn) * normalized(out - in));
    const Vec3d axis = normalized(cross(in, out));
    least = std::min(least, std::hypot(norm(cross(off, axis)) - radius, dot(off, axis)));
  }
  return least;
}

TEST(Paths, ARodInSpaceHasItsFacesWhereThePathSays) {
  ShapeRng rng;
  for (int trial = 0; trial < 6; ++trial) {
    std::vector<Vec3d> points{rng.within(500)};
    while (points.size() < 5) points.push_back(points.back() + Vec3d{20, 0, 0} + rng.within(12));
    const SweepPath path = path_through(points, 4);
    expect_region(CsgSolid(swept(path, {{3, 3}, true})),
                  [&](const Vec3d& p) { return distance_from_path(points, 4, p) < 1.5; });
    // Pieces whose cross-sections did not match would leave steps, which face along the path.
    const CsgSolid square(swept(path, {{3, 3}}));
    const auto distance = [&](const Vec3d& p) { return distance_from_path(points, 4, p); };
    for (const BoundaryFace& face : square.boundary().faces) {
      if (!face.point || norm(*face.point - points[0]) < 2.2 || norm(*face.point - points[4]) < 2.2)
        continue;
      const Vec3d step = 1e-4 * square.boundary().normal_at(face, *face.point);
      EXPECT_NEAR((distance(*face.point + step) - distance(*face.point)) * distance(*face.point),
                  1.5e-4, 1e-7);
    }
  }
}

TEST(Paths, AFibreMayTouchItselfButNotCross) {
  const auto loop = [](double lift) {
    return path_through({{-50, 0, 0}, {20, 0, 0}, {20, 20, 0}, {0, 20, lift}, {0, -50, lift}}, 5);
  };
  require_clearance(loop(1), 1);
  EXPECT_REFUSED("runs into itself near (", require_clearance(loop(0.9), 1));
  require_clearance(
      path_through({{0, 0, 0}, {9, 0, 0}, {9, 18, 0}, {-9, 18, 0}, {-9, 0, 0}, {0, 0, 0}}, 9), 1);
  require_clearance(path_through(u_turn, 30), 55);
}

TEST(Paths, ThatCannotBeFollowedAreRefused) {
  EXPECT_EQ(path_through({{0, 0, 0}, {1, 1, 1}, {3, 3, 3}}, 0).size(), 1U);
  EXPECT_REFUSED("from 2 to 1000 points, not 1", path_through({{0, 0, 0}}, 1));
  EXPECT_REFUSED("repeats the point (1, 0, 0)", path_through({{1, 0, 0}, {1, 0, 0}}, 1));
  EXPECT_REFUSED("straight back", path_through({{0, 0, 0}, {9, 0, 0}, {1, 0, 0}}, 1));
  EXPECT_REFUSED("(-30, 30, 4) needs a bend radius", path_through(u_turn, 0));
  EXPECT_REFUSED("is 60 mm long, but its bends take up 62 mm", path_through(u_turn, 31));
  EXPECT_REFUSED("points along the start", path_through(u_turn, 30, Vec3d{0, 1, 0}));
  EXPECT_REFUSED("needs over 2", swept(path_through(u_turn, 2), {{4, 1}}));
}

}  // namespace
}  // namespace aktis
