// The exact test of a ray against one triangle or primitive, in double. These tests alone decide
// what a ray meets, so the answer does not depend on any tree.
#pragma once

#include "geometry/shapes/primitive.hpp"

namespace aktis {

/// A crossing of a placed solid's surface.
struct FaceHit {
  /// The serial of a crossing that was not asked for, and is told of because it lies on an edge.
  static constexpr std::uint32_t only_an_edge = none;

  double t = FirstCrossing::far;
  Vec3f normal;         ///< in the world, against the ray
  float cosine = 1;     ///< of the angle of incidence
  float clearance = 0;  ///< at most the distance from the ray to the face's edges
  std::uint32_t solid = none;
  std::uint32_t serial = 0;  ///< within its solid: a triangle's number, or a FaceNumber
  bool entering = false;
  bool two_sided = false;
  bool contact = false;

  AKTIS_FUNCTION bool found() const { return solid != none; }

  /// Equal distances go by identity.
  AKTIS_FUNCTION bool precedes(const FaceHit& other) const {
    if (t != other.t) return t < other.t;
    return solid != other.solid ? solid < other.solid : serial < other.serial;
  }

  /// From within a volume, one sees its exits, its daughters' entries, and both sides of sheets.
  AKTIS_FUNCTION bool visible_from(const Instance& instance) const {
    return two_sided || entering != (solid - instance.first == instance.own);
  }

  /// A one-sided face that rounding has put just behind the ray still counts.
  AKTIS_FUNCTION bool ahead(float bump_distance) const {
    return t >= 0 ||
           (!two_sided && static_cast<float>(t) * max(cosine, 0x1p-8F) >= -bump_distance / 4);
  }
  AKTIS_FUNCTION static double farthest_behind(float bump_distance) {
    return -64.0 * bump_distance;
  }

  /// The distance along the ray that takes a photon `bump_distance` away from the face.
  AKTIS_FUNCTION float clearing(float bump_distance) const {
    return bump_distance / max(cosine, 0x1p-20F);
  }
};

/// A ray in an instance's frame.
struct LocalRay {
  Vec3d origin, direction;

  AKTIS_FUNCTION LocalRay(const GeometryView& geometry, const Instance& instance, const Ray& ray) {
    const Transform to_world = load(geometry.frames[instance.frame]).to_world;
    origin = to_world.to_local(ray.origin);
    direction = unrotate(to_world.rotation, cast<double>(ray.direction));
  }
};

AKTIS_FUNCTION Vec3f to_world(const Instance& instance, const Vec3f& a) {
  return unrotate({instance.x_axis, instance.y_axis, cross(instance.x_axis, instance.y_axis)}, a);
}

/// Möller and Trumbore, "Fast, minimum storage ray-triangle intersection", JGT 2(1), 1997. It is
/// watertight because each triangle reaches beyond its edges by more than the test's rounding.
/// `triangle` is twice the quad's index, plus one for its second half.
AKTIS_FUNCTION FaceHit cross_triangle(const GeometryView& geometry, const Instance& instance,
                                      const LocalRay& ray, std::uint32_t triangle) {
  const TrianglePairTag tag = load(geometry.triangle_pairs[triangle / 2].tag);
  const Vec3d* corners = &geometry.exact_triangle_pairs[triangle / 2].a;
  const std::uint32_t half = triangle % 2;
  const Vec3d ab = corners[1 + half] - corners[0];
  const Vec3d ac = corners[2 + half] - corners[0];
  const Vec3d s = ray.origin - corners[0];
  const Vec3d normal = cross(ab, ac);
  const Vec3d moment = cross(s, ray.direction);
  const double area = -dot(ray.direction, normal);
  const double u = dot(ac, moment);
  const double v = -dot(ab, moment);
  const double w = area - u - v;
  const double least = area > 0 ? min(min(u, v), w) : -max(max(u, v), w);
  const double slack = geometry.noise() * tag.size;
  if (least < -slack || std::abs(area) <= slack) return {};

  const Vec3d scaled = (1 / area) * normal;  // against the ray, of length 1 / cosine
  const Vec3f facing = cast<float>(scaled);
  const float cosine = 1 / norm(facing);
  return {dot(s, scaled),
          to_world(instance, cosine * facing),
          cosine,
          static_cast<float>(least) / tag.size,
          instance.first + tag.member(),
          2 * tag.serial + half,
          area > 0,
          tag.has(TrianglePairTag::two_sided),
          tag.has(TrianglePairTag::contact)};
}

/// The first crossing of a primitive within (after, before] that `accept` takes.
template <class Accept>
AKTIS_FUNCTION FaceHit cross_primitive(const GeometryView& geometry, const Instance& instance,
                                       const LocalRay& ray, double after, double before,
                                       const Accept& accept) {
  const Primitive& shape = geometry.primitives[instance.root.index()];
  for (;;) {
    const auto afresh = [](const Vec3d& a) {
      return Vec3d{hide_from_optimizer(a.x), hide_from_optimizer(a.y), hide_from_optimizer(a.z)};
    };
    FirstCrossing line{afresh(ray.origin), afresh(ray.direction), after, geometry.noise()};
    cross_primitive(shape, line);
    if (line.t > before) return {};
    const float slope = line.slope;
    const Sides& sides = geometry.sides[instance.first];
    const bool contact = (sides.bits & Sides::first_face << line.face) != 0 ||
                         line.clearance < Sides::rim * sides.tolerance;
    FaceHit face{line.t,          to_world(instance, slope < 0 ? line.normal : -line.normal),
                 std::abs(slope), line.clearance,
                 instance.first,  static_cast<std::uint32_t>(line.face),
                 slope < 0,       shape.two_sided,
                 contact};
    if (accept(face)) return face;
    // Within rounding of an edge the order of two crossings means nothing: let the caller know.
    face.serial = FaceHit::only_an_edge;
    if (face.clearance <= 2 * geometry.noise() && face.t > 0) return face;
    after = line.t;
  }
}

}  // namespace aktis
