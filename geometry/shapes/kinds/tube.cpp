#include "geometry/shapes/kinds/tube.hpp"

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/solid_face.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

bool Tube::is_valid() const {
  return is_size(radius) && is_size(height) && inner_radius >= 0 && inner_radius < radius &&
         is_coordinate(start_angle) && sweep_angle > 0 && sweep_angle <= 360;
}

Mesh Tube::tessellate(int segments) const {
  const double z = height / 2;
  return sweep_solid({{inner_radius, -z}, {radius, -z}, {radius, z}, {inner_radius, z}},
                     {segments, {start_angle, sweep_angle}});
}

Tube::Prepared Tube::prepare() const {
  return {{radius, radius, height / 2},
          radius,
          inner_radius,
          {sincos_degrees(start_angle), sincos_degrees(start_angle + sweep_angle), sweep_angle}};
}

CsgNode Tube::as_operand() const {
  const double z = height / 2;
  return {Revolved{{polygon({{inner_radius, -z}, {radius, -z}, {radius, z}, {inner_radius, z}})},
                   {start_angle, sweep_angle}}};
}

FloatPrimitive Tube::Prepared::float_estimate(float pad) const {
  using Form = FloatPrimitive::Form;
  if (sector.sweep >= 360)
    return FloatPrimitive::of(Form::cylinder, half, pad, radius, inner_radius);
  if (sector.sweep > 180) return {};
  // The pad was made for the sector's own box, which may be far smaller than its radius.
  FloatPrimitive result =
      FloatPrimitive::of(Form::sector, bounds().centre().with(2, half.z),
                         pad + static_cast<float>(0x1p-20 * radius), radius, inner_radius);
  result.cos = static_cast<float>(sector.start.cos);
  result.sin = static_cast<float>(sector.start.sin);
  result.pitch = static_cast<float>(sector.end.cos);
  result.offset = static_cast<float>(sector.end.sin);
  return result;
}

std::vector<SolidFace> Tube::Prepared::faces() const {
  const double middle = 0.5 * (radius + inner_radius);
  const Vec3d bisector =
      rotation_about({0, 0, 1}, 0.5 * sector.sweep) * Vec3d{sector.start.cos, sector.start.sin, 0};
  std::vector<SolidFace> result;
  for (int number = wall; number <= (inner_radius > 0 ? bore : wall); ++number) {
    const double r = number == wall ? radius : inner_radius;
    const Patch shell{Prepared{half, r, r, sector}, {}};
    result.push_back({number, 0, CylinderSurface{r, number == bore}, shell, r * bisector});
  }
  for (int number = cuts; number < ends && sector.sweep < 360; ++number) {
    const auto [sin, cos] = number == cuts ? sector.start : sector.end;
    const Vec3d centre{middle * cos, middle * sin, 0}, left{-sin, cos, 0};
    const Patch rectangle{Box::Prepared{{radius - middle, 0, half.z}},
                          {{{cos, -sin, 0}, {sin, cos, 0}}, centre}};
    const PlaneSurface plane{number == cuts ? -left : left, 0};
    result.push_back({number, 1, plane, rectangle, centre, {}, sector.sweep > 180});
  }
  const int group = result.back().group + 1;
  const Bounds box = bounds();
  for (const int number : {ends, ends + 1}) {
    SolidFace& face = result.emplace_back(Box::Prepared{half}.face(number));
    for (Vec3d& corner : face.outline) {
      corner = lowest(highest(corner, box.lower), box.upper);
    }
    face.group = group;
    face.patch.solid = Prepared{without_z(half), radius, inner_radius, sector};
    face.point = fma(middle, bisector, face.point);
  }
  return result;
}

double Tube::Prepared::volume() const {
  return pi * (radius * radius - inner_radius * inner_radius) * 2 * half.z * sector.sweep / 360;
}

Bounds Tube::Prepared::bounds() const {
  if (sector.sweep >= 360) return {-half, half};
  Bounds result;
  for (const double z : {-half.z, half.z}) {
    for (const SinCos& angle : {sector.start, sector.end}) {
      for (const double r : {inner_radius, radius}) {
        result.add(Vec3d{r * angle.cos, r * angle.sin, z});
      }
    }
    const double r = radius;
    for (const Vec3d& extreme : {Vec3d{r, 0, z}, {-r, 0, z}, {0, r, z}, {0, -r, z}}) {
      if (sector.margin(extreme) >= 0) result.add(extreme);
    }
  }
  return result;
}

Bounds Tube::Prepared::placed_bounds(const Transform& placement) const {
  return bounds().transformed(placement);
}

double Tube::Prepared::support(const Vec3d& direction) const {
  const auto towards = [&](const SinCos& angle) {
    return direction.x * angle.cos + direction.y * angle.sin;
  };
  const double cosine = sector.margin(direction) >= 0
                            ? norm(without_z(direction))
                            : std::max(towards(sector.start), towards(sector.end));
  return std::abs(direction.z) * half.z + cosine * (cosine > 0 ? radius : inner_radius);
}

Interval Tube::Prepared::distances_from(const Vec3d& point) const {
  const double r = norm(without_z(point)), z = std::abs(point.z);
  return {norm(Vec3d{std::max({r - radius, inner_radius - r, 0.0}), std::max(z - half.z, 0.0), 0}),
          norm(Vec3d{r + radius, z + half.z, 0})};
}

Interval Tube::Prepared::distances_from_z_axis(const Transform& placement) const {
  const Patch patch{*this, placement};
  const Vec3d centre = without_z(placement.position), length = half.z * without_z(patch.axis(2));
  const double tilt = norm(without_z(patch.axis(2)));
  const double within_bore = inner_radius * (1 - tilt * tilt) - norm(centre) - norm(length);
  return {std::max(within_bore, least_distance_from_z_axis(patch, centre)),
          std::max(norm(centre + length), norm(centre - length)) + radius};
}

}  // namespace aktis
