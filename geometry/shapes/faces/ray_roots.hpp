// Where the line o + s d crosses a curved ExactSurface. The line is in the surface's own frame, and
// its origin is near the face, so that the roots are accurate there.
#pragma once

#include "geometry/shapes/faces/exact_surface.hpp"

namespace aktis {

/// A function's value and derivative.
struct Tangent {
  double value, slope;
};

/// The root of a function that is monotone between `low` and `high`, by Newton's method from
/// `guess`. A step that would leave the bracket is a bisection.
template <class Function>
AKTIS_FUNCTION double bracketed_root(const Function& function, double low, double high, bool rising,
                                     double guess, double tolerance) {
  double s = guess;
  AKTIS_NO_UNROLL
  for (int round = 0; round < 64; ++round) {
    const Tangent at = function(s);
    if (at.value == 0) break;
    ((at.value < 0) == rising ? low : high) = s;
    const double newton = s - at.value / at.slope;
    const double next = newton >= low && newton <= high ? newton : 0.5 * (low + high);
    const double step = std::abs(next - s);
    s = next;
    if (step <= tolerance) break;
  }
  return s;
}

/// The roots of a s^2 + b s + c, in order, given its discriminant. A missing root is huge.
struct QuadraticRoots {
  double first, second;

  AKTIS_FUNCTION static QuadraticRoots of(double a, double b, double c, double discriminant) {
    const double q = -0.5 * (b + std::copysign(std::sqrt(discriminant), b));
    const double one = q / (a != 0 ? a : 1e-200), other = q != 0 ? c / q : one;
    return {min(one, other), max(one, other)};
  }
};

/// A crossing of the surface.
struct RayRoot {
  double s = 0;
  bool rising = false;  ///< the line passes from below to above
};

/// The crossings of a cone or a quadric, in order. Roots that lie close together are found from the
/// point midway between them, where the discriminant does not cancel.
class QuadricRoots {
 public:
  /// Only roots within `reach` of the line's origin are accurate.
  AKTIS_FUNCTION QuadricRoots(const ExactSurface& surface, const Vec3d& o, const Vec3d& d,
                              double reach) {
    const AxialQuadratic equation = surface.quadric();
    const double a = equation.quadratic(d), b = equation.linear(o, d);
    const bool is_cone = surface.kind == ExactSurface::Kind::cone;
    // A cone's equation has the sign of the conic's value only if the solid lies towards the axis.
    opens_up_ = (a >= 0) != (is_cone && surface.conic.r < 0);
    if (std::abs(b) < 4 * reach * std::abs(a)) {
      const double inverse = 1 / a, middle = -0.5 * b * inverse;
      const double squared = -surface.quadric_value(fma(middle, d, o)) * inverse;
      const double half_chord = std::sqrt(max(squared, 0.0));
      roots_ = {middle - half_chord, middle + half_chord};
      // A line that is steeper than a cone crosses it, even at the apex.
      slots_ = squared > 0 || (is_cone && a < 0) ? 2 : 0;
      return;
    }
    const double c = surface.quadric_value(o), discriminant = std::fma(b, b, -4 * a * c);
    if (discriminant <= 0) return;
    // The root beyond the parabola's vertex is out of reach.
    const double near = -2 * c / (b + std::copysign(std::sqrt(discriminant), b));
    roots_ = (b < 0) == (a >= 0) ? QuadraticRoots{near, 1e200} : QuadraticRoots{-1e200, near};
    slots_ = 2;
  }

  AKTIS_FUNCTION int slots() const { return slots_; }

  /// As QuarticRoots::find.
  template <class Wanted>
  AKTIS_FUNCTION bool find(int slot, double /*from*/, double /*to*/, double /*rounding*/,
                           const Wanted& wanted, RayRoot& root) const {
    root = {slot == 0 ? roots_.first : roots_.second, (slot == 0) != opens_up_};
    return wanted(root.rising);
  }

 private:
  QuadraticRoots roots_{};
  int slots_ = 0;
  bool opens_up_ = false;
};

/// The crossings of a quartic surface within `reach` of the line's origin, in order. Each has a
/// slot, and `find` does the work that a caller may skip. No root depends on which others are
/// found.
class QuarticRoots {
 public:
  AKTIS_FUNCTION QuarticRoots(const ExactSurface& surface, const Vec3d& o, const Vec3d& d,
                              double reach)
      : surface_(surface), o_(o), d_(d) {
    find_brackets(reach);
  }

  AKTIS_FUNCTION int slots() const { return slots_; }

  /// Sets the root in a slot. False if the slot has none within [from, to] that is
  /// `wanted(rising)`; it may still give one beyond those.
  template <class Wanted>
  AKTIS_FUNCTION bool find(int slot, double from, double to, double rounding, const Wanted& wanted,
                           RayRoot& root) const {
    const double low = ends_[slot], high = ends_[slot + 1];
    if (high < from || low > to) return false;
    const double at_low = along_line(low).value, at_high = along_line(high).value;
    const bool rising = at_low < 0;
    if (rising == (at_high < 0) || !wanted(rising)) return false;
    // Near a turning point, the function is nearly a parabola.
    const double share = at_low / (at_low - at_high);
    const bool low_turns = slot > 0, high_turns = slot + 1 < slots_;
    const double guess = low_turns == high_turns ? share
                         : low_turns             ? std::sqrt(share)
                                                 : 1 - std::sqrt(1 - share);
    root.rising = rising;
    root.s = bracketed_root([&](double s) { return along_line(s); }, low, high, rising,
                            std::fma(guess, high - low, low), 32 * rounding);
    return true;
  }

 private:
  /// The conic's own value, which is accurate where the quartic's is not.
  AKTIS_FUNCTION Tangent along_line(double s) const {
    const Conic& conic = surface_.conic;
    const Vec3d p = fma(s, d_, o_);
    const double r = distance_from_z_axis(p);
    const double outwards = r > 0 ? std::fma(p.x, d_.x, p.y * d_.y) / r : 0;
    return {conic.value(r, p.z),
            std::fma(conic.slope_r(r, p.z), outwards, conic.slope_z(r, p.z) * d_.z)};
  }

  /// The conic's value times that of its mirror image is a quartic in s. Between two of the
  /// quartic's turning points, which its second derivative brackets in turn, there is at most one
  /// root. After Yuksel, "High-performance polynomial root finding for graphics", 2022.
  AKTIS_FUNCTION void find_brackets(double reach) {
    const AxialQuadratic even = surface_.even_part(), squared_r{1, 0, 0, 0};
    const double p0 = even.value(o_), p1 = even.linear(o_, d_), p2 = even.quadratic(d_);
    const double r0 = squared_r.value(o_), r1 = squared_r.linear(o_, d_);
    const double r2 = squared_r.quadratic(d_);
    const double odd0 = std::fma(surface_.conic.rz, o_.z, surface_.odd_constant());
    const double odd1 = surface_.conic.rz * d_.z;
    const double l0 = odd0 * odd0, l1 = 2 * odd0 * odd1, l2 = odd1 * odd1;
    // The coefficients of the quartic's derivative.
    const double c0 = 2 * p0 * p1 - (r0 * l1 + r1 * l0);
    const double c1 = 2 * (p1 * p1 + 2 * p0 * p2 - (r0 * l2 + r1 * l1 + r2 * l0));
    const double c2 = 3 * (2 * p1 * p2 - (r1 * l2 + r2 * l1));
    const double c3 = 4 * (p2 * p2 - r2 * l2);
    const auto cubic = [&](double s) {
      return Tangent{std::fma(std::fma(std::fma(c3, s, c2), s, c1), s, c0),
                     std::fma(std::fma(3 * c3, s, 2 * c2), s, c1)};
    };
    const double discriminant = 4 * std::fma(c2, c2, -3 * c3 * c1);
    const QuadraticRoots bends = discriminant > 0
                                     ? QuadraticRoots::of(3 * c3, 2 * c2, c1, discriminant)
                                     : QuadraticRoots{reach, reach};
    double low = ends_[0] = -reach, at_low = cubic(low).value;
    AKTIS_NO_UNROLL
    for (int piece = 0; piece < 3; ++piece) {
      const double high = min(piece == 0 ? bends.first : piece == 1 ? bends.second : reach, reach);
      if (high <= low) continue;
      const double at_high = cubic(high).value;
      if ((at_low < 0) != (at_high < 0)) {
        const double guess = std::fma(at_low / (at_low - at_high), high - low, low);
        ends_[++slots_] = bracketed_root(cubic, low, high, at_low < 0, guess, 0x1p-26 * reach);
      }
      low = high;
      at_low = at_high;
    }
    ends_[++slots_] = reach;
  }

  const ExactSurface& surface_;
  Vec3d o_, d_;
  double ends_[5] = {};  ///< of the brackets
  int slots_ = 0;
};

}  // namespace aktis
