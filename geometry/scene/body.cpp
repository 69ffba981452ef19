#include "geometry/scene/body.hpp"

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/primitive.hpp"
#include "geometry/shapes/tessellate.hpp"

namespace aktis {
namespace {

Primitive describe(const Shape& shape) {
  Primitive p;
  if (const auto* box = std::get_if<Box>(&shape)) {
    p.half = 0.5 * box->size;
  } else if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    p.kind = Primitive::Kind::sphere;
    p.radius = sphere->radius;
    p.half = {p.radius, p.radius, p.radius};
  } else if (const auto* tube = std::get_if<Tube>(&shape)) {
    p.kind = Primitive::Kind::tube;
    p.radius = tube->radius;
    p.inner_radius = tube->inner_radius;
    p.half = {p.radius, p.radius, tube->height / 2};
    p.start = sincos_degrees(tube->start_angle);
    p.end = sincos_degrees(tube->start_angle + tube->sweep_angle);
    p.sweep = static_cast<float>(tube->sweep_angle);
  } else {
    const auto& wires = std::get<Wires>(shape);
    p.kind = Primitive::Kind::wires;
    p.radius = wires.radius;
    // Far within any tolerance, and enough that a wire which is tangent to the rim leaves no
    // sliver.
    const double trim = std::min({1e-7, 1e-3 * wires.width, 1e-3 * wires.height});
    p.half = {wires.width / 2 - trim, wires.height / 2 - trim, wires.radius};
    p.pitch = wires.pitch;
    p.offset = std::remainder(wires.offset, wires.pitch);
    p.start = sincos_degrees(wires.angle);
  }
  return p;
}

double volume_of(const Primitive& p) {
  const double box = 8 * p.half.x * p.half.y * p.half.z;
  const double bore = p.inner_radius * p.inner_radius;
  switch (p.kind) {
    case Primitive::Kind::sphere:
      return box * pi / 6;
    case Primitive::Kind::tube:
      return pi * (p.radius * p.radius - bore) * 2 * p.half.z * p.sweep / 360;
    case Primitive::Kind::wires:
      return box * pi * p.radius / (2 * p.pitch);
    default:
      return box;
  }
}

/// A sector of a tube fills only part of the tube's box.
Bounds bounds_of(const Primitive& p) {
  if (p.kind != Primitive::Kind::tube || p.sweep >= 360) return {-p.half, p.half};
  Bounds result;
  for (const double z : {-p.half.z, p.half.z}) {
    for (const SinCos& angle : {p.start, p.end}) {
      for (const double r : {p.inner_radius, p.radius})
        result.add(Vec3d{r * angle.cos, r * angle.sin, z});
    }
    const double r = p.radius;
    for (const Vec3d& extreme : {Vec3d{r, 0, z}, {-r, 0, z}, {0, r, z}, {0, -r, z}}) {
      if (sector_margin(p, extreme) >= 0) result.add(extreme);
    }
  }
  return result;
}

}  // namespace

Body::Body(const Shape& shape, int segments, const BvhBuilder& trees)
    : shape_(&shape), segments_(segments) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    prepare(*mesh, trees);
  } else {
    primitive_ = describe(shape);
    bounds_ = bounds_of(*primitive_);
    volume_ = volume_of(*primitive_);
  }
}

void Body::prepare(const Mesh& mesh, const BvhBuilder& trees) {
  const bool closed = topology(mesh).closed;
  const double signed_size = closed ? signed_volume(mesh) : 0;
  flipped_ = signed_size < 0;
  volume_ = std::abs(signed_size);
  rounding_ = mesh.rounding;
  facet_error_ = mesh.facet_error;
  facets_ = std::make_unique<Facets>(mesh, flipped_, trees);
  bounds_ = facets_->bvh()[0].bounds;

  const std::vector<std::uint32_t>& pieces = facets_->components();
  std::vector<Bounds> points(pieces.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) points[i].add(point_on(pieces[i]).position);
  landmarks_ = BinaryBvh(points);

  const double margin = self_tolerance();
  if (closed) self_ = facets_->self_intersections(margin);
  const auto faces_out = [&](std::uint32_t pair) {
    if (has_folds() && self_.folded[pair]) return true;
    const SurfacePoint p = point_on(pair);
    const int turns = facets_->winding(fma(margin, p.normal, p.position));
    return turns == 0 || (turns == 1 && !inner_walls().empty() && inner_walls()[pair] &&
                          facets_->winding(fma(-margin, p.normal, p.position)) == 1);
  };
  tangled_ = closed && (self_.crossing || self_.doubled ||
                        !std::all_of(pieces.begin(), pieces.end(), faces_out));
  encloses_ = volume_ > 0 && !tangled_;
}

bool Body::is_interior_point(const Vec3d& point) const {
  if (!has_bodies()) return false;
  const Vec3d step = 16 * self_tolerance() * Vec3d{0.37, 0.81, -0.54};
  return facets_->winding(point + step) > 0 && facets_->winding(point - step) > 0;
}

const Facets& Body::facets() const {
  if (!facets_) {
    const auto* sphere = std::get_if<Sphere>(shape_);
    const auto* tube = std::get_if<Tube>(shape_);
    const Mesh mesh = sphere != nullptr ? tessellate(*sphere, segments_)
                      : tube != nullptr ? tessellate(*tube, segments_)
                                        : tessellate(Box{bounds_.size()});
    sag_ = mesh.facet_error;
    facets_ = std::make_unique<Facets>(mesh, false);
  }
  return *facets_;
}

double Body::proxy_error() const {
  facets();
  return sag_;
}

bool Body::is_curved_primitive() const {
  return std::holds_alternative<Sphere>(*shape_) || std::holds_alternative<Tube>(*shape_);
}

double Body::depth(const Vec3d& point) const {
  return depth_in(is_wires() ? Primitive{primitive_->half} : *primitive_, point);
}

double Body::distance(const Vec3d& point, double limit) const {
  if (!primitive_) return facets_->distance(point, limit);
  return std::min(limit, is_wires() ? bounds_.distance(point) : std::abs(depth(point)));
}

Side Body::side(const Vec3d& point, double tolerance) const {
  if (primitive_) {
    const double d = depth(point);
    return d > tolerance ? Side::inside : d < -tolerance ? Side::outside : Side::on;
  }
  if (bounds_.distance(point) > tolerance) return Side::outside;
  if (tolerance > 0 && facets_->distance(point, tolerance) < tolerance) return Side::on;
  return facets_->winding(point) != 0 ? Side::inside : Side::outside;
}

bool Body::clear_of(const Bounds& box, const Transform& to_body) const {
  const Bounds here = box.transformed(to_body);
  if (!here.overlaps(bounds_)) return true;
  if (primitive_) return std::abs(depth(here.centre())) > 0.5 * norm(box.size());
  const Transform to_box = inverse(to_body);
  bool clear = true;
  facets_->bvh().search(
      [&](const Bounds& node) {
        return clear && node.overlaps(here) && node.transformed(to_box).overlaps(box);
      },
      [&](std::uint32_t pair) {
        for (int half = 0; half < facets_->triangle_count(pair); ++half) {
          clear =
              clear && !facets_->triangle(pair, half).transformed(to_box).bounds().overlaps(box);
        }
      });
  return clear;
}

Vec3d Body::project(Vec3d point) const {
  if (!is_curved_primitive()) return point;
  const double h = 1e-7 * bounds_.extent();
  for (int round = 0; round < 8; ++round) {
    const double here = depth(point);
    if (std::abs(here) < 1e-7 * h) break;
    const Vec3d slope{depth(point + Vec3d{h, 0, 0}) - here, depth(point + Vec3d{0, h, 0}) - here,
                      depth(point + Vec3d{0, 0, h}) - here};
    if (norm(slope) == 0) break;
    point = fma(-here, normalized(slope), point);
  }
  return point;
}

SurfacePoint Body::point_on(std::uint32_t pair) const {
  const Triangle triangle = facets().triangle(pair);
  const Vec3d normal = triangle.normal();
  return {project(triangle.centroid()), norm(normal) > 0 ? normalized(normal) : normal};
}

std::vector<Vec3d> Body::component_points(const Bounds& reach) const {
  if (primitive_) {
    const Primitive& p = *primitive_;
    if (p.kind == Primitive::Kind::tube)
      return {{p.radius * p.start.cos, p.radius * p.start.sin, 0}};
    return {{p.half.x, 0, 0}};
  }
  std::vector<Vec3d> points;
  landmarks_.search([&](const Bounds& box) { return box.overlaps(reach); },
                    [&](std::uint32_t piece) {
                      points.push_back(point_on(facets_->components()[piece]).position);
                    });
  return points;
}

}  // namespace aktis
