#include "io/gdml/solids/revolved.hpp"

#include <algorithm>

#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis::solids {
namespace {

/// In radians, or as a share of a length.
constexpr double negligible = 1e-11;

double margin_of(const Region& region) {
  return std::max(flush_distance, resolution(all_corners(region)));
}

/// The axis or its opposite: the same one for both.
Vec3d unsigned_axis(Vec3d axis) {
  for (double* part : {&axis.x, &axis.y, &axis.z}) {
    if (std::abs(*part) < negligible) *part = 0;
  }
  const double leading = axis.z != 0 ? axis.z : axis.y != 0 ? axis.y : axis.x;
  return normalized(leading < 0 ? Vec3d{} - axis : axis);
}

/// Moves a turn about z, a mirror and the scales from the placement into the leaf.
void absorb(Turned& turned, Affine& placement) {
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
  for (Outline& loop : turned.region) {
    for (Point2& point : loop) point = {scale.x * point.x, scale.y * point.y};
  }
  turned.profile_error *= std::max(across, along);

  const Vec3d local_x = unrotate(placement.matrix, x);
  const double turn = to_degrees(std::atan2(local_x.y, local_x.x));
  AngleRange& angles = turned.angles;
  const bool mirrored = dot(cross(x, y), axis) < 0;
  angles.start = mirrored ? turn - angles.start - angles.sweep : turn + angles.start;
  if (angles.sweep >= 360 && turned.sides == 0) angles.start = 0;
}

bool same_angles(const Turned& a, const Turned& b) {
  const double difference = std::abs(std::remainder(a.angles.start - b.angles.start, 360.0)) +
                            std::abs(a.angles.sweep - b.angles.sweep);
  return a.sides == b.sides && difference < negligible * 180 / pi;
}

/// Halves the stretch of a curve until its chords are close enough.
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

Form on_its_axis(Turned turned, const Affine& placement) {
  Form form{{}, placement};
  absorb(turned, form.placement);
  const double margin = margin_of(turned.region);
  for (Outline& loop : turned.region) {
    require_within_limits(loop, "its profile");
    for (Point2& point : loop) point.x = point.x <= margin ? 0 : point.x;
  }
  turned.region = combine(turned.region, Operation::unite, {}, margin);
  form.content = std::move(turned);
  return form;
}

std::optional<Form> merged(const Form& first, Operation operation, const Form& second) {
  const auto *a = std::get_if<Turned>(&first.content), *b = std::get_if<Turned>(&second.content);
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
  return Form{Turned{combine(a->region, operation, raised, margin), a->angles,
                     std::max(a->profile_error, b->profile_error), a->sides,
                     std::max(a->refinement, b->refinement)},
              first.placement};
}

Mesh turned_mesh(const Form& form, int segments) {
  const auto& turned = std::get<Turned>(form.content);
  const auto about_z = static_cast<int>(segments * turned.refinement);
  Mesh mesh = sweep_region(turned.region, {about_z, turned.angles, false, turned.sides});
  mesh.facet_error += turned.profile_error;
  return placed(std::move(mesh), form.placement);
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
