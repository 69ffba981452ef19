#include "tests/unit/geometry/csg/reference_solid.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "geometry/mesh/polygon.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis::test {
namespace {

bool polygon_holds(const Outline& corners, Point2 p) {
  bool inside = false;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point2 a = corners[i], b = corners[(i + 1) % corners.size()];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x)) {
      inside = !inside;
    }
  }
  return inside;
}

std::string exact_text(const Vec3d& a) { return fmt::format("({}, {}, {})", a.x, a.y, a.z); }

}  // namespace

ReferenceProfile& ReferenceProfile::line_to(Point2 to) {
  if (norm(to - corners_.back()) > 0) contour_.push_back(line(corners_.back(), to));
  corners_.push_back(to);
  return *this;
}

ReferenceProfile& ReferenceProfile::bezier_to(Point2 control, Point2 to, double weight) {
  const Point2 from = corners_.back();
  contour_.push_back(bezier_arc(from, control, to, weight));
  corners_.push_back(to);
  segments_.emplace_back([=](Point2 p) {
    const double area = cross(control - from, to - from);
    const double a = cross(control - p, to - p) / area, b = cross(to - p, from - p) / area;
    return a > 0 && b > 0 && b * b < 4 * weight * weight * a * (1 - a - b);
  });
  return *this;
}

ReferenceProfile& ReferenceProfile::ellipse_to(Point2 to, Point2 centre, Point2 semi_axes,
                                               bool anticlockwise) {
  const Point2 from = corners_.back();
  contour_.push_back(elliptic_arc(from, to, centre, semi_axes, anticlockwise));
  corners_.push_back(to);
  segments_.emplace_back([=](Point2 p) {
    return norm(Point2{(p.x - centre.x) / semi_axes.x, (p.y - centre.y) / semi_axes.y}) < 1 &&
           (anticlockwise ? 1 : -1) * cross(to - from, p - from) <= 0;
  });
  return *this;
}

ReferenceSolid ReferenceProfile::revolved(const AngleRange& angles) {
  line_to(corners_.front());
  return {{Revolved{{contour_}, angles}}, [profile = *this, angles](const Vec3d& p) {
            const Point2 q{std::sqrt(p.x * p.x + p.y * p.y), p.z};
            bool inside = polygon_holds(profile.corners_, q);
            for (const auto& segment : profile.segments_) inside = inside != segment(q);
            return inside && (angles.sweep == 360 ||
                              std::fmod(std::atan2(p.y, p.x) * 180 / pi - angles.start + 720, 360) <
                                  angles.sweep);
          }};
}

ReferenceSolid reference_prism(const Outline& base, double half, double taper) {
  Mesh mesh;
  const auto count = static_cast<std::uint32_t>(base.size());
  for (const Point2 p : base) mesh.vertices.push_back({p.x, p.y, -half});
  for (std::uint32_t i = 0; i < (taper > 0 ? count : 1); ++i) {
    mesh.vertices.push_back({taper * base[i].x, taper * base[i].y, half});
  }
  std::vector<std::uint32_t> bottom, top;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t next = (i + 1) % count;
    mesh.triangles.push_back({i, next, taper > 0 ? count + next : count});
    if (taper > 0) mesh.triangles.push_back({i, count + next, count + i});
    bottom.push_back(count - 1 - i);
    top.push_back(count + i);
  }
  add_face(mesh, bottom);
  if (taper > 0) add_face(mesh, top);
  return {{mesh}, [=](const Vec3d& p) {
            const double scale = 1 + (taper - 1) * (p.z + half) / (2 * half);
            return std::abs(p.z) < half && polygon_holds(base, 1 / scale * Point2{p.x, p.y});
          }};
}

ReferenceSolid reference_box(const Vec3d& half) {
  const auto [x, y, z] = half;
  return reference_prism({{-x, -y}, {x, -y}, {x, y}, {-x, y}}, z);
}

ReferenceSolid reference_cylinder(double radius, double half) {
  return ReferenceProfile({{0, -half}, {radius, -half}, {radius, half}, {0, half}}).revolved();
}

ReferenceSolid reference_sphere(double radius) {
  return ReferenceProfile({{0, -radius}})
      .ellipse_to({0, radius}, {}, {radius, radius}, true)
      .revolved();
}

ReferenceSolid reference_torus(double swept_radius, double radius) {
  const Point2 rim{swept_radius + radius, 0};
  return ReferenceProfile({rim})
      .ellipse_to(rim, {swept_radius, 0}, {radius, radius}, true)
      .revolved();
}

ReferenceSolid moved(ReferenceSolid solid, const Affine& placement) {
  solid.node.placement = placement * solid.node.placement;
  return {std::move(solid.node), [holds = std::move(solid.holds), to_own = inverse(placement)](
                                     const Vec3d& p) { return holds(to_own(p)); }};
}

ReferenceSolid combined(Operation operation, std::vector<ReferenceSolid> operands) {
  Boolean boolean{operation, {}};
  std::vector<std::function<bool(const Vec3d&)>> tests;
  for (ReferenceSolid& operand : operands) {
    boolean.operands.push_back(std::move(operand.node));
    tests.push_back(std::move(operand.holds));
  }
  return {{std::move(boolean)}, [operation, tests = std::move(tests)](const Vec3d& p) {
            const auto holds = [&](const auto& test) { return test(p); };
            if (operation == Operation::unite)
              return std::any_of(tests.begin(), tests.end(), holds);
            if (operation == Operation::intersect)
              return std::all_of(tests.begin(), tests.end(), holds);
            return tests[0](p) && std::none_of(tests.begin() + 1, tests.end(), holds);
          }};
}

Scene lone_solid(const CsgSolid& solid, double extent, const Transform& placement) {
  Detector detector;
  detector.materials.resize(2);
  detector.shapes.emplace_back(solid);
  detector.items.push_back({"", Solid{"solid", 0, 1, {}, {}}, {placement}});
  std::vector<Source> corners(2);
  corners[0].position = {extent, extent, extent};
  corners[1].position = -corners[0].position;
  Warnings warnings;
  return {std::move(detector), corners, warnings};
}

std::vector<RayLeg> follow_ray(const Scene& scene, Ray ray, const std::function<bool()>& reflects) {
  const GeometryView geometry = scene.data().host_view();
  const auto length = static_cast<float>(scene.data().world.diagonal());
  std::vector<RayLeg> legs;
  HitCandidate face;
  for (std::uint32_t volume = 0; legs.size() < 1000;) {
    BoundaryCrossing crossing = trace_segment(geometry, ray, volume, volume, length, face);
    if (crossing.kind == BoundaryCrossing::Kind::none) crossing.before = 0.5 * length;
    legs.push_back({ray, volume == 1, crossing});
    if (!legs.back().crosses()) break;
    if (crossing.kind == BoundaryCrossing::Kind::boundary && reflects && reflects()) {
      const Vec3f normal = crossing.normal;
      ray = {ray.at(crossing.before),
             normalized(fma(-2 * dot(ray.direction, normal), normal, ray.direction))};
    } else {
      ray.origin = ray.at(crossing.after);
      volume = crossing.volume;
    }
  }
  return legs;
}

std::string first_wrong_side(const std::vector<RayLeg>& legs, const ReferenceSolid& solid,
                             double tolerance) {
  static const std::vector<Vec3d> offsets = [] {
    Rng rng(1);
    std::vector<Vec3d> all(4000);
    for (std::size_t i = 1; i < all.size(); ++i) {
      all[i] = rng.within(i % 2 == 0 ? 1 : std::pow(10, rng.between(-9, 0)));
    }
    return all;
  }();
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const RayLeg& leg = legs[i];
    const auto fault = [&](const std::string& what) {
      return fmt::format("{} on leg {} of {}, {} from {} along {} for {}", what, i, legs.size(),
                         leg.is_inside ? "inside" : "outside", exact_text(leg.ray.origin),
                         exact_text(cast<double>(leg.ray.direction)), leg.crossing.before);
    };
    if (leg.crossing.kind == BoundaryCrossing::Kind::inconsistent) return fault("lost");
    if (i + 1 == legs.size() && leg.crosses()) return fault("stuck");
    if (!leg.crosses() && leg.is_inside) return fault("a leak");
    // Points all along the leg, and ever nearer to both its ends.
    for (int k = -10; k < 42; ++k) {
      const double share = k < 0     ? std::ldexp(0.07, 2 * k)
                           : k >= 32 ? 1 - std::ldexp(0.07, 2 * (31 - k))
                                     : (k + 0.437) / 32;
      const Vec3d point = leg.ray.at(share * leg.crossing.before);
      const auto agrees = [&](const Vec3d& offset) {
        return solid.holds(fma(tolerance, offset, point)) == leg.is_inside;
      };
      if (std::none_of(offsets.begin(), offsets.end(), agrees)) {
        return fault("the wrong side at " + exact_text(point));
      }
    }
  }
  return "";
}

int seed_count(int usual) {
  const char* wanted = std::getenv("AKTIS_SEEDS");
  return wanted != nullptr ? std::stoi(wanted) : usual;
}

}  // namespace aktis::test
