#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

using Kind = Primitive::Kind;

constexpr Vec3d axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

Vec3d flat(const Vec3d& a) { return {a.x, a.y, 0}; }
Interval below(double height, const Interval& a) { return {height - a.upper, height - a.lower}; }
Interval above(double height, const Interval& a) { return {a.lower - height, a.upper - height}; }

/// A triangle, with the measures of a Patch.
struct Flat {
  const Triangle& triangle;

  Interval along(const Vec3d& unit) const { return aktis::along(triangle, unit); }
  Interval from_origin() const {
    const auto& [a, b, c] = triangle.corner;
    return {distance(triangle, {}), std::max({norm(a), norm(b), norm(c)})};
  }
  Interval from_z_axis() const {
    const auto& [a, b, c] = triangle.corner;
    const Triangle shadow{{flat(a), flat(b), flat(c)}};
    return Flat{shadow}.from_origin();
  }
};

}  // namespace

bool has_face(const Primitive& shape, int face) {
  if (shape.kind == Kind::sphere) return face == FaceNumber::wall;
  if (shape.kind != Kind::tube) return true;
  if (face == FaceNumber::bore) return shape.inner_radius > 0;
  return face / 2 != FaceNumber::cuts / 2 || shape.sweep < 360;
}

bool is_curved(const Primitive& shape, int face) {
  return (shape.kind == Kind::sphere || shape.kind == Kind::tube) && face <= FaceNumber::bore;
}

Patch Patch::face(int face) const {
  Patch result = *this;
  Primitive& shape = result.shape_;
  if (is_curved(shape_, face)) {
    shape.radius = shape.inner_radius =
        face == FaceNumber::wall ? shape.radius : shape.inner_radius;
  } else if (shape_.kind == Kind::tube && face < FaceNumber::ends) {
    const auto [sin, cos] = face == FaceNumber::cuts ? shape_.start : shape_.end;
    const double middle = 0.5 * (shape_.radius + shape_.inner_radius);
    shape = Primitive{{shape_.radius - middle, 0, shape_.half.z}};
    result.frame_ =
        frame_ * Transform{{{cos, -sin, 0}, {sin, cos, 0}}, {middle * cos, middle * sin, 0}};
  } else {
    const Vec3d to_face = shape_.half[face / 2] * axes[face / 2];
    shape.half = shape.half - to_face;
    result.frame_.position = frame_.to_outer(face % 2 == 0 ? -to_face : to_face);
  }
  return result;
}

double Patch::farthest_along(const Vec3d& local) const {
  if (shape_.kind == Kind::sphere) return shape_.radius;
  if (shape_.kind != Kind::tube) return dot(absolute(local), shape_.half);
  const auto towards = [&](const SinCos& angle) {
    return local.x * angle.cos + local.y * angle.sin;
  };
  const double cosine = sector_margin(shape_, local) >= 0
                            ? norm(flat(local))
                            : std::max(towards(shape_.start), towards(shape_.end));
  return std::abs(local.z) * shape_.half.z +
         cosine * (cosine > 0 ? shape_.radius : shape_.inner_radius);
}

Interval Patch::along(const Vec3d& unit) const {
  const Vec3d local = unrotate(frame_.rotation, unit);
  const double middle = dot(frame_.position, unit);
  return {middle - farthest_along(-local), middle + farthest_along(local)};
}

Interval Patch::from_origin() const {
  const Vec3d p = absolute(frame_.to_local({}));
  if (shape_.kind != Kind::sphere && shape_.kind != Kind::tube) {
    return {Bounds{-shape_.half, shape_.half}.distance(p), norm(p + shape_.half)};
  }
  const bool tube = shape_.kind == Kind::tube;
  const double r = norm(tube ? flat(p) : p);
  const double across = std::max({r - shape_.radius, shape_.inner_radius - r, 0.0});
  return {norm(Vec3d{across, tube ? std::max(p.z - shape_.half.z, 0.0) : 0, 0}),
          norm(Vec3d{r + shape_.radius, tube ? p.z + shape_.half.z : 0, 0})};
}

Interval Patch::from_z_axis() const {
  const Vec3d centre = flat(frame_.position);
  const double r = norm(centre);
  if (shape_.kind == Kind::sphere) return {r - shape_.radius, r + shape_.radius};

  Interval result{0, 0};
  Vec3d nearest = centre;
  const Vec3d length = shape_.half.z * flat(axis(2));
  if (shape_.kind == Kind::tube) {
    const double tilt = norm(flat(axis(2)));
    result = {shape_.inner_radius * (1 - tilt * tilt) - r - norm(length),
              std::max(norm(centre + length), norm(centre - length)) + shape_.radius};
  } else {
    const Vec3d& half = shape_.half;
    for (const double x : {-half.x, half.x}) {
      for (const double y : {-half.y, half.y}) {
        const Vec3d middle = flat(frame_.to_outer({x, y, 0}));
        result.upper = std::max({result.upper, norm(middle + length), norm(middle - length)});
      }
    }
    const Vec3d p = frame_.to_local({0, 0, frame_.position.z});
    nearest =
        flat(frame_.to_outer({std::clamp(p.x, -half.x, half.x), std::clamp(p.y, -half.y, half.y),
                              std::clamp(p.z, -half.z, half.z)}));
  }
  // No point is nearer to the axis than to a plane through it.
  for (const Vec3d& normal :
       {nearest, cross(axes[2], axis(0)), cross(axes[2], axis(1)), cross(axes[2], axis(2))}) {
    if (norm(normal) > 1e-100) {
      result.lower = std::max(result.lower, gap(along(normalized(normal)), {0, 0}));
    }
  }
  return result;
}

Interval along(const Triangle& triangle, const Vec3d& unit) {
  const auto& [a, b, c] = triangle.corner;
  const auto [lower, upper] = std::minmax({dot(a, unit), dot(b, unit), dot(c, unit)});
  return {lower, upper};
}

template <class Points>
void FaceDepths::measure(const Primitive& shape, const Points& points) {
  depths_.fill({Bounds::huge, Bounds::huge});
  if (shape.kind == Kind::sphere) {
    depths_[FaceNumber::wall] = below(shape.radius, points.from_origin());
    return;
  }
  for (int face = shape.kind == Kind::tube ? FaceNumber::ends : 0; face < FaceNumber::count;
       face += 2) {
    const Interval range = points.along(axes[face / 2]);
    depths_[face] = above(-shape.half[face / 2], range);
    depths_[face + 1] = below(shape.half[face / 2], range);
  }
  if (shape.kind != Kind::tube) return;
  const Interval radii = points.from_z_axis();
  depths_[FaceNumber::wall] = below(shape.radius, radii);
  if (shape.inner_radius > 0) depths_[FaceNumber::bore] = above(shape.inner_radius, radii);
  if (shape.sweep < 360) {
    depths_[FaceNumber::cuts] = points.along({-shape.start.sin, shape.start.cos, 0});
    depths_[FaceNumber::cuts + 1] = points.along({shape.end.sin, -shape.end.cos, 0});
    reflex_ = shape.sweep > 180;
  }
}

FaceDepths::FaceDepths(const Primitive& shape, const Patch& patch) { measure(shape, patch); }
FaceDepths::FaceDepths(const Primitive& shape, const Triangle& triangle) {
  measure(shape, Flat{triangle});
}

Interval FaceDepths::within_pair(int face) const {
  const Interval &a = depths_[face], &b = depths_[face ^ 1];
  if (reflex_ && face / 2 == FaceNumber::cuts / 2) {
    return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
  }
  return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
}

bool FaceDepths::inside(double tolerance) const {
  return std::min({within_pair(0).lower, within_pair(2).lower, within_pair(4).lower}) >= -tolerance;
}

bool FaceDepths::outside(double tolerance) const {
  return std::min({within_pair(0).upper, within_pair(2).upper, within_pair(4).upper}) <= tolerance;
}

bool FaceDepths::may_touch(int face, double tolerance, double rim) const {
  return depths_[face].holds(0, tolerance) && within_pair(face).upper >= -tolerance &&
         within_pair((face + 2) % FaceNumber::count).upper >= rim - tolerance &&
         within_pair((face + 4) % FaceNumber::count).upper >= rim - tolerance;
}

bool FaceDepths::may_touch_any(double tolerance) const {
  for (int face = 0; face < FaceNumber::count; ++face) {
    if (may_touch(face, tolerance)) return true;
  }
  return false;
}

}  // namespace aktis
