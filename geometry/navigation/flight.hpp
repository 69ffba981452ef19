// The fast way to the end of a flight. Float tests, which err only towards a hit, single out one
// face; the exact test then confirms it. Whatever is in doubt goes to find_passage, which gives the
// same answer by a slower road.
//
// `Primitives` is false for a scene of meshes alone, which then does not pay for their code.
#pragma once

#include "geometry/navigation/contact.hpp"
#include "geometry/navigation/outlook.hpp"

namespace aktis {

/// A triangle or primitive of an instance.
struct Candidate {
  static constexpr std::uint32_t primitive = none;
  std::uint32_t instance = none, triangle = 0;
};

/// A straight flight, and what its search has found.
struct Flight {
  static constexpr float nowhere = 3e38F;

  /// The best candidate. Before the search: the triangle that the flight starts on, if any, which
  /// it cannot meet again.
  Candidate best;
  /// The earliest that the best candidate, and any other, can be met. Before the search: the two
  /// distances of its Outlook.
  float nearest = 0, runner_up = 0;
  float length = 0;

  AKTIS_FUNCTION static Flight before_search(const Candidate& left, const Outlook& outlook,
                                             float length) {
    return {left, outlook.contents, outlook.boundary, length};
  }
};

AKTIS_FUNCTION Face exact_triangle(const GeometryView& geometry, const Ray& ray,
                                   const Candidate& candidate) {
  const Instance instance = load(geometry.instances[candidate.instance]);
  Face face =
      cross_triangle(geometry, instance, LocalRay(geometry, instance, ray), candidate.triangle);
  if (!face.visible_from(instance) || !face.ahead(geometry.standoff)) face.solid = none;
  return face;
}

AKTIS_FUNCTION Face exact_primitive(const GeometryView& geometry, const Ray& ray,
                                    std::uint32_t index, float limit) {
  const Instance instance = load(geometry.instances[index]);
  return cross_primitive(geometry, instance, LocalRay(geometry, instance, ray),
                         Face::farthest_behind(geometry.standoff), limit, [&](const Face& face) {
                           return face.visible_from(instance) && face.ahead(geometry.standoff);
                         });
}

/// A search without what it can work out again from its ray. On a GPU, each word that waits costs
/// time, so there are eight.
struct PausedSearch {
  Walk::Bookmark walk;
  Candidate left;
  Outlook outlook;
  std::int16_t pending;
  std::int16_t tag;  ///< the caller's own
};

template <bool Primitives>
class Search {
 public:
  Walk walk;

  Search() = default;
  AKTIS_FUNCTION explicit Search(const PausedSearch& paused)
      : left_(paused.left), outlook_(paused.outlook) {
    walk.resume(paused.walk, paused.pending);
  }

  AKTIS_FUNCTION PausedSearch pause(std::int16_t tag) const {
    return {walk.bookmark(), left_, outlook_, static_cast<std::int16_t>(walk.pending), tag};
  }

  AKTIS_FUNCTION void begin(const Volume& volume, const Ray& ray, Flight& flight, Stack& stack) {
    left_ = flight.best;
    outlook_ = {flight.nearest, flight.runner_up};
    flight = {{}, Flight::nowhere, Flight::nowhere, flight.length};
    const bool meets_contents = outlook_.contents <= flight.length;
    walk.from = outlook_.contents;
    walk.begin(meets_contents ? volume.contents : Link::to(Target::nothing), volume.boundary, ray,
               flight.length, stack);
  }

  /// Ends the walk if only the boundary is left, and that is out of reach.
  AKTIS_FUNCTION void spare_boundary() {
    if (walk.at_boundary() && outlook_.boundary > walk.limit) walk.next = Link::to(Target::nothing);
  }

  /// An instance's balls tell where its faces can be met: exits beyond its core, entries before.
  AKTIS_FUNCTION void change_frame(const GeometryView& geometry, const Ray& ray, Stack& stack) {
    walk.from = outlook_.contents;
    if (walk.next.target() != Target::instance) return walk.change_frame(geometry, ray);
    const Link top = walk.peek(stack);
    const Instance record = load(geometry.instances[walk.next.index()]);
    walk.enter_instance(record, record.split_root, ray);
    const float miss = dot(walk.origin, walk.origin);
    const LineSpan ball = within_ball(walk.start, miss, record.radius);
    const LineSpan core = within_ball(walk.start, miss, record.core_radius);
    const bool within = record.own != none;
    walk.from = within ? max(outlook_.boundary, core.end) : max(walk.from, ball.begin);
    walk.aim();
    const float to = min(walk.limit, within ? ball.end : min(ball.end, core.begin));
    if (walk.from > to) walk.pop(top);
    if (Directory::may_serve(record.radius, record.core_radius, to - walk.from) &&
        walk.next.bits == record.split_root.bits) {
      look_up(geometry, record.radius, 0.5F * (walk.from + to));
    }
  }

  /// Makes all the moves that are left, for callers that need not pause.
  AKTIS_FUNCTION void finish(const GeometryView& geometry, const Ray& ray, Flight& flight,
                             Stack& stack) {
    while (!walk.done()) {
      if (walk.at_node()) {
        walk.visit_node(geometry, stack);
      } else if (walk.at_leaf()) {
        test_leaf(geometry, ray, flight);
        walk.pop(walk.peek(stack));
      } else if (spare_boundary(); !walk.done()) {
        change_frame(geometry, ray, stack);
      }
    }
  }

  AKTIS_FUNCTION void test_leaf(const GeometryView& geometry, const Ray& ray, Flight& flight) {
    if (Primitives && walk.next.target() == Target::primitive) {
      test_primitive(geometry, ray, flight);
    } else {
      test_quad(load(geometry.quads[walk.next.index()]), geometry.standoff, flight);
    }
  }

 private:
  /// Takes the walk to the faces around the distance t, if its instance has a directory.
  AKTIS_FUNCTION void look_up(const GeometryView& geometry, float radius, float t) {
    const Directory directory = geometry.instances[walk.instance].directory;
    if (directory.side == 0) return;
    const Vec3f point = fma(t - walk.start, walk.direction, walk.origin);
    walk.next = geometry.cells[directory.cell(point, radius)];
  }

  /// A face that the ray may meet within `error` of the distance t.
  AKTIS_FUNCTION void propose(float t, float error, std::uint32_t triangle, Flight& flight) {
    error = std::fma(std::abs(t), 0x1p-21F, error);
    const float earliest = t - error;
    if (t + error < 0 || earliest > walk.limit) return;
    flight.runner_up = min(flight.runner_up, max(earliest, flight.nearest));
    if (earliest < flight.nearest) {
      flight.nearest = earliest;
      flight.best = {walk.instance, triangle};
      walk.limit = min(walk.limit, t + error);
    }
  }

  /// The exact test settles what the sketch leaves in doubt, and tells close rivals apart.
  AKTIS_FUNCTION void test_primitive(const GeometryView& geometry, const Ray& ray, Flight& flight) {
    if (walk.instance == flight.best.instance) return;  // met again, in another of its boxes
    const Estimate estimate =
        estimate_crossing(load(geometry.primitives[walk.next.index()].sketch), walk.origin,
                          walk.direction, walk.box_ray.slope, -walk.start, walk.own != none);
    if (estimate.kind == Estimate::Kind::miss) return;
    float error = 0.5F * (estimate.latest - estimate.earliest);
    float t = estimate.earliest + error + walk.start;
    const bool rivals = t + error >= flight.nearest && t - error <= walk.limit;
    if (estimate.kind == Estimate::Kind::doubt || rivals) {
      Face face;
      set_aside(*this, [&] { face = exact_primitive(geometry, ray, walk.instance, walk.limit); });
      if (!face.found()) return;
      t = static_cast<float>(face.t);
      error = 4 * face.clearing(geometry.standoff);
    }
    propose(t, error, Candidate::primitive, flight);
  }

  /// A triangle's area and two of its edge functions, as the ray sees them, with the area's sign
  /// taken out.
  struct Projection {
    float area, off_diagonal, along_diagonal;
    bool hit;
  };

  /// `facing` is +1 to see entries, -1 to see exits, and 0 to see both.
  AKTIS_FUNCTION static Projection project(float area, float off_diagonal, float along_diagonal,
                                           float facing, float slack) {
    const float sign = area < 0 ? -1.F : 1.F;
    const float u = sign * off_diagonal, v = sign * along_diagonal, size = std::abs(area);
    // A triangle seen nearly edge-on may have the other sign in truth.
    const float allowed = size > slack ? -slack : -3 * slack;
    const bool inside = u >= allowed && v >= allowed && size - u - v >= allowed;
    return {size, u, v, inside && facing * area >= -slack};
  }

  /// The edge functions of cross_triangle, for both halves at once.
  AKTIS_FUNCTION void test_quad(const Quad& quad, float standoff, Flight& flight) {
    const Vec3f s = walk.origin - quad.a;
    const Vec3f moment = cross(s, walk.direction);
    const Vec3f side = cross(walk.direction, quad.ac);
    const float diagonal = dot(quad.ac, moment);
    const float slack = quad.tag.slack;
    const float one_side = quad.tag.member() == walk.own ? -1.F : 1.F;
    const float facing = quad.tag.has(QuadTag::two_sided) ? 0.F : one_side;
    const Projection first =
        project(dot(quad.ab, side), diagonal, -dot(quad.ab, moment), facing, slack);
    const Projection second =
        project(-dot(quad.ad, side), -diagonal, dot(quad.ad, moment), facing, slack);

    const bool second_hit = second.hit && !quad.tag.has(QuadTag::single);
    for (unsigned hits = (first.hit ? 1 : 0) | (second_hit ? 2 : 0); hits != 0; hits &= hits - 1) {
      const bool is_first = (hits & 1U) != 0;
      const std::uint32_t triangle = 2 * walk.next.index() + (is_first ? 0 : 1);
      if (triangle == left_.triangle && walk.instance == left_.instance) continue;
      if (quad.tag.has(QuadTag::split) && triangle == flight.best.triangle &&
          walk.instance == flight.best.instance) {
        continue;  // met again, in another of its boxes
      }
      const Projection p = is_first ? first : second;
      const float corner_depth = dot(is_first ? quad.ab : quad.ad, walk.direction);
      const float diagonal_depth = dot(quad.ac, walk.direction);
      const float inverse = approximate_reciprocal(max(p.area, slack));
      const float depth = std::fma(p.off_diagonal, corner_depth, p.along_diagonal * diagonal_depth);
      const float local = std::fma(depth, inverse, -dot(s, walk.direction));
      const float error = std::fma(4 * quad.tag.size * slack, inverse, 64 * standoff);
      propose(local + walk.start, error, triangle, flight);
    }
  }

  Candidate left_;
  Outlook outlook_;
};

/// A flight of at most `length` from the face `left`, with its search done.
template <bool Primitives>
AKTIS_FUNCTION Flight search_flight(const GeometryView& geometry, const Ray& ray,
                                    std::uint32_t volume, float length, const Candidate& left,
                                    Stack& stack) {
  const Volume record = load(geometry.volumes[volume]);
  Flight flight = Flight::before_search(left, look_ahead(record, ray), length);
  Search<Primitives> search;
  search.begin(record, ray, flight, stack);
  search.finish(geometry, ray, flight, stack);
  return flight;
}

/// Sets `passage` to what a flight whose search is done has met, and leaves it alone if the search
/// found nothing. False if that is in doubt.
template <bool Primitives>
AKTIS_FUNCTION bool land(const GeometryView& geometry, const Flight& flight, const Ray& ray,
                         std::uint32_t volume, std::uint32_t medium, Passage& passage) {
  if (flight.best.instance == none) return true;
  passage = {};
  const Face face = Primitives && flight.best.triangle == Candidate::primitive
                        ? exact_primitive(geometry, ray, flight.best.instance, Flight::nowhere)
                        : exact_triangle(geometry, ray, flight.best);
  const float clearing = face.clearing(geometry.standoff);
  if (!face.found() || face.t + 2 * clearing >= flight.runner_up) return false;
  if (face.t > flight.length) return true;
  const Sides sides = load(geometry.sides[face.solid]);
  const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
  if (contact) {
    return Primitives && pass_charted_face(geometry, face, sides, ray, volume, medium, passage);
  }
  if (face.clearance <= geometry.edge_zone()) return false;
  passage = pass_lone_face(face, sides, clearing, volume, medium);
  return true;
}

/// For a flight that `land` left in doubt. To miss an edge, it may move `origin` aside by a few
/// times its rounding.
AKTIS_FUNCTION Passage land_carefully(const GeometryView& geometry, const Flight& flight,
                                      Vec3d& origin, const Vec3f& direction, std::uint32_t volume,
                                      std::uint32_t medium) {
  const double from =
      flight.nearest > 0 ? flight.nearest : Face::farthest_behind(geometry.standoff);
  const Passage passage =
      find_passage(geometry, {origin, direction}, volume, medium, from, flight.length);
  if (!(passage.shift == Vec3f{})) origin = origin + cast<double>(passage.shift);
  return passage;
}

/// What a flight of `length` meets. `face` is the one that it starts on, and becomes the one that
/// it ends on, if that is known.
AKTIS_FUNCTION Passage fly(const GeometryView& geometry, Ray& ray, std::uint32_t volume,
                           std::uint32_t medium, float length, Candidate& face) {
  Stack stack;
  const Flight flight = search_flight<true>(geometry, ray, volume, length, face, stack);
  Passage passage;
  const bool sure = land<true>(geometry, flight, ray, volume, medium, passage);
  if (!sure) passage = land_carefully(geometry, flight, ray.origin, ray.direction, volume, medium);
  face = sure && passage.kind != Passage::Kind::open ? flight.best : Candidate{};
  return passage;
}

}  // namespace aktis
