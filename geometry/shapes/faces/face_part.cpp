#include "geometry/shapes/faces/face_part.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// Where `inner_point` lies along the profile and the angles.
constexpr double off_centre = 0.4381966;

std::array<FacePart, 2> halves_of_polygon(const ConvexPolygon& polygon) {
  const Bounds box = bounds_of(polygon);
  const int axis = largest_axis(box.size());
  const Vec3d normal = Vec3d{}.with(axis, 1);
  return {FacePart(clipped(polygon, -normal, -box.centre()[axis])),
          FacePart(clipped(polygon, normal, box.centre()[axis]))};
}

}  // namespace

FacePart::FacePart(std::vector<ConicBezier> profile, const AngleRange& angles, const Affine& frame)
    : profile_(std::move(profile)),
      angles_(angles),
      sector_{sincos_degrees(angles.start), sincos_degrees(angles.start + angles.sweep),
              angles.sweep},
      frame_(frame) {}

Interval FacePart::along(const Vec3d& direction) const {
  Interval range{Bounds::huge, -Bounds::huge};
  for (const Vec3d& corner : polygon_) {
    const double value = dot(corner, direction);
    range = {std::min(range.lower, value), std::max(range.upper, value)};
  }
  if (is_flat()) return range;
  const auto support = [&](const Vec3d& d) {
    const auto towards = [&](const SinCos& angle) { return d.x * angle.cos + d.y * angle.sin; };
    const double radial = sector_.margin(d) >= 0
                              ? distance_from_z_axis(d)
                              : std::max(towards(sector_.start), towards(sector_.end));
    double most = -Bounds::huge;
    for (const ConicBezier& piece : profile_) most = std::max(most, piece.support({radial, d.z}));
    return most;
  };
  const Vec3d local = unrotate(frame_.matrix, direction);
  const double middle = dot(frame_.shift, direction);
  return {middle - support(-local), middle + support(local)};
}

Bounds FacePart::bounds(const Affine& placement) const {
  const Interval x = along(placement.matrix.x), y = along(placement.matrix.y);
  const Interval z = along(placement.matrix.z);
  return Bounds{{x.lower, y.lower, z.lower}, {x.upper, y.upper, z.upper}}.shifted(placement.shift);
}

std::vector<Vec3d> FacePart::edge_normals() const {
  std::vector<Vec3d> normals;
  const auto add = [&](const Vec3d& a, const Vec3d& b) {
    if (norm(cross(a, b)) > 0) normals.push_back(normalized(cross(a, b)));
  };
  if (is_flat()) {
    const Vec3d normal = area_normal(polygon_);
    for (std::size_t i = 0; i < polygon_.size(); ++i) {
      add(polygon_[(i + 1) % polygon_.size()] - polygon_[i], normal);
    }
    return normals;
  }
  const Rotation<double>& m = frame_.matrix;
  add(m * Vec3d{1, 0, 0}, m * Vec3d{0, 1, 0});
  for (const SinCos& angle : {sector_.start, sector_.end}) {
    if (sector_.sweep <= 180) add(m * Vec3d{angle.cos, angle.sin, 0}, m * Vec3d{0, 0, 1});
  }
  return normals;
}

Vec3d FacePart::inner_point() const {
  if (is_flat()) return point_in(polygon_);
  return at(profile_[profile_.size() / 2].at(off_centre),
            sincos_degrees(angles_.start + off_centre * angles_.sweep));
}

std::vector<Vec3d> FacePart::points() const {
  if (is_flat()) return polygon_;
  constexpr int angles = 7, steps = 4;
  std::vector<Vec3d> result;
  for (int i = 0; i <= angles; ++i) {
    const SinCos angle = sincos_degrees(angles_.start + angles_.sweep * i / angles);
    for (const ConicBezier& piece : profile_) {
      for (int k = 0; k <= steps; ++k) result.push_back(at(piece.at(1.0 * k / steps), angle));
    }
  }
  return result;
}

std::array<FacePart, 2> FacePart::halves_of_profile() const {
  std::vector<ConicBezier> pieces = profile_;
  if (pieces.size() == 1) {
    const auto [first, second] = pieces[0].split(0.5);
    pieces = {first, second};
  }
  const auto middle = pieces.begin() + static_cast<std::ptrdiff_t>(pieces.size() / 2);
  std::array<FacePart, 2> result{*this, *this};
  result[0].profile_.assign(pieces.begin(), middle);
  result[1].profile_.assign(middle, pieces.end());
  return result;
}

std::array<FacePart, 2> FacePart::halves() const {
  if (is_flat()) return halves_of_polygon(polygon_);
  const double half = angles_.sweep / 2;
  std::array<FacePart, 2> sectors{FacePart(profile_, {angles_.start, half}, frame_),
                                  FacePart(profile_, {angles_.start + half, half}, frame_)};
  std::array<FacePart, 2> bands = halves_of_profile();
  const auto size = [](const std::array<FacePart, 2>& parts) {
    return parts[0].bounds().diagonal() + parts[1].bounds().diagonal();
  };
  return size(sectors) < size(bands) ? sectors : bands;
}

FacePart FacePart::without_rim(double rim) const {
  if (is_flat()) return *this;
  std::vector<ConicBezier> profile = profile_;
  ConicBezier &first = profile.front(), &last = profile.back();
  const auto share = [&](const ConicBezier& piece, Point2 end) {
    return std::min(rim / (2 * piece.weight * norm(piece.control - end)), 0.25);
  };
  if (norm(first.start - last.end) > 0) {
    first = first.split(share(first, first.start))[1];
    last = last.split(1 - share(last, last.end))[0];
  }
  double radius = 0;
  for (const ConicBezier& piece : profile) radius = std::max(radius, piece.support({1, 0}));
  const double angle =
      angles_.sweep < 360 ? std::min(rim / radius * 180 / pi, angles_.sweep / 4) : 0;
  return {std::move(profile), {angles_.start + angle, angles_.sweep - 2 * angle}, frame_};
}

SurfaceOffset offset_from(const ExactSurface& surface, const Vec3d& point) {
  const Vec3d p = surface.to_own(point);
  if (surface.kind == ExactSurface::Kind::plane) return {p.z, surface.to_own.matrix.z};
  const double r = distance_from_z_axis(p);
  const double radial = r > 0 ? surface.conic.slope_r(r, p.z) / r : 0;
  const Vec3d gradient =
      unrotate(surface.to_own.matrix, {radial * p.x, radial * p.y, surface.conic.slope_z(r, p.z)});
  const double length = std::max(norm(gradient), 1e-100);
  return {surface.conic.value(r, p.z) / length, (1 / length) * gradient};
}

Vec3d projected_on(const ExactSurface& surface, Vec3d point) {
  for (int round = 0; round < 16; ++round) {
    const auto [distance, normal] = offset_from(surface, point);
    point = fma(-distance, normal, point);
    if (std::abs(distance) <= 1e-12 * norm(point)) break;
  }
  return point;
}

}  // namespace aktis
