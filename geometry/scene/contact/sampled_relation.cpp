#include "geometry/scene/contact/sampled_relation.hpp"

namespace aktis {
namespace {

constexpr std::size_t samples = 48;

/// What is known of one party's surface, as the other sees it.
struct Evidence {
  const ContactBody& party;
  const ContactBody& other;
  Transform to_other;
  std::vector<std::uint32_t> near_quads{};
  bool inside = false, outside = false;
  Vec3d point_inside{};

  bool crosses() const { return inside && outside; }
  bool complete() const { return !other.closed || crosses(); }

  void test(const Vec3d& point, double tolerance) {
    if (complete()) return;
    const Side side = other.body.side(to_other.to_outer(point), tolerance);
    if (side == Side::inside && !inside && !party.body.is_interior_point(point)) {
      inside = true;
      point_inside = point;
    }
    outside = outside || side == Side::outside;
  }

  /// One point of each connected piece.
  void test_pieces(double tolerance) {
    if (!other.closed) return;
    const Body& body = party.body;
    const Bounds reach = other.body.bounds().padded(tolerance).transformed(inverse(to_other));
    const std::vector<Vec3d> points = body.component_points(reach);
    outside = outside || points.size() < body.components();
    for (const Vec3d& point : points) test(point, tolerance);
  }

  /// Both sides of the line along which `face` cuts `own`; both are in this party's frame.
  void test_cut(const Triangle& own, const Triangle& face, double margin) {
    if (complete()) return;
    for (const Vec3d& point : beside_cut(own, face, margin)) test(point, margin);
  }

  /// A curved surface can dip into the other between its samples: climb to its deepest point on the
  /// side where it has not been seen.
  void climb(double tolerance) {
    const Body& body = party.body;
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
    for (std::size_t i = 0; i < near_quads.size(); i += 1 + near_quads.size() / (4 * samples)) {
      improves(body.point_on(near_quads[i]).position);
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

  /// Points all over the surface, which settle most overlaps.
  void test_spread(double tolerance) {
    const std::uint32_t triangle_pairs = party.body.facets().size();
    for (std::uint32_t pair = 0; pair < triangle_pairs && !complete();
         pair += 1 + triangle_pairs / samples) {
      test(party.body.point_on(pair).position, tolerance);
    }
  }

  void sample(double tolerance) {
    if (complete()) return;
    const Body& body = party.body;
    std::sort(near_quads.begin(), near_quads.end());
    near_quads.erase(std::unique(near_quads.begin(), near_quads.end()), near_quads.end());
    test_pieces(tolerance);
    for (const std::uint32_t pair : near_quads) test(body.point_on(pair).position, tolerance);
    if (inside != outside && body.is_curved_primitive()) climb(tolerance);
    if (inside || outside || !party.closed) return;
    // All of it lies on the other: is it filling the other, or a hollow in it?
    const SurfacePoint point = body.point_on(body.facets().components().front());
    test(fma(-4 * tolerance, point.normal, point.position), tolerance);
  }
};

/// It stops at the proof of an overlap.
void test_where_they_meet(Evidence& a, Evidence& b, double tolerance) {
  const double margin = tolerance + a.party.body.proxy_error() + b.party.body.proxy_error();
  const auto undecided = [&] { return !a.crosses() && !b.crosses(); };
  for_near_triangles(
      a.party.body, b.party.body, b.to_other, margin,
      [&](std::uint32_t, std::uint32_t) { return undecided(); },
      [&](const PairTriangle& of_a, const PairTriangle& of_b) {
        a.near_quads.push_back(of_a.pair);
        b.near_quads.push_back(of_b.pair);
        a.test_cut(of_a.triangle, of_b.triangle, margin);
        b.test_cut(of_b.triangle.transformed(a.to_other), of_a.triangle.transformed(a.to_other),
                   margin);
      });
  if (undecided()) a.sample(tolerance);
  if (undecided()) b.sample(tolerance);
}

Relation::Kind verdict(const Evidence& first, const Evidence& second) {
  using Kind = Relation::Kind;
  if (first.crosses() || second.crosses()) return Kind::overlap;
  if (first.inside && second.inside) return Kind::identical;
  return first.inside ? Kind::first_inside : second.inside ? Kind::second_inside : Kind::disjoint;
}

}  // namespace

Relation weigh_evidence(const ContactBody& first, const ContactBody& second,
                        const Transform& second_to_first, double tolerance, bool near) {
  Evidence a{first, second, inverse(second_to_first)};
  Evidence b{second, first, second_to_first};
  if (near) {
    a.test_spread(tolerance);
    if (!a.crosses()) b.test_spread(tolerance);
    if (!a.crosses() && !b.crosses()) test_where_they_meet(a, b, tolerance);
  } else {
    a.test_pieces(0);
    b.test_pieces(0);
  }
  Relation relation;
  relation.kind = verdict(a, b);
  relation.where = a.inside ? a.point_inside : second_to_first.to_outer(b.point_inside);
  return relation;
}

}  // namespace aktis
