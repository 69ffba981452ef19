#include "geometry/shapes/booleans/exact_solid.hpp"

#include <CGAL/Exact_predicates_exact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/corefinement.h>
#include <CGAL/Surface_mesh.h>
#include <CGAL/version_macros.h>

namespace aktis::exact {
namespace {

namespace pmp = CGAL::Polygon_mesh_processing;
using Kernel = CGAL::Exact_predicates_exact_constructions_kernel;
using Point = Kernel::Point_3;
using Vector = Kernel::Vector_3;
using Surface = CGAL::Surface_mesh<Point>;
using Vertex = Surface::Vertex_index;
#if CGAL_VERSION_MAJOR >= 6
using Output = std::optional<Surface*>;
#else
using Output = boost::optional<Surface*>;
#endif

Vector to_vector(const Triple& triple) { return {triple[0], triple[1], triple[2]}; }

Vector normal_of(const Plane& plane) {
  if (!plane.others) return to_vector(plane.normal);
  const Vector origin = to_vector(plane.point);
  return CGAL::cross_product(to_vector((*plane.others)[0]) - origin,
                             to_vector((*plane.others)[1]) - origin);
}

/// Cramer's rule.
Point meeting_point(const std::array<Plane, 3>& planes) {
  const std::array<Vector, 3> n{normal_of(planes[0]), normal_of(planes[1]), normal_of(planes[2])};
  Vector sum(0, 0, 0);
  for (int i = 0; i < 3; ++i) {
    const Kernel::FT offset = n[i] * to_vector(planes[i].point);
    sum = sum + CGAL::cross_product(n[(i + 1) % 3], n[(i + 2) % 3]) * offset;
  }
  Point point = CGAL::ORIGIN + sum / (n[0] * CGAL::cross_product(n[1], n[2]));
  CGAL::exact(point);  // frees the lazy expression
  return point;
}

Outcome combine(Surface& first, Surface& second, pmp::Corefinement::Boolean_operation_type type) {
  Surface result;
  std::array<Output, 4> outputs;
  outputs[type] = &result;
  try {
    const std::array<bool, 4> valid = pmp::corefine_and_compute_boolean_operations(
        first, second, outputs, CGAL::parameters::throw_on_self_intersection(true));
    if (!valid[type]) return Outcome::nonmanifold;
  } catch (const pmp::Corefinement::Self_intersection_exception&) {
    return Outcome::self_crossing;
  }
  result.collect_garbage();
  first = result;
  return Outcome::done;
}

}  // namespace

struct Solid::Data {
  Surface surface;
};

Solid::Solid() : data_(std::make_unique<Data>()) {}
Solid::Solid(Solid&& other) noexcept = default;
Solid& Solid::operator=(Solid&& other) noexcept = default;
Solid::~Solid() = default;

std::optional<Solid> Solid::make(const Triangles& triangles, const std::vector<Pin>& pins) {
  Solid solid;
  Surface& surface = solid.data_->surface;
  for (const auto& [x, y, z] : triangles.vertices) surface.add_vertex(Point(x, y, z));
  for (const Pin& pin : pins) surface.point(Vertex(pin.vertex)) = meeting_point(pin.planes);
  for (const auto& corners : triangles.corners) {
    const Vertex a(corners[0]), b(corners[1]), c(corners[2]);
    if (CGAL::collinear(surface.point(a), surface.point(b), surface.point(c))) return {};
    if (surface.add_face(a, b, c) == Surface::null_face()) return {};
  }
  return solid;
}

Outcome Solid::unite(Solid& other) {
  return combine(data_->surface, other.data_->surface, pmp::Corefinement::UNION);
}

Outcome Solid::subtract(Solid& other) {
  return combine(data_->surface, other.data_->surface, pmp::Corefinement::TM1_MINUS_TM2);
}

Outcome Solid::intersect(Solid& other) {
  return combine(data_->surface, other.data_->surface, pmp::Corefinement::INTERSECTION);
}

void Solid::append(const Solid& other) { data_->surface.join(other.data_->surface); }

Triangles Solid::rounded() const {
  const Surface& surface = data_->surface;
  Triangles result;
  result.vertices.resize(surface.num_vertices());
  for (const Vertex vertex : surface.vertices()) {
    const auto& point = CGAL::exact(surface.point(vertex));
    result.vertices[vertex] = {CGAL::to_double(point.x()), CGAL::to_double(point.y()),
                               CGAL::to_double(point.z())};
  }
  for (const Surface::Face_index face : surface.faces()) {
    const Surface::Halfedge_index edge = surface.halfedge(face);
    result.corners.push_back(
        {surface.source(edge), surface.target(edge), surface.target(surface.next(edge))});
  }
  return result;
}

}  // namespace aktis::exact
