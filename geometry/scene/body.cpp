#include "geometry/scene/body.hpp"

#include "geometry/mesh/topology.hpp"

namespace aktis {

Body::Body(const Shape& shape, int segments, const BvhBuilder& builder)
    : shape_(&shape), segments_(segments) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    prepare(*mesh, builder);
  } else if (const auto* solid = std::get_if<CsgSolid>(&shape)) {
    prepare(*solid);
  } else {
    primitive_ = make_primitive(shape);
    bounds_ = primitive_->bounds();
    volume_ = primitive_->volume();
  }
  std::vector<Bounds> points;
  points.reserve(component_points_.size());
  for (const SurfacePoint& point : component_points_)
    points.push_back({point.position, point.position});
  component_bvh_ = BinaryBvh(points, BinaryBvh::SplitMethod::median);
}

void Body::prepare(const CsgSolid& solid) {
  AKTIS_EXPECT(!solid.is_empty());
  csg_ = solid;
  const Boundary& faces = solid.boundary();
  bounds_ = faces.bounds();
  rounding_ = faces.rounding;
  facet_error_ = faces.facet_error;
  overlapping_bodies_ = faces.has_overlapping_bodies;
  encloses_ = !solid.is_sheet() && !overlapping_bodies_;
  if (solid.is_sheet()) volume_ = 0;
  for (std::size_t i = 0; i < faces.faces.size(); ++i) {
    const BoundaryFace& face = faces.faces[i];
    if (face.point) component_points_.push_back({*face.point, faces.normal_at(face, *face.point)});
    if (!face.inner_wall) continue;
    self_.touching.resize(faces.faces.size());
    self_.touching[i] = true;
  }
  const auto* revolved = std::get_if<Revolved>(&solid.tree().content);
  if (revolved != nullptr && revolved->contours.size() == 1) component_points_.resize(1);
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
  for (const std::uint32_t pair : components) component_points_.push_back(point_on(pair));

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
  encloses_ = *volume_ > 0 && !overlapping_bodies_;
}

bool Body::is_interior_point(const Vec3d& point) const {
  if (!has_bodies()) return false;
  const Vec3d step = 16 * self_tolerance() * Vec3d{0.37, 0.81, -0.54};
  return winding(point + step) > 0 && winding(point - step) > 0;
}

int Body::winding(const Vec3d& point) const {
  return is_csg() ? boundary().winding(point) : facets_->winding(point);
}

const Boundary& Body::boundary() const {
  static const Boundary no_faces;
  if (primitive_ && !csg_) csg_.emplace(as_operand(*shape_));
  return csg_ ? csg_->boundary() : no_faces;
}

const BinaryBvh& Body::leaves() const {
  static const BinaryBvh no_leaves;
  return primitive_ ? no_leaves : is_csg() ? boundary().bvh : facets_->bvh();
}

double Body::volume() const {
  if (!volume_) volume_ = boundary().volume();
  return *volume_;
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
  if (is_csg()) return boundary().distance(point, limit);
  if (!primitive_) return facets_->distance(point, limit);
  return std::min(limit, is_wires() ? bounds_.distance(point) : std::abs(depth(point)));
}

Side Body::side(const Vec3d& point, double tolerance) const {
  if (primitive_) {
    const double d = depth(point);
    return d > tolerance ? Side::inside : d < -tolerance ? Side::outside : Side::on;
  }
  if (bounds_.distance(point) > tolerance) return Side::outside;
  if (tolerance > 0 && (is_csg() ? !boundary().faces_at(point, tolerance).empty()
                                 : facets_->distance(point, tolerance) < tolerance)) {
    return Side::on;
  }
  return winding(point) != 0 ? Side::inside : Side::outside;
}

bool Body::clear_of(const Bounds& box, const Transform& to_body) const {
  const Bounds here = box.transformed(to_body);
  if (!here.overlaps(bounds_)) return true;
  if (primitive_) return std::abs(depth(here.centre())) > 0.5 * norm(box.size());
  const Transform to_box = inverse(to_body);
  bool clear = true;
  const auto is_near = [&](const Bounds& node) {
    return clear && node.overlaps(here) && node.transformed(to_box).overlaps(box);
  };
  if (is_csg()) {
    boundary().bvh.search(is_near, [&](std::uint32_t index) {
      const BoundaryFace& face = boundary().faces[index];
      clear = !face.part.bounds(to_affine(to_box)).overlaps(box) ||
              std::abs(boundary().surface_of(face).height(here.centre())) > 0.501 * box.diagonal();
    });
  } else {
    facets_->search(is_near, [&](std::uint32_t, const Triangle& triangle) {
      clear = clear && !triangle.transformed(to_box).bounds().overlaps(box);
    });
  }
  return clear;
}

Vec3d Body::project(Vec3d point) const {
  if (is_csg()) return boundary().project(point, proxy_error());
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

SurfacePoint Body::any_point() const {
  return primitive_ ? point_on(facets().components().front()) : component_points_.front();
}

std::vector<Vec3d> Body::component_points(const Bounds& reach) const {
  if (primitive_) return {primitive_->surface_point()};
  std::vector<Vec3d> points;
  component_bvh_.for_overlapping(reach, [&](std::uint32_t component) {
    points.push_back(component_points_[component].position);
  });
  return points;
}

}  // namespace aktis
