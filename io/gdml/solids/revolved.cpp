#include "io/gdml/solids/revolved.hpp"

#include <algorithm>

#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis::solids {
namespace {

/// A difference that is only rounding: in radians, or as a fraction of a length.
constexpr double negligible = 1e-11;

double margin_of(const Region& region) {
  return std::max(flush_distance, resolution(all_corners(region)));
}

/// The axis or its opposite, chosen so that both give the same result.
Vec3d unsigned_axis(Vec3d axis) {
  for (double* part : {&axis.x, &axis.y, &axis.z}) {
    if (std::abs(*part) < negligible) *part = 0;
  }
  const double leading = axis.z != 0 ? axis.z : axis.y != 0 ? axis.y : axis.x;
  return normalized(leading < 0 ? Vec3d{} - axis : axis);
}

/// Moves a turn about z, a mirror and the scales from the placement into the leaf.
void absorb(Revolved& revolved, Affine& placement) {
  const Rotation<double> columns = inverse(placement.matrix);
  const double across = norm(columns.x), along = norm(columns.z);
  const Vec3d x = normalized(columns.x), y = normalized(columns.y), z = normalized(columns.z);
  const double skew = std::max({std::abs(dot(x, y)), std::abs(dot(y, z)), std::abs(dot(z, x)),
                                std::abs(norm(columns.y) / across - 1)});
  if (skew > negligible) return;

  const auto unless_one = [](double scale) { return std::abs(scale - 1) < 1e-14 ? 1 : scale; };
  const Vec3d axis = unsigned_axis(z);
  placement.matrix = frame_along(axis);
  const Point2 scale{unless_one(across), std::copysign(unless_one(along), dot(axis, z))};
  for (Outline& loop : revolved.region) {
    for (Point2& point : loop) point = {scale.x * point.x, scale.y * point.y};
  }
  revolved.profile_error *= std::max(across, along);

  const Vec3d local_x = unrotate(placement.matrix, x);
  const double turn = to_degrees(std::atan2(local_x.y, local_x.x));
  AngleRange& angles = revolved.angles;
  const bool mirrored = dot(cross(x, y), axis) < 0;
  angles.start = mirrored ? turn - angles.start - angles.sweep : turn + angles.start;
  if (angles.sweep >= 360 && revolved.sides == 0) angles.start = 0;
}

bool same_angles(const Revolved& a, const Revolved& b) {
  const double difference = std::abs(std::remainder(a.angles.start - b.angles.start, 360.0)) +
                            std::abs(a.angles.sweep - b.angles.sweep);
  return a.sides == b.sides && difference < negligible * 180 / pi;
}

/// Halves an interval of a curve until its chords are close enough.
double append_chords(Outline& points, const std::function<Point2(double)>& curve, double from,
                     double to, double bend, double least_error) {
  const double middle = (from + to) / 2;
  const Point2 a = curve(from), b = curve(to);
  const double error = distance_to_segment(curve(middle), a, b);
  if (!(error > std::max(least_error, norm(b - a) * bend / 8))) {
    points.push_back(b);
    return error;
  }
  const double first = append_chords(points, curve, from, middle, bend, least_error);
  return std::max(first, append_chords(points, curve, middle, to, bend, least_error));
}

}  // namespace

Rotation<double> frame_along(const Vec3d& axis) {
  const Vec3d helper = std::abs(axis.x) < 0.8 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
  const Vec3d y = normalized(cross(axis, helper));
  return inverse(Rotation<double>{cross(y, axis), y, axis});
}

CsgNode canonical(Revolved revolved, const Affine& placement) {
  CsgNode csg{{}, placement};
  absorb(revolved, csg.placement);
  const double margin = margin_of(revolved.region);
  for (Outline& loop : revolved.region) {
    require_within_limits(loop, "its profile");
    for (Point2& point : loop) point.x = point.x <= margin ? 0 : point.x;
  }
  revolved.region = combine(revolved.region, Operation::unite, {}, margin);
  csg.content = std::move(revolved);
  return csg;
}

std::optional<CsgNode> merged(const CsgNode& first, Operation operation, const CsgNode& second) {
  const auto *a = std::get_if<Revolved>(&first.content),
             *b = std::get_if<Revolved>(&second.content);
  if (a == nullptr || b == nullptr || !same_angles(*a, *b)) return {};
  const Rotation<double>&m = first.placement.matrix, &other = second.placement.matrix;
  if (norm(m.x - other.x) + norm(m.y - other.y) + norm(m.z - other.z) > negligible) return {};
  const Vec3d axis = m * Vec3d{0, 0, 1}, offset = second.placement.shift - first.placement.shift;
  const double rise = dot(offset, axis) / dot(axis, axis);
  if (norm(offset - rise * axis) > flush_distance) return {};

  Region raised = b->region;
  for (Outline& loop : raised) {
    for (Point2& point : loop) point.y += rise;
  }
  const double margin = std::max(margin_of(a->region), margin_of(raised));
  return CsgNode{Revolved{combine(a->region, operation, raised, margin), a->angles,
                          std::max(a->profile_error, b->profile_error), a->sides,
                          std::max(a->refinement, b->refinement)},
                 first.placement};
}

Mesh revolved_mesh(const CsgNode& csg, int segments) {
  const auto& revolved = std::get<Revolved>(csg.content);
  const auto about_z = static_cast<int>(segments * revolved.refinement);
  Mesh mesh = sweep_region(revolved.region, {about_z, revolved.angles, false, revolved.sides});
  mesh.facet_error += revolved.profile_error;
  return placed(std::move(mesh), csg.placement);
}

double append_curve(Outline& points, const std::function<Point2(double)>& curve, double from,
                    double to, int segments) {
  const int parts = 2 * std::max(1, segments / 12);
  const double least_error = 1e-7 * norm(curve(to) - curve(from));
  points.push_back(curve(from));
  double error = 0;
  for (int i = 0; i < parts; ++i) {
    const double start = from + (to - from) * i / parts;
    const double end = i + 1 == parts ? to : from + (to - from) * (i + 1) / parts;
    error =
        std::max(error, append_chords(points, curve, start, end, 2 * pi / segments, least_error));
  }
  return 1.25 * error;  // the largest gap need not be at a chord's middle
}

}  // namespace aktis::solids
