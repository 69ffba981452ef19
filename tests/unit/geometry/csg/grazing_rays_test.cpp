// Rays that graze curved faces, or pass through seams, poles, apexes and a torus's inner rim,
// against the surfaces' own equations in long double.
#include <gtest/gtest.h>

#include "tests/unit/geometry/csg/reference_solid.hpp"

namespace aktis::test {
namespace {

using Wide = long double;
using WideVec = Vec3<Wide>;

struct HardSurface {
  const char* name;
  ReferenceSolid solid;
  /// Of r and z. It is negative inside, and smooth where rays are aimed.
  std::function<Wide(Wide, Wide)> equation;
  /// A point of the profile, for a parameter from 0 to 1. Its quarters are the hard places.
  std::function<Point2(double)> profile;
  double size;
  double half_height = 1e30;  ///< where flat ends cut the surface off
  Vec3d scale{1, 1, 1};

  Wide value(const WideVec& p) const {
    const Wide x = p.x / scale.x, y = p.y / scale.y;
    return equation(std::sqrt(x * x + y * y), p.z / scale.z);
  }

  WideVec gradient(const WideVec& p, Wide step = 1e-7) const {
    const auto slope = [&](const WideVec& h) { return (value(p + h) - value(p - h)) / (2 * step); };
    return {slope({step, 0, 0}), slope({0, step, 0}), slope({0, 0, step})};
  }

  /// The signed distance, to first order.
  Wide height(const WideVec& p) const {
    return std::max(value(p) / std::max<Wide>(norm(gradient(p)), 0.01),
                    std::abs(p.z) - half_height);
  }
};

Point2 on_circle(Point2 centre, double radius, double degrees) {
  const SinCos angle = sincos_degrees(degrees);
  return centre + radius * Point2{angle.cos, angle.sin};
}

HardSurface hard_torus(const char* name, double swept_radius) {
  return {name, reference_torus(swept_radius, 1),
          [=](Wide r, Wide z) { return (r - swept_radius) * (r - swept_radius) + z * z - 1; },
          [=](double t) {
            return on_circle({swept_radius, 0}, 1, 360 * t);
          },
          swept_radius + 1};
}

std::vector<HardSurface> hard_surfaces() {
  const HardSurface ball{"sphere", reference_sphere(2),
                         [](Wide r, Wide z) { return r * r + z * z - 4; },
                         [](double t) { return on_circle({}, 2, 180 * t - 90); }, 2};
  return {ball,
          {"ellipsoid", ball.solid, ball.equation, ball.profile, 6, 1e30, {3, -1, 0.25}},
          {"cone", ReferenceProfile({{0, -2}, {2, 2}, {0, 2}}).revolved(),
           [](Wide r, Wide z) { return r - (z + 2) / 2; },
           [](double t) {
             return Point2{1.5 * t, 3 * t - 2};
           },
           3, 2},
          {"paraboloid",
           ReferenceProfile({{0, -2}}).bezier_to({1, -2}, {2, 2}, 1).line_to({0, 2}).revolved(),
           [](Wide r, Wide z) { return r * r - z - 2; },
           [](double t) {
             return Point2{1.5 * t, 2.25 * t * t - 2};
           },
           3, 2},
          {"hyperboloid",
           ReferenceProfile({{0, -4}, {5, -4}})
               .bezier_to({1.8, 0}, {5, 4}, 5.0 / 3)
               .line_to({0, 4})
               .revolved(),
           [](Wide r, Wide z) { return r * r - z * z - 9; },
           [](double t) {
             return Point2{std::hypot(3, 6 * t - 3), 6 * t - 3};
           },
           7, 4},
          hard_torus("fat torus", 1.0078125),
          hard_torus("torus", 3),
          hard_torus("thin torus", 100),
          hard_torus("very thin torus", 1e4)};
}

/// A ray through a point that is on the surface or just off it, and nearly or wholly tangent.
Ray hard_ray(const HardSurface& surface, Rng& rng, Vec3d& target) {
  const auto small = [&](double least, double most) {
    return (rng.below(3) - 1) * std::pow(10, rng.between(least, most));
  };
  const Point2 point = surface.profile(rng.below(2) == 0 ? 0.25 * rng.below(5) : rng.between(0, 1));
  const SinCos angle =
      sincos_degrees(rng.below(2) == 0 ? 22.5 * rng.below(16) : rng.between(0, 360));
  target =
      elementwise_product(surface.scale, Vec3d{point.x * angle.cos, point.x * angle.sin, point.y});
  const Vec3d normal = normalized(cast<double>(surface.gradient(cast<Wide>(target))));
  const Vec3d round{-angle.sin, angle.cos, 0}, random = rng.within(1);
  const Vec3d directions[] = {
      cross(normal, random), round, cross(normal, round), random, {0, 0, 1}};
  const Vec3f direction =
      cast<float>(normalized(fma(small(-9, -1), normal, directions[rng.below(5)])));
  target = fma(small(-15, -3), rng.below(2) == 0 ? normal : rng.within(1), target);
  return {fma(-2.5 * surface.size, cast<double>(direction), target), direction};
}

struct LargestErrors {
  Wide distance = 0;  ///< of a crossing from the surface
  Wide normal = 0;
  Wide wrong_side = 0;  ///< how deep a ray lies on the side that it is not taken to be on
  int crossings = 0;
};

void measure_leg(const HardSurface& surface, const RayLeg& leg, const Vec3d& target,
                 LargestErrors& errors) {
  const WideVec origin = cast<Wide>(leg.ray.origin), direction = cast<Wide>(leg.ray.direction);
  const auto at = [&](Wide t) { return origin + t * direction; };
  const BoundaryCrossing& crossing = leg.crossing;
  const Wide nearest = dot(cast<Wide>(target) - origin, direction) / dot(direction, direction);
  for (int k = -20; k < 28; ++k) {
    const Wide t = k > 20 ? crossing.before * (k - 20) / 7
                          : nearest + k * std::ldexp(1e-6 * surface.size, std::abs(k) - 4);
    if (t < 0 || t > crossing.before) continue;
    errors.wrong_side =
        std::max(errors.wrong_side, (leg.is_inside ? 1 : -1) * surface.height(at(t)));
  }
  // A crossing is short of its face by less than its bump if the ray starts that near.
  if (crossing.kind != BoundaryCrossing::Kind::boundary || crossing.before < crossing.after / 2)
    return;
  ++errors.crossings;
  const WideVec point = at((Wide{crossing.before} + crossing.after) / 2);
  errors.distance = std::max(errors.distance, std::abs(surface.height(point)));
  const WideVec gradient = surface.gradient(point);
  const bool is_smooth = norm(gradient - surface.gradient(point, 1e-3)) < 1e-4;
  if (!is_smooth || std::abs(point.z) > surface.half_height - 1e-6) return;
  const WideVec normal = (leg.is_inside ? -1 : 1) / norm(gradient) * gradient;
  errors.normal = std::max(errors.normal, norm(normal - cast<Wide>(crossing.normal)));
}

TEST(GrazingRays, CrossWhereTheEquationsSay) {
  for (const HardSurface& surface : hard_surfaces()) {
    SCOPED_TRACE(surface.name);
    const auto [x, y, z] = surface.scale;
    const Scene scene =
        lone_solid(CsgSolid(moved(surface.solid, scaling(x, y, z)).node), 4 * surface.size);
    Rng rng(1);
    LargestErrors errors;
    for (int i = 0; i < 10 * seed_count(100); ++i) {
      Vec3d target;
      const std::vector<RayLeg> legs = follow_ray(scene, hard_ray(surface, rng, target));
      EXPECT_FALSE(legs.back().is_inside || legs.back().crosses()) << "ray " << i;
      for (const RayLeg& leg : legs) measure_leg(surface, leg, target, errors);
    }
    // A cone's equation is squared, so along a line through its apex half the digits are lost.
    const bool is_cone = surface.name == std::string("cone");
    const double rounding = is_cone ? 0x1p-26 * surface.size : 0x1p-48 * surface.size;
    EXPECT_GT(errors.crossings, 500);
    EXPECT_LT(errors.distance, rounding);
    EXPECT_LT(errors.wrong_side, rounding);
    EXPECT_LT(errors.normal, 3e-7);
  }
}

}  // namespace
}  // namespace aktis::test
