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

  /// A curved surface can dip into the other between its samples. This is a pattern search for its
  /// deepest point on the side where no sample has been found.
  void search_deepest(double tolerance) {
    const Body& body = own.body;
    const double sign = inside ? -1 : 1;
    const auto height = [&](const Vec3d& point) {
      const Vec3d there = to_other.to_outer(point);
      const double distance = other.body.distance(there, Bounds::huge);
      return sign * (other.body.side(there, 0) == Side::inside ? distance : -distance);
    };
    Vec3d best;
    double best_height = -Bounds::huge;
    const auto improves = [&](const Vec3d& point) {
      const double h = height(point);
      if (h <= best_height + 0.01 * tolerance || body.side(point, 0.1 * tolerance) != Side::on) {
        return false;
      }
      best = point;
      best_height = h;
      return true;
    };
    const std::size_t stride = 1 + near_facets.size() / (4 * spread_samples);
    for (std::size_t i = 0; i < near_facets.size(); i += stride) {
      improves(body.point_on(near_facets[i]).position);
    }
    if (best_height == -Bounds::huge) return;
    double step = 0.05 * body.bounds().extent();
    for (int round = 0; round < 48 && best_height <= tolerance && step > 10 * tolerance; ++round) {
      bool moved = false;
      for (const Vec3d& axis : {Vec3d{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
        moved = improves(body.project(fma(step, axis, best))) ||
                improves(body.project(fma(-step, axis, best))) || moved;
      }
      if (!moved) step /= 3;
    }
    test(best, tolerance);
  }

  /// Tests points all over the surface, which settle most overlaps.
  void test_spread(double tolerance) {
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
    if (inside != outside && body.is_curved_primitive()) search_deepest(tolerance);
    test_if_flush(tolerance);
  }

  /// If the whole surface lies on the other's, the body fills either the other or a cavity in it.
  void test_if_flush(double tolerance) {
    if (inside || outside || !own.closed) return;
    const SurfacePoint point = own.body.any_point();
    test(fma(-4 * tolerance, point.normal, point.position), tolerance);
  }
};

/// Tests where the two surfaces come near each other, until an overlap is proven.
void test_near_triangles(SurfaceSamples& a, SurfaceSamples& b, double tolerance) {
  const double margin = tolerance + a.own.body.proxy_error() + b.own.body.proxy_error();
  const auto undecided = [&] { return !a.crosses() && !b.crosses(); };
  for_near_triangles(
      a.own.body, b.own.body, b.to_other, margin,
      [&](std::uint32_t, std::uint32_t) { return undecided(); },
      [&](const PairTriangle& of_a, const PairTriangle& of_b) {
        a.near_facets.push_back(of_a.pair);
        b.near_facets.push_back(of_b.pair);
        a.test_cut(of_a.triangle, of_b.triangle, margin);
        b.test_cut(of_b.triangle.transformed(a.to_other), of_a.triangle.transformed(a.to_other),
                   margin);
      });
  if (undecided()) a.test_near_facets(tolerance);
  if (undecided()) b.test_near_facets(tolerance);
}

/// Tests a point of every face that is near the other solid, and points beside every crossing.
void test_exact_faces(SurfaceSamples& samples, double tolerance) {
  samples.test_components(tolerance);
  if (!samples.complete()) {
    sample_near_faces(samples.own.body, samples.other.body, samples.to_other, tolerance,
                      [&](const Vec3d& point) {
                        samples.test(point, tolerance);
                        return samples.complete();
                      });
  }
  samples.test_if_flush(tolerance);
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
  if (near && (first.body.is_csg() || second.body.is_csg())) {
    test_exact_faces(a, tolerance);
    if (!a.crosses()) test_exact_faces(b, tolerance);
  } else if (near) {
    a.test_spread(tolerance);
    if (!a.crosses()) b.test_spread(tolerance);
    if (!a.crosses() && !b.crosses()) test_near_triangles(a, b, tolerance);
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
