#include "geometry/shapes/faces/boundary.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

namespace aktis {
namespace {

/// Calls `visit(hit)` for each crossing of a ray. Hits within `rounding` of an edge count.
template <class Visit>
void for_each_crossing(const Boundary& boundary, const Vec3d& origin, const Vec3d& direction,
                       double rounding, const Visit& visit) {
  const auto meets = [&](const Bounds& box) {
    return box.padded(rounding).meets_ray(origin, direction);
  };
  boundary.bvh.search(meets, [&](std::uint32_t index) {
    const BoundaryFace& face = boundary.faces[index];
    if (face.part.is_flat()) {
      const double slope = dot(face.normal, direction);
      const double t = dot(face.normal, face.part.polygon()[0] - origin) / slope;
      if (slope == 0 || t <= 0) return;
      const double margin = boundary.margin(face, fma(t, direction, origin));
      if (margin >= -rounding) visit(PatchHit{t, {}, 1, static_cast<float>(margin), slope < 0});
      return;
    }
    for (PatchHit hit{0, {}};;) {
      hit = hit_patch(boundary.tables(), face.patch,
                      {origin, direction, hit.t, 1e30, Sense::both, static_cast<float>(rounding)});
      if (hit.t == PatchHit::none) return;
      visit(hit);
    }
  });
}

/// A point of a part, and the part's area if all of it were stretched as it is there.
struct AreaSample {
  Vec3d point;
  double area;
};

/// For two parameters from 0 to 1.
AreaSample sample_of(const FacePart& part, double u, double v) {
  if (part.is_flat()) {
    const ConvexPolygon& p = part.polygon();
    const Vec3d from = fma(u, p[1] - p[0], p[0]), to = fma(u, p[2] - p.back(), p.back());
    const Vec3d along = fma(v, p[2] - p.back(), (1 - v) * (p[1] - p[0]));
    return {fma(v, to - from, from), norm(cross(along, to - from))};
  }
  constexpr double step = 0x1p-12;
  const auto pieces = static_cast<double>(part.profile().size());
  const ConicBezier& piece = part.profile()[static_cast<std::size_t>(u * pieces)];
  const double t = std::fmod(u * pieces, 1);
  const Point2 point = piece.at(t), tangent = piece.at(t + step) - point;
  const SinCos angle = sincos_degrees(part.angles().start + v * part.angles().sweep);
  const Rotation<double>& frame = part.frame().matrix;
  const Vec3d normal = cross(frame * Vec3d{tangent.x * angle.cos, tangent.x * angle.sin, tangent.y},
                             frame * Vec3d{-point.x * angle.sin, point.x * angle.cos, 0});
  return {part.at(point, angle), norm(normal) * pieces / step * part.angles().sweep * pi / 180};
}

/// In any direction, the chords that begin on the boundary sweep out the volume. Their length times
/// the cosine at their start varies little, even in a thin layer.
double volume_from_chords(const Boundary& boundary) {
  constexpr int chords = 4096;
  const double rounding = 0x1p-47 * boundary.bounds().extent();
  const auto share = [](const BoundaryFace& face) { return sample_of(face.part, 0.5, 0.5).area; };
  double total = 0, passed = 0, sum = 0;
  for (const BoundaryFace& face : boundary.faces) total += share(face);
  int chord = 0;
  for (const BoundaryFace& face : boundary.faces) {
    passed += share(face);
    for (; (chord + 0.5) * total < passed * chords; ++chord) {
      // Steps of these sizes fill four dimensions evenly.
      const auto next = [&](double step) { return std::fmod(step * (chord + 1), 1); };
      const AreaSample start = sample_of(face.part, next(0.8566748839), next(0.7338918566));
      if (boundary.margin(face, start.point) < 0) continue;
      const Vec3d normal = boundary.normal_at(face, start.point);
      const auto [u, v] = tangents(normal);
      const double cosine = next(0.6287067210), sine = std::sqrt(1 - cosine * cosine);
      const SinCos turn = sincos_degrees(360 * next(0.5385972572));
      double length = Bounds::huge;
      for_each_crossing(boundary, start.point,
                        sine * (turn.cos * u + turn.sin * v) - cosine * normal, rounding,
                        [&](const PatchHit& hit) {
                          if (!hit.entering) length = std::min(length, hit.t);
                        });
      if (length < Bounds::huge) sum += length * cosine * start.area / share(face);
    }
  }
  return 0.5 * sum * total / chords;
}

}  // namespace

BoundaryFace BoundaryFace::of(const Triangle& triangle) {
  BoundaryFace face{FacePart({triangle.corner.begin(), triangle.corner.end()}), triangle.bounds(),
                    normalized(triangle.normal())};
  face.point = triangle.centroid();
  return face;
}

ExactSurface Boundary::surface_of(const BoundaryFace& face) const {
  if (!face.part.is_flat()) return surfaces[patches[face.patch].surface];
  return ExactSurface::plane(face.normal, dot(face.normal, face.part.polygon()[0]));
}

Vec3d Boundary::normal_at(const BoundaryFace& face, const Vec3d& point) const {
  if (face.part.is_flat()) return face.normal;
  return (patches[face.patch].inverted ? -1.0 : 1.0) * offset_from(surface_of(face), point).normal;
}

double Boundary::margin(const BoundaryFace& face, const Vec3d& point) const {
  double least = trim_margin(tables(), trim_of(face), point);
  const ConvexPolygon& polygon = face.part.polygon();
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d inwards = cross(face.normal, polygon[(i + 1) % polygon.size()] - polygon[i]);
    least = std::min(least, dot(inwards, point - polygon[i]) / norm(inwards));
  }
  if (face.part.is_flat()) return least;
  const SurfacePatch& patch = patches[face.patch];
  const ExactSurface& surface = surfaces[patch.surface];
  const Vec3d p = surface.to_own(point);
  return std::min(least, patch.margin(surface.conic, p, distance_from_z_axis(p)) / surface.stretch);
}

bool Boundary::may_be_visible(
    std::uint32_t trim, const std::function<PossibleSides(const ExactSurface&)>& sides) const {
  if (trim == TrimNode::visible) return true;
  std::unordered_set<std::uint32_t> seen{TrimNode::hidden};
  for (std::vector<std::uint32_t> pending{trim}; !pending.empty();) {
    const std::uint32_t next = pending.back();
    pending.pop_back();
    if (next == TrimNode::visible) return true;
    if (!seen.insert(next).second) continue;
    const PossibleSides possible = sides(surfaces[trims[next].surface]);
    if (possible.below) pending.push_back(trims[next].below);
    if (possible.above) pending.push_back(trims[next].above);
  }
  return false;
}

bool Boundary::may_be_visible(std::uint32_t trim, const FacePart& part) const {
  return may_be_visible(trim, [&](const ExactSurface& surface) {
    const Interval range = heights(part, surface);
    return PossibleSides{range.lower < 0, range.upper >= 0};
  });
}

// The search goes breadth first, which finds a wide region, and then depth first, which finds a
// thin one. Depth first alone may spend all on a place where a surface of the trim is tangent to
// the face.
std::optional<Vec3d> Boundary::visible_point(const BoundaryFace& face, double least,
                                             int tries) const {
  constexpr int breadth_first = 48;
  const auto shows = [&](const FacePart& part) { return margin(face, part.inner_point()) > least; };
  if (shows(face.part)) return face.part.inner_point();
  const std::uint32_t trim = trim_of(face);
  if (trim == TrimNode::visible) return {};
  std::deque<FacePart> pending{face.part};
  for (int i = 0; i < tries && !pending.empty(); ++i) {
    const FacePart part = std::move(i < breadth_first ? pending.front() : pending.back());
    i < breadth_first ? pending.pop_front() : pending.pop_back();
    if (part.bounds().diagonal() < least || !may_be_visible(trim, part)) continue;
    for (FacePart& half : part.halves()) {
      if (half.is_flat() && half.polygon().size() < 3) continue;
      if (shows(half)) return half.inner_point();
      pending.push_back(std::move(half));
    }
  }
  return {};
}

double Boundary::distance(const Vec3d& point, double limit) const {
  return bvh.minimise(
      limit, [&](const Bounds& box) { return box.distance(point); },
      [&](std::uint32_t index) {
        const BoundaryFace& face = faces[index];
        const double to_face =
            face.part.is_flat()
                ? std::min(aktis::distance(face.triangle(0), point),
                           aktis::distance(face.triangle(face.triangle_count() - 1), point))
                : (1 - 0x1p-20) * std::abs(surfaces[patches[face.patch].surface].height(point));
        return std::max(to_face, face.bounds.distance(point));
      });
}

std::vector<std::uint32_t> Boundary::faces_at(const Vec3d& point, double tolerance) const {
  std::vector<std::uint32_t> found;
  bvh.for_overlapping(Bounds{point, point}.padded(tolerance), [&](std::uint32_t index) {
    const auto [distance, normal] = offset_from(surface_of(faces[index]), point);
    if (std::abs(distance) <= tolerance &&
        margin(faces[index], fma(-distance, normal, point)) >= -tolerance) {
      found.push_back(index);
    }
  });
  return found;
}

Vec3d Boundary::project(const Vec3d& point, double reach) const {
  std::optional<Vec3d> nearest;
  for (const std::uint32_t index : faces_at(point, 2 * reach)) {
    const Vec3d on = projected_on(surface_of(faces[index]), point);
    if (margin(faces[index], on) >= 0 && (!nearest || norm(on - point) < norm(*nearest - point)))
      nearest = on;
  }
  return nearest.value_or(point);
}

int Boundary::winding(const Vec3d& point) const {
  const double rounding = 0x1p-44 * std::max(bounds().extent(), largest_magnitude(point));
  int sum = 0;
  bool certain = false;
  for (int attempt = 0; attempt < 16 && !certain; ++attempt) {
    const Vec3d direction =
        rotation_about({1, 2.1, 3.3}, 41.3 + 137.5 * attempt) * Vec3d{0.8, -0.6, 0};
    sum = 0;
    certain = true;
    for_each_crossing(*this, point, direction, rounding, [&](const PatchHit& hit) {
      certain = certain && hit.clearance > 2 * rounding;
      sum += hit.entering ? -1 : 1;
    });
  }
  return sum;
}

double Boundary::volume() const {
  if (!patches.empty()) return volume_from_chords(*this);
  double sum = 0;
  for (const BoundaryFace& face : faces) {
    sum += dot(area_normal(face.part.polygon()), face.part.polygon()[0] - bounds().centre());
  }
  return sum / 6;
}

}  // namespace aktis
