// The float estimate of where a ray hits a primitive. It tells of most rays that they miss, or
// roughly where they hit, and leaves the rest in doubt for the exact test. The estimate holds for
// every solid between one that is `pad` larger and one that is `pad` smaller.
//
// All kinds share this code, since a GPU runs it in its innermost loop.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/intrinsics.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// A box about the origin, intersected with a sphere, a cylinder along z, a convex sector of one,
/// or wires in z = 0.
struct alignas(16) FloatPrimitive {
  enum class Form : std::uint32_t { box, sphere, cylinder, sector, wires, unknown };

  /// A ray comes relative to the centre of the solid's box. That of a sector is not its origin,
  /// and x and y hold it instead.
  Vec3f half;
  float pad = 0;
  float radius = 0, bore = 0;
  float pitch = 0, offset = 0;
  /// Of the wires' direction. A sector has them for its first angle, and `pitch` and `offset` for
  /// its last.
  float cos = 1, sin = 0;
  float per_pitch = 0;
  Form form = Form::unknown;

  static FloatPrimitive of(Form form, const Vec3d& half, float pad, double radius = 0,
                           double bore = 0) {
    FloatPrimitive result{cast<float>(half), pad, static_cast<float>(radius),
                          static_cast<float>(bore)};
    result.form = form;
    return result;
  }
};

struct HitEstimate {
  enum class Kind : std::uint32_t { miss, hit, doubt };

  Kind kind = Kind::doubt;
  float earliest = 0, latest = 0;
};

/// The range of distances in which a ray enters a convex solid, and the range in which it leaves.
struct Chord {
  float first_entry, last_entry, first_exit, last_exit;

  AKTIS_FUNCTION void cut(const Chord& other) {
    *this = {max(first_entry, other.first_entry), max(last_entry, other.last_entry),
             min(first_exit, other.first_exit), min(last_exit, other.last_exit)};
  }

  /// Nothing before the distance `from` counts.
  AKTIS_FUNCTION HitEstimate entry(float from) const {
    if (first_entry > last_exit || last_entry < from || last_exit < from) {
      return {HitEstimate::Kind::miss};
    }
    return {last_entry < first_exit ? HitEstimate::Kind::hit : HitEstimate::Kind::doubt,
            first_entry, last_entry};
  }
};

AKTIS_FUNCTION Chord box_chord(const FloatPrimitive& solid, const Vec3f& origin,
                               const Vec3f& inverse_direction) {
  const auto slab = [&](int axis) {
    const float middle = -origin[axis] * inverse_direction[axis];
    const float outer = (solid.half[axis] + solid.pad) * std::abs(inverse_direction[axis]);
    const float inner = (solid.half[axis] - solid.pad) * std::abs(inverse_direction[axis]);
    return Chord{middle - outer, middle - inner, middle + inner, middle + outer};
  };
  Chord chord = slab(0);
  chord.cut(slab(1));
  chord.cut(slab(2));
  return chord;
}

/// The chord of the ray o + t d through a sphere about the origin, or through a cylinder if one
/// axis is left out of `o` and `d`.
AKTIS_FUNCTION Chord round_chord(const Vec3f& o, const Vec3f& d, float radius, float pad) {
  const float inverse = approximate_reciprocal(max(dot(d, d), 1e-20F));
  const float middle = -dot(o, d) * inverse;
  const Vec3f closest = fma(middle, d, o);
  const auto half_chord = [&](float r) {
    return approximate_sqrt(max(std::fma(r, r, -dot(closest, closest)), 0.F) * inverse);
  };
  const float outer = half_chord(radius + pad), inner = half_chord(max(radius - pad, 0.F));
  if (outer == 0) return {3e38F, 3e38F, -3e38F, -3e38F};
  // A line that misses the smaller solid may enter and leave anywhere within the larger.
  const float sure = inner > 0 ? inner : -outer;
  return {middle - outer, middle - sure, middle + sure, middle + outer};
}

/// The chord through the half-space that lies at an angle of 0 to 180 degrees from (cos, sin).
AKTIS_FUNCTION Chord half_space_chord(const Vec3f& o, const Vec3f& d, float cos, float sin,
                                      float pad) {
  const float height = std::fma(o.y, cos, -o.x * sin), slope = std::fma(d.y, cos, -d.x * sin);
  const float inverse = approximate_reciprocal(std::abs(slope) > 1e-18F ? slope : 1e-18F);
  const float first = -height * inverse - pad * std::abs(inverse),
              last = -height * inverse + pad * std::abs(inverse);
  return inverse > 0 ? Chord{first, last, 3e38F, 3e38F} : Chord{-3e38F, -3e38F, first, last};
}

/// Tries the first few wires that the line passes within `slab`.
AKTIS_FUNCTION HitEstimate estimate_wires(const FloatPrimitive& wires, const Vec3f& origin,
                                          const Vec3f& direction, const Chord& slab, float from) {
  const float slope = std::fma(direction.y, wires.cos, -direction.x * wires.sin);
  const float sign = slope < 0 ? -1.F : 1.F;
  const float v = sign * (std::fma(origin.y, wires.cos, -origin.x * wires.sin) - wires.offset);
  const float reach = wires.radius + 2 * wires.pad;
  const float begin = std::fma(max(slab.first_entry, from), sign * slope, v) - reach;
  const float end = std::fma(slab.last_exit, sign * slope, v) + reach;
  const float first = std::ceil(begin * wires.per_pitch);
  AKTIS_NO_UNROLL
  for (int i = 0; i < 8; ++i) {
    const float wire = first + static_cast<float>(i);
    if (wire * wires.pitch > end) return {HitEstimate::Kind::miss};
    Chord chord = round_chord({std::fma(-wire, wires.pitch, v), origin.z, 0},
                              {sign * slope, direction.z, 0}, wires.radius, wires.pad);
    chord.cut(slab);
    const HitEstimate estimate = chord.entry(from);
    if (estimate.kind != HitEstimate::Kind::miss) return estimate;
  }
  return {};
}

/// False only if a line that begins at `from` meets a hollow tube first where it meets its hull.
AKTIS_FUNCTION bool meets_bore_first(const Chord& hull, const Chord& bore, float from,
                                     bool within) {
  const float begin = max(hull.first_entry, from);
  if (hull.last_exit < begin || bore.last_exit < begin) return false;
  if (within) {
    // A line that has surely been in the bore does not come back to it. That is sure only within
    // the hull, since the pad covers the rounding of the line's direction no further.
    const bool has_left = max(bore.last_entry, hull.first_entry) < min(bore.first_exit, from);
    return bore.first_entry <= hull.last_exit && !has_left;
  }
  return hull.last_entry < from || bore.first_entry <= hull.last_entry;
}

/// Where such a line leaves the tube for its bore or, if not `within`, enters it from there.
AKTIS_FUNCTION HitEstimate estimate_bore(const Chord& hull, const Chord& bore, float from,
                                         bool within) {
  if (bore.last_entry >= bore.first_exit) return {};
  const float first = within ? bore.first_entry : bore.first_exit;
  const float last = within ? bore.last_entry : bore.last_exit;
  const bool starts_in_bore = hull.last_entry < from || bore.last_entry < hull.first_entry;
  if (!within && !starts_in_bore) return {};
  if (!within && first > hull.last_exit) return {HitEstimate::Kind::miss};
  if (first <= max(hull.last_entry, from) || last >= hull.first_exit) return {};
  return {HitEstimate::Kind::hit, first, last};
}

/// Where a line that begins at the distance `from` enters a primitive or, from `within`, leaves it.
AKTIS_FUNCTION HitEstimate estimate_hit(FloatPrimitive solid, Vec3f origin, const Vec3f& direction,
                                        const Vec3f& inverse_direction, float from, bool within) {
  using Form = FloatPrimitive::Form;
  if (solid.form == Form::unknown || (within && solid.form == Form::wires)) return {};
  if (solid.form == Form::sector) {
    origin = origin + Vec3f{solid.half.x, solid.half.y, 0};
    solid.half = {solid.radius, solid.radius, solid.half.z};
  }
  Chord chord = box_chord(solid, origin, inverse_direction);
  if (solid.form == Form::wires) {
    if (chord.last_exit < max(chord.first_entry, from)) return {HitEstimate::Kind::miss};
    return estimate_wires(solid, origin, direction, chord, from);
  }
  if (solid.form != Form::box) {
    const float axial = solid.form == Form::sphere ? 1.F : 0.F;
    const Vec3f o{origin.x, origin.y, axial * origin.z};
    const Vec3f d{direction.x, direction.y, axial * direction.z};
    chord.cut(round_chord(o, d, solid.radius, solid.pad));
    if (solid.form == Form::sector) {
      chord.cut(half_space_chord(o, d, solid.cos, solid.sin, solid.pad));
      chord.cut(half_space_chord(o, d, -solid.pitch, -solid.offset, solid.pad));
    }
    if (solid.bore > 0) {
      const Chord bore = round_chord(o, d, solid.bore, solid.pad);
      if (meets_bore_first(chord, bore, from, within))
        return estimate_bore(chord, bore, from, within);
    }
  }
  if (!within) return chord.entry(from);
  if (max(chord.first_entry, from) > chord.last_exit) return {};
  // A line that misses the smaller solid may be running along a face, and leave anywhere.
  const float begin = from - solid.pad;
  return {HitEstimate::Kind::hit,
          chord.last_entry < chord.first_exit ? max(chord.first_exit, begin) : begin,
          chord.last_exit};
}

}  // namespace aktis
