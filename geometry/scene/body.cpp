#include "geometry/scene/body.hpp"

#include "geometry/mesh/topology.hpp"

namespace aktis {

Body::Body(const Shape& shape, int segments, const BvhBuilder& builder)
    : shape_(&shape), segments_(segments) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    prepare(*mesh, builder);
  } else {
    primitive_ = make_primitive(shape);
    bounds_ = primitive_->bounds();
    volume_ = primitive_->volume();
  }
}

void Body::prepare(const Mesh& mesh, const BvhBuilder& builder) {
  const bool closed = topology(mesh).closed;
  const double signed_size = closed ? signed_volume(mesh) : 0;
  flipped_ = signed_size < 0;
  volume_ = std::abs(signed_size);
  rounding_ = mesh.rounding;
  facet_error_ = mesh.facet_error;
  facets_ = std::make_unique<Facets>(mesh, flipped_, builder);
  bounds_ = facets_->bvh()[0].bounds;

  const std::vector<std::uint32_t>& components = facets_->components();
  std::vector<Bounds> points(components.size());
  for (std::size_t i = 0; i < components.size(); ++i)
    points[i].add(point_on(components[i]).position);
  component_points_ = BinaryBvh(points);

  const double margin = self_tolerance();
  if (closed) self_ = facets_->self_intersections(margin);
  const auto faces_out = [&](std::uint32_t pair) {
    if (has_folds() && self_.folded[pair]) return true;
    const SurfacePoint p = point_on(pair);
    const int turns = facets_->winding(fma(margin, p.normal, p.position));
    return turns == 0 || (turns == 1 && !inner_walls().empty() && inner_walls()[pair] &&
                          facets_->winding(fma(-margin, p.normal, p.position)) == 1);
  };
  overlapping_bodies_ = closed && (self_.crossing || self_.doubled ||
                                   !std::all_of(components.begin(), components.end(), faces_out));
  encloses_ = volume_ > 0 && !overlapping_bodies_;
}

bool Body::is_interior_point(const Vec3d& point) const {
  if (!has_bodies()) return false;
  const Vec3d step = 16 * self_tolerance() * Vec3d{0.37, 0.81, -0.54};
  return facets_->winding(point + step) > 0 && facets_->winding(point - step) > 0;
}

const Facets& Body::facets() const {
  if (!facets_) {
    const Mesh mesh = tessellate(*shape_, segments_);
    proxy_error_ = mesh.facet_error;
    facets_ = std::make_unique<Facets>(mesh, false);
  }
  return *facets_;
}

double Body::proxy_error() const {
  facets();
  return proxy_error_;
}

const std::vector<SolidFace>& Body::faces() const {
  if (primitive_ && faces_.empty()) faces_ = primitive_->faces();
  return faces_;
}

bool Body::is_curved_primitive() const {
  return std::any_of(faces().begin(), faces().end(),
                     [](const SolidFace& face) { return face.is_curved(); });
}

double Body::depth(const Vec3d& point) const {
  AKTIS_EXPECT(primitive_.has_value());
  return is_wires() ? Box::Prepared{primitive_->half()}.depth(point) : primitive_->depth(point);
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
  facets_->search(
      [&](const Bounds& node) {
        return clear && node.overlaps(here) && node.transformed(to_box).overlaps(box);
      },
      [&](std::uint32_t, const Triangle& triangle) {
        clear = clear && !triangle.transformed(to_box).bounds().overlaps(box);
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
  if (primitive_) return {primitive_->surface_point()};
  std::vector<Vec3d> points;
  component_points_.for_overlapping(reach, [&](std::uint32_t component) {
    points.push_back(point_on(facets_->components()[component]).position);
  });
  return points;
}

}  // namespace aktis
