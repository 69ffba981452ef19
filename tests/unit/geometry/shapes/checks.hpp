// What the tests of shapes have in common.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>
#include <string>

#include "core/base/error.hpp"
#include "core/math/transform.hpp"
#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

/// Every vertex is distinct and used, and every triangle has an area.
inline void expect_clean(const Mesh& mesh) {
  std::set<std::array<double, 3>> used;
  double thinnest = HUGE_VAL;
  for (const TriangleIndices& t : mesh.triangles) {
    const Vec3d a = mesh.vertices.at(t[0]), b = mesh.vertices.at(t[1]), c = mesh.vertices.at(t[2]);
    for (const Vec3d& p : {a, b, c}) used.insert({p.x, p.y, p.z});
    const double longest = std::max({norm(b - a), norm(c - b), norm(a - c)});
    thinnest = std::min(thinnest, norm(cross(b - a, c - a)) / longest / (norm(a) + longest));
  }
  EXPECT_EQ(used.size(), mesh.vertices.size());
  EXPECT_GT(thinnest, 1e-13);
}

inline void expect_solid(const Mesh& mesh, double volume) {
  expect_clean(mesh);
  const Topology facts = topology(mesh);
  EXPECT_TRUE(facts.closed);
  EXPECT_EQ(facts.nonmanifold_edges, 0U);
  EXPECT_NEAR(signed_volume(mesh), volume, 1e-10 * volume);
}

inline void expect_solid(const Mesh& mesh, double volume, double surface) {
  expect_solid(mesh, volume);
  EXPECT_NEAR(area(mesh), surface, 1e-10 * surface);
}

/// The area of a regular polygon with its corners on the unit circle, and its perimeter.
inline double polygon_area(int sides) { return sides / 2.0 * std::sin(2 * pi / sides); }
inline double polygon_perimeter(int sides) { return 2 * sides * std::sin(pi / sides); }
inline const double disc = polygon_area(default_segments);
inline const double rim = polygon_perimeter(default_segments);

/// The largest |distance| over a lattice of points on each triangle.
inline double deviation(const Mesh& mesh, const std::function<double(Vec3d)>& distance) {
  constexpr int steps = 6;
  double largest = 0;
  for (const TriangleIndices& t : mesh.triangles) {
    const Vec3d a = mesh.vertices[t[0]], b = mesh.vertices[t[1]], c = mesh.vertices[t[2]];
    for (int i = 0; i <= steps; ++i) {
      for (int j = 0; i + j <= steps; ++j) {
        const Vec3d point = a + 1.0 * i / steps * (b - a) + 1.0 * j / steps * (c - a);
        largest = std::max(largest, std::abs(distance(point)));
      }
    }
  }
  return largest;
}

inline double radius_of(const Vec3d& point) { return std::hypot(point.x, point.y); }

inline testing::AssertionResult refused(const std::function<void()>& action,
                                        const std::string& words) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

#define EXPECT_REFUSED(words, ...) EXPECT_TRUE(refused([&] { __VA_ARGS__; }, words))

/// Random numbers that are the same with every standard library.
class ShapeRng {
 public:
  int below(int count) { return static_cast<int>(engine_() % static_cast<unsigned>(count)); }
  double between(double low, double high) {
    return low + (high - low) * below(1 << 30) / (1 << 30);
  }
  Vec3d within(double size) {
    return {between(-size, size), between(-size, size), between(-size, size)};
  }
  Transform placement(double size) {
    const Vec3d axis = within(1);
    return {rotation_about(axis, between(0, 360)), within(size)};
  }

 private:
  std::mt19937 engine_{1};
};

}  // namespace aktis
