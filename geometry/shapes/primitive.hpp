// Where a line crosses a box, sphere, tube or plane of wires, in double and in the shape's frame.
#pragma once

#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// A box's faces are numbered 2 * axis, plus 1 on the positive side. So are the ends of tubes and
/// of wires, and a tube's two cuts count as the axis between.
struct FaceNumber {
  static constexpr int wall = 0, bore = 1, cuts = 2, ends = 4, count = 6;
  static constexpr int wire = 4;
};

/// Keeps the first crossing beyond `after` among those offered.
struct FirstCrossing {
  static constexpr double far = 1e300;

  Vec3d origin, direction;
  double after;
  double noise;
  double t = far;
  Vec3f normal{};       ///< outwards
  float clearance = 0;  ///< from the line to the face's nearest edge or outline
  float slope = 0;      ///< of the line against the normal, with its sign right however small
  int face = 0;

  AKTIS_FUNCTION Vec3d at(double distance) const { return fma(distance, direction, origin); }
  AKTIS_FUNCTION bool wants(double distance) const { return distance > after && distance < t; }

  /// `margin` is how far the point lies within its face. Faces reach beyond their edges by the
  /// noise, so that no line slips between two.
  AKTIS_FUNCTION void offer(int number, double distance, const Vec3d& outwards, double margin,
                            double to_outline = far) {
    const double along = dot(outwards, direction);
    const double seen = margin * std::abs(along);
    if (seen < -noise || margin < -0x1p16 * noise) return;
    t = distance;
    slope = static_cast<float>(along);
    face = number;
    normal = cast<float>(outwards);
    clearance = static_cast<float>(min(seen, to_outline));
  }

  /// The plane on which dot(outwards, point) is `height`; `margin(point)` bounds the face.
  template <class Margin>
  AKTIS_FUNCTION void plane(int number, const Vec3d& outwards, double height,
                            const Margin& margin) {
    const double along = dot(outwards, direction);
    if (std::abs(along) < 1e-14) return;
    const double distance = (height - dot(outwards, origin)) / along;
    if (wants(distance)) offer(number, distance, outwards, margin(at(distance)));
  }

  /// The points at `radius` from the origin of the space in which the line is o + t d: a sphere, or
  /// a cylinder if the axial parts are left out. Haines et al., "Precision
  /// improvements for ray/sphere intersection", Ray Tracing Gems, 2019.
  template <class Margin>
  AKTIS_FUNCTION void round(int number, const Vec3d& o, const Vec3d& d, double radius,
                            const Margin& margin) {
    if (dot(d, d) < 1e-28) return;
    const double inverse = 1 / dot(d, d);
    const double middle = -dot(o, d) * inverse;
    const Vec3d closest = fma(middle, d, o);
    const double depth = std::fma(radius, radius, -dot(closest, closest));
    if (depth <= 0) return;
    const double half_chord = std::sqrt(depth * inverse);
    const double curvature = 1 / radius;
    const double scale = number == FaceNumber::bore ? -curvature : curvature;
    AKTIS_NO_UNROLL
    for (int side = -1; side <= 1; side += 2) {
      const double distance = middle + side * half_chord;
      if (!wants(distance)) continue;
      offer(number, distance, scale * fma(side * half_chord, d, closest), margin(at(distance)),
            0.5 * depth * curvature);
    }
  }
};

AKTIS_FUNCTION Vec3d box_margins(const Vec3d& half, const Vec3d& p) {
  return {half.x - std::abs(p.x), half.y - std::abs(p.y), half.z - std::abs(p.z)};
}

/// The two faces of the primitive's box across `axis`; `margin(point)` bounds them.
template <class Margin>
AKTIS_FUNCTION void cross_ends(const Primitive& shape, int axis, FirstCrossing& line,
                               const Margin& margin) {
  const double slope = line.direction[axis];
  if (std::abs(slope) < 1e-14) return;
  const double inverse = 1 / slope;
  AKTIS_NO_UNROLL
  for (int side = -1; side <= 1; side += 2) {
    const double distance = (side * shape.half[axis] - line.origin[axis]) * inverse;
    if (!line.wants(distance)) continue;
    const double s = side;
    line.offer(2 * axis + (side + 1) / 2, distance,
               {axis == 0 ? s : 0, axis == 1 ? s : 0, axis == 2 ? s : 0},
               margin(line.at(distance)));
  }
}

AKTIS_FUNCTION void cross_box(const Primitive& box, FirstCrossing& line) {
  AKTIS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    cross_ends(box, axis, line, [&](const Vec3d& p) {
      const Vec3d margins = box_margins(box.half, p);
      return min(margins[(axis + 1) % 3], margins[(axis + 2) % 3]);
    });
  }
}

/// How far a point lies within a tube's range of angles.
AKTIS_FUNCTION double sector_margin(const Primitive& tube, const Vec3d& p) {
  if (tube.sweep >= 360) return FirstCrossing::far;
  const double past_start = std::fma(p.y, tube.start.cos, -p.x * tube.start.sin);
  const double before_end = std::fma(p.x, tube.end.sin, -p.y * tube.end.cos);
  return tube.sweep <= 180 ? min(past_start, before_end) : max(past_start, before_end);
}

AKTIS_FUNCTION double ring_margin(const Primitive& tube, const Vec3d& p) {
  const double r = std::sqrt(std::fma(p.x, p.x, p.y * p.y));
  return tube.inner_radius > 0 ? min(tube.radius - r, r - tube.inner_radius) : tube.radius - r;
}

AKTIS_FUNCTION void cross_tube(const Primitive& tube, FirstCrossing& line) {
  const Vec3d o{line.origin.x, line.origin.y, 0};
  const Vec3d d{line.direction.x, line.direction.y, 0};
  AKTIS_NO_UNROLL
  for (int wall = 0; wall < (tube.inner_radius > 0 ? 2 : 1); ++wall) {
    line.round(
        wall, o, d, wall == FaceNumber::wall ? tube.radius : tube.inner_radius,
        [&](const Vec3d& p) { return min(tube.half.z - std::abs(p.z), sector_margin(tube, p)); });
  }
  cross_ends(tube, 2, line,
             [&](const Vec3d& p) { return min(ring_margin(tube, p), sector_margin(tube, p)); });
  AKTIS_NO_UNROLL
  for (int side = -1; side <= 1 && tube.sweep < 360; side += 2) {
    const SinCos angle = side < 0 ? tube.start : tube.end;
    line.plane(FaceNumber::cuts + (side + 1) / 2, {-side * angle.sin, side * angle.cos, 0}, 0,
               [&](const Vec3d& p) {
                 const double r = std::fma(p.x, angle.cos, p.y * angle.sin);
                 return min(tube.half.z - std::abs(p.z),
                            min(tube.radius - r, r - tube.inner_radius));
               });
  }
}

/// A vector's part across the wires.
AKTIS_FUNCTION double across_wires(const Primitive& wires, const Vec3d& a) {
  return std::fma(a.y, wires.start.cos, -a.x * wires.start.sin);
}

/// How far a point lies within the nearest wire, were it endless.
AKTIS_FUNCTION double wire_margin(const Primitive& wires, const Vec3d& p) {
  const double v = across_wires(wires, p) - wires.offset;
  const double off_axis = std::fma(-std::rint(v / wires.pitch), wires.pitch, v);
  return wires.radius - std::sqrt(std::fma(off_axis, off_axis, p.z * p.z));
}

/// Tries only the wires that the line passes while it is within their slab, in order.
AKTIS_FUNCTION void cross_wires(const Primitive& wires, FirstCrossing& line) {
  double from = line.after, to = FirstCrossing::far;
  bool near_rim = false;
  AKTIS_UNROLL
  for (int axis = 2; axis >= 0; --axis) {
    const double d = line.direction[axis];
    const double inverse = 1 / (std::abs(d) > 1e-30 ? d : 1e-30);
    const double middle = -line.origin[axis] * inverse;
    const double half = (wires.half[axis] + 4 * line.noise) * std::abs(inverse);
    near_rim = near_rim || (axis < 2 && (middle - half >= from || middle + half <= to));
    from = max(from, middle - half);
    to = min(to, middle + half);
  }
  if (from > to) return;
  const auto rim_margin = [&](const Vec3d& p, int axis) {
    return wires.half[axis] - std::abs(p[axis]);
  };
  const auto within_rim = [&](const Vec3d& p) { return min(rim_margin(p, 0), rim_margin(p, 1)); };

  const Vec3d left{-wires.start.sin, wires.start.cos, 0};
  const double v = across_wires(wires, line.origin) - wires.offset;
  const double slope = across_wires(wires, line.direction);
  const double first = std::rint(std::fma(from, slope, v) / wires.pitch);
  const double last = std::rint(std::fma(to, slope, v) / wires.pitch);
  const auto count = static_cast<std::int64_t>(std::abs(last - first));
  AKTIS_NO_UNROLL
  for (std::int64_t i = 0; i <= count && line.t == FirstCrossing::far; ++i) {
    const double wire = first + static_cast<double>(last < first ? -i : i);
    line.round(FaceNumber::wire, fma(std::fma(-wire, wires.pitch, v), left, {0, 0, line.origin.z}),
               fma(slope, left, {0, 0, line.direction.z}), wires.radius, within_rim);
  }
  AKTIS_NO_UNROLL
  for (int axis = 0; axis < 2 && near_rim; ++axis) {
    cross_ends(wires, axis, line,
               [&](const Vec3d& p) { return min(rim_margin(p, 1 - axis), wire_margin(wires, p)); });
  }
}

AKTIS_FUNCTION void cross_primitive(const Primitive& shape, FirstCrossing& line) {
  switch (shape.kind) {
    case Primitive::Kind::box:
      return cross_box(shape, line);
    case Primitive::Kind::sphere:
      return line.round(FaceNumber::wall, line.origin, line.direction, shape.radius,
                        [](const Vec3d&) { return FirstCrossing::far; });
    case Primitive::Kind::tube:
      return cross_tube(shape, line);
    case Primitive::Kind::wires:
      return cross_wires(shape, line);
  }
}

/// Positive inside; in magnitude at most the distance to the surface, and equal to it near a face.
AKTIS_FUNCTION double depth_in(const Primitive& shape, const Vec3d& p) {
  const Vec3d box = box_margins(shape.half, p);
  switch (shape.kind) {
    case Primitive::Kind::sphere:
      return shape.radius - norm(p);
    case Primitive::Kind::tube:
      return min(box.z, min(ring_margin(shape, p), sector_margin(shape, p)));
    case Primitive::Kind::wires:
      return min(min(box.x, box.y), wire_margin(shape, p));
    default:
      return min(min(box.x, box.y), box.z);
  }
}

}  // namespace aktis
