// The fast way to the end of a flight. Float tests, which err only towards a hit, single out one
// face; the exact test then confirms it. Whatever is in doubt goes to find_passage, which gives the
// same answer by a slower road.
#pragma once

#include "geometry/navigation/contact.hpp"

namespace aktis {

/// `Primitives` is false for a scene of meshes alone, which then does not pay for their code.
template <bool Primitives>
class Flight {
 public:
  Walk walk;

  /// `at_last_face` tells that the ray starts where the last one met its face.
  AKTIS_FUNCTION void begin(const GeometryView& geometry, const Ray& ray, std::uint32_t volume,
                            float length, bool at_last_face, Stack& stack) {
    const Volume& record = geometry.volumes[volume];
    length_ = length;
    nearest_ = runner_up_ = nowhere;
    left_instance_ = at_last_face ? instance_ : none;
    left_triangle_ = triangle_;
    instance_ = none;
    walk.begin(record.contents, record.boundary, length, stack);

    const Vec3f from = cast<float>(ray.origin) - record.clear_centre;
    const Vec3f to = fma(length, ray.direction, from);
    if (max(dot(from, from), dot(to, to)) < record.clear_radius * record.clear_radius) {
      walk.next = Link::to(Target::nothing);
    }
  }

  AKTIS_FUNCTION void test_leaf(const GeometryView& geometry, const Ray& ray, const Stack& stack) {
    if (Primitives && walk.next.target() == Target::primitive) {
      const Face face = exact_primitive(geometry, ray, walk.instance, walk.limit);
      const auto t = static_cast<float>(face.t);
      if (face.found()) propose(t, 4 * face.clearing(geometry.standoff), a_primitive);
    } else {
      test_quad(load(geometry.quads[walk.next.index()]), geometry.standoff);
    }
    walk.pop(stack);
  }

  /// Runs the walk to its end, for callers that need not pause.
  AKTIS_FUNCTION void search(const GeometryView& geometry, const Ray& ray, Stack& stack) {
    while (!walk.done()) {
      if (walk.at_node()) {
        walk.visit_node(geometry, ray, stack);
      } else if (walk.next.target() == Target::instance) {
        walk.enter_instance(geometry, ray);
      } else {
        test_leaf(geometry, ray, stack);
      }
    }
  }

  AKTIS_FUNCTION float length() const { return length_; }

  /// Once the walk is done. To miss an edge, it may move `origin` aside by a few times its rounding.
  AKTIS_FUNCTION Passage finish(const GeometryView& geometry, Vec3d& origin, const Vec3f& direction,
                                std::uint32_t volume, std::uint32_t medium) {
    if (instance_ == none) return {};
    const Ray ray{origin, direction};
    const Face face = Primitives && triangle_ == a_primitive
                          ? exact_primitive(geometry, ray, instance_, nowhere)
                          : exact_triangle(geometry, ray);
    const float clearing = face.clearing(geometry.standoff);
    if (face.found() && face.t + 2 * clearing < runner_up_) {
      if (face.t > length_) return {};
      const Sides sides = load(geometry.sides[face.solid]);
      const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
      if (!contact && face.clearance > geometry.edge_zone()) {
        return pass_lone_face(face, sides, clearing, volume, medium);
      }
    }
    instance_ = none;
    const double from = nearest_ > 0 ? nearest_ : Face::farthest_behind(geometry.standoff);
    const Passage passage = find_passage(geometry, ray, volume, medium, from, length_);
    if (!(passage.shift == Vec3f{})) origin = origin + cast<double>(passage.shift);
    return passage;
  }

 private:
  static constexpr float nowhere = 3e38F;
  static constexpr std::uint32_t a_primitive = none;

  /// A face that the ray may meet within `error` of the distance t.
  AKTIS_FUNCTION void propose(float t, float error, std::uint32_t triangle) {
    error = std::fma(std::abs(t), 0x1p-21F, error);
    const float earliest = t - error;
    if (t + error < 0 || earliest > walk.limit) return;
    runner_up_ = min(runner_up_, max(earliest, nearest_));
    if (earliest < nearest_) {
      nearest_ = earliest;
      instance_ = walk.instance;
      triangle_ = triangle;
      walk.limit = min(walk.limit, t + error);
    }
  }

  /// The edge functions of cross_triangle, for both halves at once.
  AKTIS_FUNCTION void test_quad(const Quad& quad, float standoff) {
    const Vec3f s = walk.origin - quad.a;
    const Vec3f moment = cross(s, walk.direction);
    const Vec3f side = cross(walk.direction, quad.ac);
    const float diagonal = dot(quad.ac, moment);
    const float slack = quad.tag.slack;
    // +1 to see entries, -1 to see exits, 0 to see both.
    const float facing = quad.tag.has(QuadTag::two_sided) ? 0.F
                         : quad.tag.member() == walk.own  ? -1.F
                                                          : 1.F;
    struct Half {
      float area, off_diagonal, along_diagonal;  ///< all negated for an exit
      bool hit;
    };
    const auto test = [&](float area, float off_diagonal, float along_diagonal) {
      const float sign = area < 0 ? -1.F : 1.F;
      const Half h{std::abs(area), sign * off_diagonal, sign * along_diagonal, false};
      const float least = std::fmin(std::fmin(h.off_diagonal, h.along_diagonal),
                                    h.area - h.off_diagonal - h.along_diagonal);
      // A triangle seen nearly edge-on may have the other sign in truth.
      const float allowed = h.area > slack ? -slack : -3 * slack;
      return Half{h.area, h.off_diagonal, h.along_diagonal,
                  least >= allowed && facing * area >= -slack};
    };
    const Half first = test(dot(quad.ab, side), diagonal, -dot(quad.ab, moment));
    Half second = test(-dot(quad.ad, side), -diagonal, dot(quad.ad, moment));
    second.hit = second.hit && !quad.tag.has(QuadTag::single);

    for (unsigned hits = (first.hit ? 1 : 0) | (second.hit ? 2 : 0); hits != 0; hits &= hits - 1) {
      const bool is_first = (hits & 1U) != 0;
      const std::uint32_t triangle = 2 * walk.next.index() + (is_first ? 0 : 1);
      if (triangle == left_triangle_ && walk.instance == left_instance_) continue;
      const Half h = is_first ? first : second;
      const float corner_depth = dot(is_first ? quad.ab : quad.ad, walk.direction);
      const float diagonal_depth = dot(quad.ac, walk.direction);
      const float inverse = approximate_reciprocal(std::fmax(h.area, slack));
      const float depth = std::fma(h.off_diagonal, corner_depth, h.along_diagonal * diagonal_depth);
      const float local = std::fma(depth, inverse, -dot(s, walk.direction));
      const float error = std::fma(4 * quad.tag.size * slack, inverse, 64 * standoff);
      propose(local + walk.start, error, triangle);
    }
  }

  AKTIS_FUNCTION Face exact_triangle(const GeometryView& geometry, const Ray& ray) const {
    const Instance instance = load(geometry.instances[instance_]);
    Face face = cross_triangle(geometry, instance, LocalRay(geometry, instance, ray), triangle_);
    if (!face.visible_from(instance) || !face.ahead(geometry.standoff)) face.solid = none;
    return face;
  }

  AKTIS_FUNCTION static Face exact_primitive(const GeometryView& geometry, const Ray& ray,
                                             std::uint32_t index, float limit) {
    const Instance instance = load(geometry.instances[index]);
    return cross_primitive(geometry, instance, LocalRay(geometry, instance, ray),
                           Face::farthest_behind(geometry.standoff), limit, [&](const Face& face) {
                             return face.visible_from(instance) && face.ahead(geometry.standoff);
                           });
  }

  float length_ = 0;
  /// The earliest that the best candidate, and any other, can be met.
  float nearest_ = nowhere, runner_up_ = nowhere;
  std::uint32_t instance_ = none, triangle_ = 0;  ///< of the best candidate
  /// The triangle that the ray starts on, which it cannot meet again.
  std::uint32_t left_instance_ = none, left_triangle_ = 0;
};

}  // namespace aktis
