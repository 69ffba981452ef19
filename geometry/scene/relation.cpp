#include "geometry/scene/relation.hpp"

namespace aktis {
namespace {

constexpr std::size_t samples = 48;

/// What is known of one party's surface, as the other sees it.
struct Evidence {
  const Party& party;
  const Party& other;
  Transform to_other;
  std::vector<std::uint32_t> near_quads{};
  std::vector<std::uint32_t> contact_quads{};
  bool inside = false, outside = false;
  Vec3d point_inside{};

  void test(const Vec3d& point, double tolerance) {
    if (!other.closed || (inside && outside)) return;
    const Side side = other.body.side(to_other.to_outer(point), tolerance);
    if (side == Side::inside && !inside) point_inside = point;
    inside = inside || side == Side::inside;
    outside = outside || side == Side::outside;
  }

  /// Points spread over the whole surface and over the part that is near the other.
  std::vector<SurfacePoint> spread() const {
    std::vector<SurfacePoint> points;
    const Facets& facets = party.body.facets();
    for (const std::uint32_t quad : facets.pieces()) points.push_back(party.body.point_on(quad));
    for (std::uint32_t quad = 0; quad < facets.size(); quad += 1 + facets.size() / samples) {
      points.push_back(party.body.point_on(quad));
    }
    for (std::size_t i = 0; i < near_quads.size(); i += 1 + near_quads.size() / samples) {
      points.push_back(party.body.point_on(near_quads[i]));
    }
    return points;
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

  void sample(double tolerance) {
    if (!other.closed) return;
    const std::vector<SurfacePoint> points = spread();
    for (const SurfacePoint& point : points) test(point.position, tolerance);
    if (inside != outside && party.body.is_curved_primitive()) climb(tolerance);
    if (inside || outside || !party.closed) return;
    // All of it lies on the other: is it filling the other, or a hollow in it?
    const SurfacePoint& point = points.front();
    test(fma(-4 * tolerance, point.normal, point.position), tolerance);
  }
};

bool parallel(const Triangle& a, const Triangle& b) {
  return std::abs(dot(a.normal(), b.normal())) >= 0.9999 * norm(a.normal()) * norm(b.normal());
}

/// False only if the triangle's plane passes the box by more than `margin`.
bool plane_meets(const Vec3d& point, const Vec3d& normal, const Bounds& box, double margin) {
  return std::abs(dot(normal, box.centre() - point)) <=
         0.5 * dot(absolute(normal), box.size()) + margin;
}

class Encounter {
 public:
  Encounter(const Party& first, const Party& second, const Transform& second_to_first,
            double tolerance)
      : first_{first, second, inverse(second_to_first)},
        second_{second, first, second_to_first},
        tolerance_(tolerance),
        margin_(tolerance + first.body.sag() + second.body.sag()) {}

  Relation judge() {
    find_near_triangles();
    Relation relation;
    relation.near = !first_.near_quads.empty();
    for (Evidence* evidence : {&first_, &second_}) {
      if (relation.near) {
        evidence->sample(tolerance_);
      } else {
        for (const Vec3d& point : evidence->party.body.landmarks()) evidence->test(point, 0);
      }
    }
    relation.kind = kind();
    relation.tolerance = first_.contact_quads.empty() ? 0 : tolerance_;
    relation.where =
        first_.inside ? first_.point_inside : second_.to_other.to_outer(second_.point_inside);
    return relation;
  }

  void mark_contacts() const {
    for (const Evidence* evidence : {&first_, &second_}) {
      if (evidence->party.body.primitive()) continue;
      for (const std::uint32_t quad : evidence->contact_quads) evidence->party.contact[quad] = true;
    }
  }

 private:
  Relation::Kind kind() const {
    using Kind = Relation::Kind;
    if ((first_.inside && first_.outside) || (second_.inside && second_.outside)) {
      return Kind::overlap;
    }
    if (first_.inside && second_.inside) return Kind::same;
    return first_.inside ? Kind::first_inside : second_.inside ? Kind::second_inside : Kind::apart;
  }

  /// Everything here is in the first's frame.
  void find_near_triangles() {
    const Facets& small = first_.party.body.facets();
    const Facets& large = second_.party.body.facets();
    const Transform& to_first = second_.to_other;
    const Bounds here = first_.party.body.bounds().padded(margin_);
    const Bounds there = here.transformed(first_.to_other);
    large.tree().search(
        [&](const Bounds& box) {
          return box.overlaps(there) && box.transformed(to_first).overlaps(here);
        },
        [&](std::uint32_t large_quad) {
          for (int half = 0; half < large.halves(large_quad); ++half) {
            const Triangle b = large.triangle(large_quad, half).transformed(to_first);
            const Bounds reach = b.bounds().padded(margin_);
            const double slack = margin_ * norm(b.normal());
            small.tree().search(
                [&, normal = b.normal()](const Bounds& box) {
                  return box.overlaps(reach) && plane_meets(b.corner[0], normal, box, slack);
                },
                [&](std::uint32_t quad) {
                  for (int i = 0; i < small.halves(quad); ++i) {
                    meet(small.triangle(quad, i), quad, b, large_quad);
                  }
                });
          }
        });
  }

  void meet(const Triangle& a, std::uint32_t quad_a, const Triangle& b, std::uint32_t quad_b) {
    if (!within(a, b, margin_)) return;
    const auto note = [](std::vector<std::uint32_t>& quads, std::uint32_t quad) {
      if (quads.empty() || quads.back() != quad) quads.push_back(quad);
    };
    note(first_.near_quads, quad_a);
    note(second_.near_quads, quad_b);
    // A sheet that only crosses a face needs no care: the two are never mistaken for each other.
    const bool both_closed = first_.party.closed && second_.party.closed;
    if (both_closed || margin_ > tolerance_ || parallel(a, b)) {
      note(first_.contact_quads, quad_a);
      note(second_.contact_quads, quad_b);
    }
    for (int i = 0; i < 3 && both_closed; ++i) {
      if (const auto p = pierce(b, a.corner[i], a.corner[(i + 1) % 3], margin_, -margin_)) {
        first_.test(p->below, margin_);
        first_.test(p->above, margin_);
      }
      if (const auto p = pierce(a, b.corner[i], b.corner[(i + 1) % 3], margin_, -margin_)) {
        second_.test(first_.to_other.to_outer(p->below), margin_);
        second_.test(first_.to_other.to_outer(p->above), margin_);
      }
    }
  }

  Evidence first_, second_;
  double tolerance_;
  double margin_;  ///< the same, between the stand-ins of primitives
};

}  // namespace

double contact_tolerance(const Body& a, const Body& b, double least_tolerance) {
  return least_tolerance + 4 * (a.rounding() + b.rounding());
}

Relation relate(const Party& first, const Party& second, const Transform& second_to_first,
                double least_tolerance) {
  const double tolerance = contact_tolerance(first.body, second.body, least_tolerance);
  Encounter strict(first, second, second_to_first, tolerance);
  const Relation relation = strict.judge();

  // Facets cannot follow an exact curve, nor other facets of the same curve. Where the two are
  // meant to touch, they do so within the facets' error.
  const double facets = first.body.facet_error() + second.body.facet_error();
  const bool against_curve = first.body.is_curved_primitive() || second.body.is_curved_primitive();
  if (facets > 0 && relation.near && (against_curve || relation.kind == Relation::Kind::overlap)) {
    Encounter loose(first, second, second_to_first, tolerance + 1.01 * facets);
    const Relation loosely = loose.judge();
    if (loosely.kind != Relation::Kind::overlap) {
      loose.mark_contacts();
      return loosely;
    }
  }
  strict.mark_contacts();
  return relation;
}

}  // namespace aktis
