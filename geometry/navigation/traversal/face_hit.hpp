// The exact test of a ray against one triangle, patch or primitive, in double. These tests alone
// decide what a ray hits, so the answer does not depend on any BVH.
#pragma once

#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// Where a ray passes through one face of a placed solid.
struct FaceHit {
  /// The `number` of a hit that the caller rejected, but must know of because it lies on an edge.
  static constexpr std::uint32_t edge_only = none;
  /// A bump along a ray that grazes a face more closely does not take it the whole bump distance.
  static constexpr float least_bump_cosine = 0x1p-20F;

  double t = FirstHit::far;
  Vec3f normal;         ///< in the world, against the ray
  float cosine = 1;     ///< of the angle of incidence
  float clearance = 0;  ///< at most the distance from the ray to the face's edges
  std::uint32_t solid = none;
  std::uint32_t number = 0;  ///< of the face or triangle, within its solid
  bool entering = false;
  bool two_sided = false;
  bool contact = false;  ///< the face may coincide with one of another solid

  AKTIS_FUNCTION bool found() const { return solid != none; }

  /// Equal distances are ordered by the numbers of the solid and the face.
  AKTIS_FUNCTION bool precedes(const FaceHit& other) const {
    if (t != other.t) return t < other.t;
    return solid != other.solid ? solid < other.solid : number < other.number;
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
  AKTIS_FUNCTION float bump(float bump_distance) const {
    return bump_distance / max(cosine, least_bump_cosine);
  }

  /// Whether the point one bump beyond the hit is clear of the face, and its solid has an inside.
  AKTIS_FUNCTION bool can_be_probed() const { return !two_sided && cosine >= least_bump_cosine; }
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

/// The cross product, accurate even for the nearly parallel edges of a sliver. Each component is
/// Kahan's determinant, which adds back the rounding of its second product.
AKTIS_FUNCTION Vec3d accurate_cross(const Vec3d& a, const Vec3d& b) {
  const auto rounding = [](double x, double y) { return std::fma(-x, y, x * y); };
  return cross(a, b) + Vec3d{rounding(a.z, b.y), rounding(a.x, b.z), rounding(a.y, b.x)};
}

/// Möller and Trumbore, "Fast, minimum storage ray-triangle intersection", JGT 2(1), 1997. It is
/// watertight because each triangle reaches beyond its edges by more than the test's rounding.
/// `triangle` is twice the pair's index, plus one for its second triangle.
AKTIS_FUNCTION FaceHit intersect_triangle(const GeometryView& geometry, const Instance& instance,
                                          const LocalRay& ray, std::uint32_t triangle) {
  const TrianglePairTag& tag = load(geometry.triangle_pairs[triangle / 2].tag);
  const Vec3d* corners = &geometry.exact_triangle_pairs[triangle / 2].a;
  const std::uint32_t half = triangle % 2;
  const Vec3d ab = corners[1 + half] - corners[0];
  const Vec3d ac = corners[2 + half] - corners[0];
  const Vec3d s = ray.origin - corners[0];
  const Vec3d normal = accurate_cross(ab, ac);
  const Vec3d moment = cross(s, ray.direction);
  const double area = -dot(ray.direction, normal);
  const double u = dot(ac, moment);
  const double v = -dot(ab, moment);
  const double w = area - u - v;
  const double least = area > 0 ? min(min(u, v), w) : -max(max(u, v), w);
  const double slack = geometry.rounding() * tag.size;
  if (least < -slack || std::abs(area) <= slack) return {};

  const Vec3d scaled = (1 / area) * normal;  // against the ray, of length 1 / cosine
  const Vec3f facing = cast<float>(scaled);
  const float cosine = 1 / norm(facing);
  return {dot(s, scaled),
          to_world(instance, cosine * facing),
          cosine,
          static_cast<float>(least) / tag.size,
          instance.first + tag.member(),
          2 * tag.number + half,
          area > 0,
          tag.has(TrianglePairTag::two_sided),
          tag.has(TrianglePairTag::contact)};
}

/// Set-up does not flag a face that touches another solid only with its edges.
AKTIS_FUNCTION void flag_rim(const GeometryView& geometry, FaceHit& face) {
  face.contact = face.contact || face.clearance < Sides::rim * geometry.sides[face.solid].tolerance;
}

/// Applies the trim of a triangle pair that has one to a hit on it.
AKTIS_FUNCTION void trim_hit(const GeometryView& geometry, const LocalRay& ray, std::uint32_t pair,
                             FaceHit& face) {
  if (!face.found() || !geometry.triangle_pairs[pair].tag.has(TrianglePairTag::trimmed)) return;
  const SurfacePatch& patch = geometry.patch_tables.patches[geometry.patch_of_pair[pair]];
  const float margin =
      trim_margin(geometry.patch_tables, patch.trim, fma(face.t, ray.direction, ray.origin));
  float clearance = 0;
  const bool counts = patch.admits(margin, face.cosine, geometry.rounding(), clearance);
  face.clearance = min(face.clearance, clearance);
  flag_rim(geometry, face);
  if (!counts) face.solid = none;
}

AKTIS_FUNCTION std::uint32_t patch_of(const TrianglePairTag& curved) {
  return bit_cast<std::uint32_t>(curved.size);  // CurvedLeaf::patch
}

/// The first hit on the curved face of a leaf within (after, before] for which `accept` is true.
template <bool Inline = false, class Accept>
AKTIS_FUNCTION FaceHit intersect_patch(const GeometryView& geometry, const Instance& instance,
                                       const LocalRay& ray, std::uint32_t pair, double after,
                                       double before, Sense sense, const Accept& accept) {
  const TrianglePairTag& tag = load(geometry.triangle_pairs[pair].tag);
  for (;;) {
    const PatchQuery query{ray.origin, ray.direction, after, before, sense, geometry.rounding()};
    const PatchHit hit = Inline ? hit_patch_inline(geometry.patch_tables, patch_of(tag), query)
                                : hit_patch(geometry.patch_tables, patch_of(tag), query);
    if (hit.t == PatchHit::none) return {};
    FaceHit face{
        hit.t,         to_world(instance, hit.normal),      hit.cosine,
        hit.clearance, instance.first + tag.member(),       2 * tag.number,
        hit.entering,  tag.has(TrianglePairTag::two_sided), tag.has(TrianglePairTag::contact)};
    flag_rim(geometry, face);
    if (accept(face)) return face;
    after = hit.t;
  }
}

/// The first hit on a primitive within (after, before] for which `accept` is true. A sheet is hit
/// in both senses, whatever `sense` says.
template <class Accept>
AKTIS_FUNCTION FaceHit intersect_primitive(const GeometryView& geometry, const Instance& instance,
                                           const LocalRay& ray, double after, double before,
                                           Sense sense, const Accept& accept) {
  const PrimitiveRecord& shape = geometry.primitives[instance.root.index()];
  for (;;) {
    const auto unhoisted = [](const Vec3d& a) {
      return Vec3d{hide_from_optimizer(a.x), hide_from_optimizer(a.y), hide_from_optimizer(a.z)};
    };
    FirstHit hit{unhoisted(ray.origin), unhoisted(ray.direction), after, geometry.rounding(),
                 shape.two_sided ? Sense::both : sense};
    shape.solid.intersect(hit);
    if (hit.t > before) return {};
    const float slope = hit.slope;
    const bool contact = (geometry.sides[instance.first].contact_faces & face_bit(hit.face)) != 0;
    FaceHit face{hit.t,           to_world(instance, slope < 0 ? hit.normal : -hit.normal),
                 std::abs(slope), hit.clearance,
                 instance.first,  static_cast<std::uint32_t>(hit.face),
                 slope < 0,       shape.two_sided,
                 contact};
    flag_rim(geometry, face);
    if (accept(face)) return face;
    // Within rounding of an edge the order of two hits means nothing, so the caller must know.
    face.number = FaceHit::edge_only;
    if (face.clearance <= 2 * geometry.rounding() && face.t > 0) return face;
    after = hit.t;
  }
}

}  // namespace aktis
