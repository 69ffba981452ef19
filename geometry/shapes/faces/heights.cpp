// Bounds a surface's equation over a part of a face. The part is a rational Bézier patch, so the
// equation is a ratio of two polynomials on it, and lies between the least and the greatest ratio
// of their Bernstein coefficients.
#include <algorithm>

#include "geometry/shapes/faces/face_part.hpp"

namespace aktis {
namespace {

/// A polynomial of degree N in each of two parameters. Its Bernstein coefficients are stored times
/// their binomials, which makes a product a convolution.
template <int N>
struct Bernstein {
  static constexpr int side = N + 1;
  std::array<double, std::size_t{side} * side> c{};

  Bernstein operator+(Bernstein other) const {
    for (std::size_t i = 0; i < c.size(); ++i) other.c[i] += c[i];
    return other;
  }

  Bernstein operator*(double s) const {
    Bernstein result = *this;
    for (double& value : result.c) value *= s;
    return result;
  }

  /// Unrolled, each coefficient is summed in a register. Much of the time of set-up is spent here.
  Bernstein<2 * N> operator*(const Bernstein& other) const {
    Bernstein<2 * N> result;
#pragma GCC unroll 81
    for (int k = 0; k < result.side * result.side; ++k) {
      double sum = 0;
#pragma GCC unroll 25
      for (int i = 0; i < side * side; ++i) {
        const int row = k / result.side - i / side, column = k % result.side - i % side;
        if (row >= 0 && row < side && column >= 0 && column < side)
          sum += c[i] * other.c[row * side + column];
      }
      result.c[k] = sum;
    }
    return result;
  }

  Interval over(const Bernstein& positive) const {
    Interval range{Bounds::huge, -Bounds::huge};
    for (std::size_t i = 0; i < c.size(); ++i) {
      const double ratio = c[i] / positive.c[i];
      range = {std::min(range.lower, ratio), std::max(range.upper, ratio)};
    }
    return range;
  }
};

/// Homogeneous coordinates in the surface's own frame.
struct BezierPatch {
  Bernstein<2> x, y, z, w;

  void set(int row, int column, const Vec3d& point, double weight) {
    const int i = 3 * row + column;
    w.c[i] = weight * (row == 1 ? 2 : 1) * (column == 1 ? 2 : 1);
    x.c[i] = w.c[i] * point.x;
    y.c[i] = w.c[i] * point.y;
    z.c[i] = w.c[i] * point.z;
  }
};

Interval interval_product(const Interval& a, const Interval& b) {
  const auto [lower, upper] =
      std::minmax({a.lower * b.lower, a.lower * b.upper, a.upper * b.lower, a.upper * b.upper});
  return {lower, upper};
}

double magnitude(const Interval& a) { return std::max(-a.lower, a.upper); }

Interval patch_heights(const BezierPatch& patch, const ExactSurface& surface) {
  const Bernstein<2>&x = patch.x, &y = patch.y, &z = patch.z, &w = patch.w;
  const Conic& conic = surface.conic;
  const Bernstein<4> squared_r = x * x + y * y, squared_w = w * w;
  const auto on_patch = [&](const AxialQuadratic& q) {
    return squared_r * q.radial + (z * q.zz + w * q.z) * z + squared_w * q.constant;
  };
  const Interval squares = squared_r.over(squared_w), along_z = z.over(w);
  const Interval r{std::sqrt(std::max(squares.lower, 0.0)), std::sqrt(squares.upper)};
  const Bernstein<4> even = on_patch(surface.even_part());
  Interval value = even.over(squared_w);

  if (surface.kind != ExactSurface::Kind::quadric) {
    // The value is even + r * odd. Its product with that of the mirror image, even - r * odd, is a
    // polynomial.
    const Bernstein<2> odd = w * surface.odd_constant() + z * conic.rz;
    const Interval term = interval_product(r, odd.over(w));
    const Interval mirror{value.lower - term.upper, value.upper - term.lower};
    value = {value.lower + term.lower, value.upper + term.upper};
    if (!mirror.holds(0, 0)) {
      const Interval product =
          surface.kind == ExactSurface::Kind::cone
              ? (on_patch(surface.quadric()) * -1).over(squared_w)
              : (even * even + squared_r * (odd * odd) * -1).over(squared_w * squared_w);
      const double error = 0x1p-50 * magnitude(mirror) * magnitude(mirror);
      const Interval ratio = interval_product({product.lower - error, product.upper + error},
                                              {1 / mirror.upper, 1 / mirror.lower});
      value = {std::max(value.lower, ratio.lower), std::min(value.upper, ratio.upper)};
    }
  }

  double steepest = 1e-30;
  for (const double at_r : {r.lower, r.upper}) {
    for (const double at_z : {along_z.lower, along_z.upper}) {
      steepest =
          std::max(steepest, norm(Point2{conic.slope_r(at_r, at_z), conic.slope_z(at_r, at_z)}));
    }
  }
  const auto distance = [&](double bound, bool is_nearest) {
    return bound / (surface.stretch * (is_nearest ? steepest : std::min(steepest, 1.0)));
  };
  return {distance(value.lower, value.lower > 0), distance(value.upper, value.upper < 0)};
}

/// Calls `visit` with patches that cover the part.
template <class Visit>
void for_each_patch(const FacePart& part, const Affine& to_own, const Visit& visit) {
  BezierPatch patch;
  const ConvexPolygon& polygon = part.polygon();
  for (std::size_t i = 1; i + 1 < polygon.size(); i += 2) {
    const Vec3d a = to_own(polygon[0]), b = to_own(polygon[i]), c = to_own(polygon[i + 1]);
    const Vec3d d = to_own(polygon[std::min(i + 2, polygon.size() - 1)]);
    for (int row = 0; row < 3; ++row) {
      const Vec3d from = fma(0.5 * row, b - a, a), to = fma(0.5 * row, c - d, d);
      for (int column = 0; column < 3; ++column) {
        patch.set(row, column, fma(0.5 * column, to - from, from), 1);
      }
    }
    visit(patch);
  }
  if (part.is_flat()) return;
  const auto sectors = static_cast<int>(std::ceil(part.angles().sweep / 90));
  const double half = part.angles().sweep / (2 * sectors), cosine = sincos_degrees(half).cos;
  for (int sector = 0; sector < sectors; ++sector) {
    std::array<SinCos, 3> angles{};
    for (int i = 0; i < 3; ++i) {
      angles[i] = sincos_degrees(part.angles().start + (2 * sector + i) * half);
    }
    angles[1] = {angles[1].sin / cosine, angles[1].cos / cosine};
    for (const ConicBezier& piece : part.profile()) {
      const Point2 points[3] = {piece.start, piece.control, piece.end};
      for (int i = 0; i < 9; ++i) {
        patch.set(i / 3, i % 3, to_own(part.at(points[i / 3], angles[i % 3])),
                  (i / 3 == 1 ? piece.weight : 1) * (i % 3 == 1 ? cosine : 1));
      }
      visit(patch);
    }
  }
}

}  // namespace

Interval heights(const FacePart& part, const ExactSurface& surface) {
  if (surface.kind == ExactSurface::Kind::plane) {
    const Interval range = part.along(surface.to_own.matrix.z);
    return {range.lower + surface.to_own.shift.z, range.upper + surface.to_own.shift.z};
  }
  Interval range{Bounds::huge, -Bounds::huge};
  for_each_patch(part, surface.to_own, [&](const BezierPatch& patch) {
    const Interval own = patch_heights(patch, surface);
    range = {std::min(range.lower, own.lower), std::max(range.upper, own.upper)};
  });
  return range;
}

}  // namespace aktis
