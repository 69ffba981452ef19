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
#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/faces/boundary.hpp"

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

inline double flat_area(const CsgSolid& solid) {
  double sum = 0;
  for (const BoundaryFace& face : solid.boundary().faces) {
    for (int i = 0; i < face.triangle_count(); ++i) sum += norm(face.triangle(i).normal()) / 2;
  }
  return sum;
}

/// For a solid whose faces are all flat.
inline void expect_solid(const CsgSolid& solid, double volume, std::optional<double> surface = {}) {
  EXPECT_NEAR(solid.boundary().volume(), volume, 1e-10 * volume);
  if (!surface) return;
  EXPECT_NEAR(flat_area(solid), *surface, 1e-10 * *surface);
}

/// The solid holds just the points for which `inside` holds, in `frame`. Each of its faces lies
/// within `error` of where that changes.
inline void expect_region(const CsgSolid& solid, const std::function<bool(const Vec3d&)>& inside,
                          const Transform& frame = {}, double error = 1e-9) {
  const Boundary& boundary = solid.boundary();
  const auto holds = [&](const Vec3d& p) { return inside(frame.to_local(p)); };
  int misplaced = 0, wrong = 0, within = 0;
  ShapeRng rng;
  const auto compare_at = [&](const Vec3d& p) {
    within += holds(p) ? 1 : 0;
    wrong += boundary.winding(p) == (holds(p) ? 1 : 0) ? 0 : 1;
  };
  for (const BoundaryFace& face : boundary.faces) {
    if (!face.point) continue;
    const Vec3d step = error * boundary.normal_at(face, *face.point);
    misplaced += holds(*face.point - step) && !holds(*face.point + step) ? 0 : 1;
    compare_at(*face.point + rng.within(face.bounds.diagonal() / 8));
  }
  for (int i = 0; i < 200; ++i) {
    compare_at(boundary.bounds().centre() +
               elementwise_product(rng.within(0.6), boundary.bounds().size()));
  }
  EXPECT_EQ(misplaced, 0);
  EXPECT_EQ(wrong, 0);
  EXPECT_GT(within, 0);
}

/// The first hit of a ray on the solid's curved faces.
inline PatchHit first_curved_hit(const CsgSolid& solid, const Vec3d& origin,
                                 const Vec3d& direction) {
  PatchHit first;
  for (const BoundaryFace& face : solid.boundary().faces) {
    if (face.part.is_flat()) continue;
    const PatchHit hit = hit_patch(solid.boundary().tables(), face.patch,
                                   {origin, direction, 1e-9, 1e30, Sense::both, 1e-12F});
    if (hit.t < first.t) first = hit;
  }
  return first;
}

inline Vec3d reflected_by(const PatchHit& hit, const Vec3d& direction) {
  const Vec3d normal = normalized(cast<double>(hit.normal));
  return fma(-2 * dot(direction, normal), normal, direction);
}

}  // namespace aktis
