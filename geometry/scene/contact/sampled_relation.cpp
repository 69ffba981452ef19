// Finds the relation of two shapes by testing points on the surface of each against the other.
#include "geometry/scene/contact/exact_contacts.hpp"
#include "geometry/scene/contact/relation.hpp"

namespace aktis {
namespace {

constexpr std::size_t spread_samples = 48;

/// Tests points of one body's surface, and records whether any lies inside the other or outside it.
struct SurfaceSamples {
  const ContactBody& own;
  const ContactBody& other;
  Transform to_other;
  std::vector<std::uint32_t> near_facets{};
  bool inside = false, outside = false;
  Vec3d point_inside{};

  bool crosses() const { return inside && outside; }
  bool complete() const { return !other.closed || crosses(); }

  void test(const Vec3d& point, double tolerance) {
    if (complete()) return;
    const Side side = other.body.side(to_other.to_outer(point), tolerance);
    if (side == Side::inside && !inside && !own.body.is_interior_point(point)) {
      inside = true;
      point_inside = point;
    }
    outside = outside || side == Side::outside;
  }

  /// Tests one point of each connected component.
  void test_components(double tolerance) {
    if (!other.closed) return;
    const Body& body = own.body;
    const Bounds reach = other.body.bounds().padded(tolerance).transformed(inverse(to_other));
    const std::vector<Vec3d> points = body.component_points(reach);
    outside = outside || points.size() < body.components();
    for (const Vec3d& point : points) test(point, tolerance);
  }

  /// Tests both sides of the line in which the other's `face` cuts one of this body's triangles.
  /// Both are in this body's frame.
  void test_cut(const Triangle& triangle, const Triangle& face, double margin) {
    if (complete()) return;
    for (const Vec3d& point : beside_cut(triangle, face, margin)) test(point, margin);
  }

  /// Tests points all over a mesh, which settle most overlaps.
  void test_spread(double tolerance) {
    if (!own.body.is_mesh()) return;
    const std::uint32_t triangle_pairs = own.body.facets().size();
    for (std::uint32_t pair = 0; pair < triangle_pairs && !complete();
         pair += 1 + triangle_pairs / spread_samples) {
      test(own.body.point_on(pair).position, tolerance);
    }
  }

  void test_near_facets(double tolerance) {
    if (complete()) return;
    const Body& body = own.body;
    std::sort(near_facets.begin(), near_facets.end());
    near_facets.erase(std::unique(near_facets.begin(), near_facets.end()), near_facets.end());
    test_components(tolerance);
    for (const std::uint32_t pair : near_facets) test(body.point_on(pair).position, tolerance);
    test_if_flush(tolerance);
  }

  /// If the whole surface lies on the other's, the body fills either the other or a cavity in it.
  void test_if_flush(double tolerance) {
    if (inside || outside || !own.closed) return;
    const SurfacePoint point = own.body.any_point();
    test(fma(-4 * tolerance, point.normal, point.position), tolerance);
  }
};

/// Tests where two meshes come near each other, until an overlap is proven.
void test_near_triangles(SurfaceSamples& a, SurfaceSamples& b, double tolerance) {
  const auto undecided = [&] { return !a.crosses() && !b.crosses(); };
  for_near_triangles(
      a.own.body, b.own.body, b.to_other, tolerance,
      [&](std::uint32_t, std::uint32_t) { return undecided(); },
      [&](const PairTriangle& of_a, const PairTriangle& of_b) {
        a.near_facets.push_back(of_a.pair);
        b.near_facets.push_back(of_b.pair);
        a.test_cut(of_a.triangle, of_b.triangle, tolerance);
        b.test_cut(of_b.triangle.transformed(a.to_other), of_a.triangle.transformed(a.to_other),
                   tolerance);
      });
  if (undecided()) a.test_near_facets(tolerance);
  if (undecided()) b.test_near_facets(tolerance);
}

/// Tests a point of every face that is near the other solid, and points beside every crossing.
void test_exact_faces(SurfaceSamples& a, SurfaceSamples& b, double tolerance) {
  const auto decided = [&] { return a.crosses() || b.crosses() || (a.complete() && b.complete()); };
  a.test_components(tolerance);
  if (!decided()) b.test_components(tolerance);
  if (decided()) return;
  sample_near_faces(a.own.body, b.own.body, a.to_other, tolerance,
                    [&](bool on_a, const Vec3d& point) {
                      (on_a ? a : b).test(point, tolerance);
                      return decided();
                    });
  a.test_if_flush(tolerance);
  b.test_if_flush(tolerance);
}

Relation::Kind relation_kind(const SurfaceSamples& first, const SurfaceSamples& second) {
  using Kind = Relation::Kind;
  if (first.crosses() || second.crosses()) return Kind::overlap;
  if (first.inside && second.inside) return Kind::identical;
  return first.inside ? Kind::first_inside : second.inside ? Kind::second_inside : Kind::disjoint;
}

}  // namespace

Relation sample_relation(const ContactBody& first, const ContactBody& second,
                         const Transform& second_to_first, double tolerance, bool near) {
  SurfaceSamples a{first, second, inverse(second_to_first)};
  SurfaceSamples b{second, first, second_to_first};
  if (near) {
    a.test_spread(tolerance);
    if (!a.crosses()) b.test_spread(tolerance);
    if (!a.crosses() && !b.crosses()) {
      const bool meshes = first.body.is_mesh() && second.body.is_mesh();
      (meshes ? test_near_triangles : test_exact_faces)(a, b, tolerance);
    }
  } else {
    a.test_components(0);
    b.test_components(0);
  }
  Relation relation;
  relation.kind = relation_kind(a, b);
  relation.where = a.inside ? a.point_inside : second_to_first.to_outer(b.point_inside);
  return relation;
}

}  // namespace aktis
