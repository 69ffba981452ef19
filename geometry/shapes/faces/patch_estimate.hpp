// The float estimate of where a ray hits a patch on a cone or a quadric. It tells of most rays that
// they miss, or roughly where they hit, and leaves the rest in doubt for the exact test.
#pragma once

#include "geometry/shapes/faces/patch_hit.hpp"
#include "geometry/shapes/float_estimate.hpp"

namespace aktis {

class FacePart;

/// An ExactSurface in float, for points in the coordinates of a BVH.
struct alignas(16) FloatSurface {
  struct alignas(16) Row {
    Vec3f direction;
    float shift;

    AKTIS_FUNCTION float of(const Vec3f& point) const { return dot(direction, point) + shift; }
  };

  struct alignas(16) Shape {
    float r0, r, z, rr, rz, zz;
    float stretch;  ///< 0 for a plane
    float error;    ///< of `height`
  };

  Row x, y, z;
  Shape shape;

  /// The BVH's origin is `centre` in the solid's frame, and its points lie within `radius` of that.
  static FloatSurface of(const ExactSurface& surface, const Vec3d& centre, double radius);

  /// As ExactSurface::height, but its magnitude is less by its error, down to 0.
  AKTIS_FUNCTION float height(const Vec3f& point) const {
    const Shape& c = load(shape);
    const float dz = load(z).of(point);
    float result = dz;
    if (c.stretch != 0) {
      const float at_x = load(x).of(point), at_y = load(y).of(point);
      const float dr = approximate_sqrt(std::fma(at_x, at_x, at_y * at_y)) - c.r0;
      const float value = (c.rr * dr + c.rz * dz + c.r) * dr + (c.zz * dz + c.z) * dz;
      const float along_r = 2 * c.rr * dr + c.rz * dz + c.r,
                  along_z = c.rz * dr + 2 * c.zz * dz + c.z;
      const float bend = max(std::abs(c.rr), std::abs(c.zz)) + 0.5F * std::abs(c.rz);
      const float slope =
          approximate_sqrt(along_r * along_r + along_z * along_z + 4 * bend * std::abs(value));
      result = value * approximate_reciprocal(max(c.stretch * slope, 1e-30F));
    }
    return std::copysign(max(std::abs(result) - c.error, 0.F), result);
  }
};

/// As trim_margin, but 0 where floats cannot tell.
AKTIS_FUNCTION float estimate_trim_margin(const TrimNode* trims, const FloatSurface* surfaces,
                                          std::uint32_t trim, const Vec3f& point) {
  float least = 1e30F;
  AKTIS_NO_UNROLL
  while (trim > TrimNode::visible) {
    const TrimNode node = trims[trim];
    const float height = surfaces[node.surface].height(point);
    least = min(least, std::abs(height));
    trim = height < 0 ? node.below : node.above;
  }
  return trim == TrimNode::visible ? least : -least;
}

/// A SurfacePatch and its surface in float, in the surface's own frame.
struct alignas(16) FloatPatch {
  float radial, zz, z, constant;  ///< an AxialQuadratic that is negative within the solid
  Vec3f centre;
  float reach;  ///< along the ray, from where it passes the centre
  /// Each holds the points whose (r, z, 1) has a positive dot product with it. The first two are
  /// the ends of the arc, and the last picks one branch of the conic or one nappe of the cone.
  Vec3f first_end, last_end, branch;
  float start_sin, start_cos, end_sin, end_cos, sweep;
  float slack;  ///< bounds the change of the equation over the ray's error, anywhere on the patch
  float pad;    ///< that error
  float stretch;
  std::uint32_t trim;

  /// `ray_error` is in the solid's frame. The surface must be a cone or a quadric.
  static FloatPatch of(const SurfacePatch& patch, const ExactSurface& surface, const FacePart& part,
                       double ray_error);

  /// As SurfacePatch::margin.
  AKTIS_FUNCTION float margin(const Vec3f& p) const {
    const Vec3f place{approximate_sqrt(std::fma(p.x, p.x, p.y * p.y)), p.z, 1};
    // Beside an apex, the estimate may lie on the other nappe when the hit does not.
    if (const float on_branch = dot(branch, place); on_branch < 0) {
      return on_branch *
             approximate_reciprocal(max(std::abs(branch.x) + std::abs(branch.y), 1e-20F));
    }
    const float past_start = std::fma(p.y, start_cos, -p.x * start_sin);
    const float before_end = std::fma(p.x, end_sin, -p.y * end_cos);
    const float in_sector = sweep >= 360   ? 1e30F
                            : sweep <= 180 ? min(past_start, before_end)
                                           : max(past_start, before_end);
    return min(min(dot(first_end, place), dot(last_end, place)), in_sector);
  }
};

/// The first hit of the line o + t d, in the surface's own frame, with t between `from` and `to`.
/// A line that `starts_on` the patch does not hit it there. `trim(t)` is the margin of the
/// trim at that distance.
template <class Trim>
AKTIS_FUNCTION HitEstimate estimate_hit(const FloatPatch& patch, Vec3f o, const Vec3f& d,
                                        float from, float to, Sense sense, bool starts_on,
                                        const Trim& trim) {
  const auto linear = [&] {
    return std::fma(2 * patch.radial, std::fma(o.x, d.x, o.y * d.y),
                    std::fma(2 * patch.zz, o.z, patch.z) * d.z);
  };
  const float across = patch.radial * std::fma(d.x, d.x, d.y * d.y), along = patch.zz * d.z * d.z;
  const float a = across + along;
  float start = dot(patch.centre - o, d) * approximate_reciprocal(dot(d, d));
  o = fma(start, d, o);
  // As in the exact test, roots that lie close together are found from midway between them.
  if (const float b = linear(); std::abs(b) < 4 * patch.reach * std::abs(a)) {
    const float middle = -0.5F * b * approximate_reciprocal(a);
    start += middle;
    o = fma(middle, d, o);
  }
  const float b = linear(), radial = patch.radial * std::fma(o.x, o.x, o.y * o.y);
  const float c = radial + std::fma(std::fma(patch.zz, o.z, patch.z), o.z, patch.constant);
  const float terms = std::abs(radial) + std::abs(patch.zz * o.z * o.z) + std::abs(patch.z * o.z) +
                      std::abs(patch.constant);
  const float slack = std::fma(0x1p-20F, terms, patch.slack);
  const float discriminant = std::fma(b, b, -4 * a * c);
  const float doubt = std::fma(16 * std::abs(a), slack, 0x1p-20F * b * b);
  if (discriminant < -doubt) return {HitEstimate::Kind::miss};
  if (discriminant <= doubt) return {};

  const float root = approximate_sqrt(discriminant), per_slope = approximate_reciprocal(root);
  // Along a line that runs within the surface, the equation's slope is only rounding.
  if (root * patch.reach <= 4 * slack && std::abs(c) <= 32 * slack) return {};
  const float q = -0.5F * (b + std::copysign(root, b));
  const float far = q * approximate_reciprocal(std::abs(a) > 1e-25F ? a : 1e-25F);
  const float near = c * approximate_reciprocal(q);
  AKTIS_NO_UNROLL
  for (int i = 0; i < (sense == Sense::both ? 2 : 1); ++i) {
    // At the near root, the equation's slope has the sign of b.
    const bool takes_near = sense == Sense::both ? (near < far) == (i == 0)
                                                 : std::signbit(b) == (sense == Sense::entries);
    const float s = takes_near ? near : far, t = start + s;
    if (!(std::abs(s) < 4 * patch.reach)) continue;
    const float drift =
        0x1p-20F * std::abs(s) * (std::abs(b) + std::abs(s) * (std::abs(across) + std::abs(along)));
    const float error = std::fma(2 * (slack + drift), per_slope, patch.pad);
    const bool at_start = t - error <= from;
    if (t + error < from || t - error > to || (at_start && starts_on)) continue;
    const float blur = 2 * error;
    float margin = patch.margin(fma(s, d, o)) * approximate_reciprocal(patch.stretch);
    if (margin > -blur && patch.trim != TrimNode::visible) margin = min(margin, trim(t));
    if (margin <= -blur) continue;
    if (margin < blur || at_start) return {};
    return {HitEstimate::Kind::hit, t - error, t + error};
  }
  return {HitEstimate::Kind::miss};
}

}  // namespace aktis
