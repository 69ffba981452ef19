// Which hits of a ray lie together, and so make one interface.
#pragma once

#include "core/base/assert.hpp"
#include "geometry/navigation/traversal/face_hit.hpp"

namespace aktis {

AKTIS_FUNCTION FaceTolerance tolerance_of(const GeometryView& geometry, std::uint32_t solid,
                                          std::uint32_t number) {
  const SolidTolerances faces = geometry.solid_tolerances[solid];
  return geometry.face_tolerances[faces.first + faces.stride * number];
}

/// The hits of a ray at one place, in the order in which they were found.
struct CoincidentHits {
  static constexpr int capacity = 24;

  struct Entry {
    double t;
    float cosine;
    std::uint32_t solid, number;
    bool entering, two_sided;
    bool cancelled;  ///< it has no effect: a wall within a solid, or an entry and its exit
    bool passed;     ///< the ray had entered and left this solid before the first hit
  };

  Entry entries[capacity];  // NOLINT(*-member-init): only `count` are read
  int count = 0;
  double first = FirstHit::far, last = -FirstHit::far;
  float bump = 0;       ///< the largest of their bump distances along the ray
  float tolerance = 0;  ///< the largest of their solids' tolerances
  float cosine = 1;     ///< the least of their cosines of incidence
  /// Ignore hits beyond the edges of a face, unless they can be probed. Faces extend past their
  /// edges by the rounding, which is a long way for a ray that runs along one.
  bool strict = false;
  /// The latest hit that a probe rejected, since the last was added. The search goes on after it.
  FaceHit skipped{-FirstHit::far, {}};

  /// How far along the ray another hit may lie and still belong to these. The tolerance is measured
  /// along the normal, and holds down to a cosine of 2^-12.
  AKTIS_FUNCTION double reach() const { return max(2 * bump, 0x1p12F * tolerance); }

  /// Whether a hit lies before the first that was found, by more than their rounding.
  AKTIS_FUNCTION bool is_behind(const FaceHit& face) const {
    return count > 0 && face.t + 2 * bump < entries[0].t;
  }

  /// A thin layer that the ray has already passed is no part of the interface. If it were, the
  /// search would go on backwards through a whole row of close solids.
  AKTIS_FUNCTION void leave_out_passed() {
    first = entries[0].t;
    cosine = entries[0].cosine;
    AKTIS_NO_UNROLL
    for (int i = 1; i < count; ++i) {
      if (entries[i].passed) continue;
      first = min(first, entries[i].t);
      cosine = min(cosine, entries[i].cosine);
    }
  }

  AKTIS_FUNCTION int latest_of(std::uint32_t solid) const {
    int i = count - 1;
    while (i >= 0 && entries[i].solid != solid) --i;
    return i;
  }

  /// Whether a hit can come after an earlier one on the same solid. A closed solid is entered and
  /// left in turn. A sheet may be folded, so that several of its layers lie together in any order.
  /// Where no move took the ray out of a layer thinner than the rounding, its faces may be swapped.
  AKTIS_FUNCTION bool follows(const FaceHit& face, const Entry& entry) const {
    if (face.two_sided) return face.t != entry.t ? face.t > entry.t : face.number > entry.number;
    const double swap = strict ? bump / 16 : 0;
    return entry.cancelled ? face.t > entry.t + swap
                           : face.t >= entry.t - swap && face.entering != entry.entering;
  }

  /// The latest hit on the same solid in the opposite sense that is not cancelled yet; else -1.
  AKTIS_FUNCTION int cancelled_by(const FaceHit& face) const {
    int i = count - 1;
    while (i >= 0 && (entries[i].solid != face.solid || entries[i].cancelled ||
                      entries[i].entering == face.entering)) {
      --i;
    }
    return i;
  }

  /// The contact tolerance between a face and the one that the ray crossed before it. A sheet
  /// between two closed solids has no say in whether those touch.
  AKTIS_FUNCTION float tolerance_to(const GeometryView& geometry, const FaceHit& face) const {
    int i = count - 1;
    while (i > 0 && (entries[i].passed || (entries[i].two_sided && !face.two_sided))) --i;
    const FaceTolerance before = tolerance_of(geometry, entries[i].solid, entries[i].number);
    const FaceTolerance own = tolerance_of(geometry, face.solid, face.number);
    // A ray may pass through the sliver between a facet and a curve, from the curve to the curve.
    const bool sliver = before.is_facet || own.is_facet || entries[i].solid == face.solid;
    return before.rounding + own.rounding +
           (sliver ? min(before.facet_allowance, own.facet_allowance) : 0);
  }

  /// Whether a hit belongs to these. One ahead of them does if the two faces between which the gap
  /// lies are within their contact tolerance. One behind them closes no gap, so the tolerances of
  /// the whole solids apply, and their slope counts as well as its own: where two solids sink into
  /// each other, the ray may have entered the second unseen. A solid's own faces come in order, and
  /// its thickness is never taken for contact, except in a fold.
  AKTIS_FUNCTION bool admit(const GeometryView& geometry, const FaceHit& face) const {
    if (face.two_sided && face.t < 0) return false;
    const Sides& sides = geometry.sides[face.solid];
    const double gap = max(first - face.t, face.t - last);
    // In an explicit hierarchy, `relocate` finds such solids by an inside test.
    const bool unseen = face.t < first && (sides.bits & (Sides::overlaps | Sides::protrudes)) == 0;
    const double depth = gap * (unseen ? min(cosine, face.cosine) : face.cosine);
    bool touches = depth <= min(tolerance, sides.tolerance);
    const int earlier = latest_of(face.solid);
    if (earlier >= 0) {
      if (!follows(face, entries[earlier])) return false;
      touches = touches && face.contact &&
                (face.entering || face.two_sided || (sides.bits & Sides::folds) != 0);
    }
    return gap <= 2 * bump ||
           (touches && (face.t < first || depth <= tolerance_to(geometry, face)));
  }

  /// An `inner` wall has its solid on both sides.
  AKTIS_FUNCTION void add(const FaceHit& face, bool inner, float its_bump, float its_tolerance) {
    AKTIS_EXPECT(count < capacity);
    skipped.t = -FirstHit::far;
    const int earlier = cancelled_by(face);
    const bool cancels = !inner && earlier >= 0;
    const bool passed = cancels && is_behind(face);
    if (cancels) entries[earlier].cancelled = true;
    if (passed) entries[earlier].passed = true;
    entries[count++] = {face.t,        face.cosine,    face.solid,       face.number,
                        face.entering, face.two_sided, cancels || inner, passed};
    cosine = min(cosine, face.cosine);
    first = min(first, face.t);
    if (passed) leave_out_passed();
    last = max(last, face.t);
    bump = max(bump, its_bump);
    tolerance = max(tolerance, its_tolerance);
  }
};

}  // namespace aktis
