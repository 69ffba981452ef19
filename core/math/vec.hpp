// Three-vectors. The compiler never contracts a * b + c here, so each fused operation is written
// out and every backend rounds alike.
#pragma once

#include <cmath>

#include "core/base/portability.hpp"

namespace aktis {

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  AKTIS_FUNCTION T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  /// A copy with another value along `axis`.
  Vec3 with(int axis, T value) const {
    return {axis == 0 ? value : x, axis == 1 ? value : y, axis == 2 ? value : z};
  }
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

template <class To, class From>
AKTIS_FUNCTION Vec3<To> cast(const Vec3<From>& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

template <class T>
AKTIS_FUNCTION Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
AKTIS_FUNCTION Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
AKTIS_FUNCTION Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}

template <class T>
AKTIS_FUNCTION Vec3<T> operator*(T s, const Vec3<T>& a) {
  return {s * a.x, s * a.y, s * a.z};
}

template <class T>
AKTIS_FUNCTION bool operator==(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

template <class T>
AKTIS_FUNCTION Vec3<T> elementwise_product(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

/// s * a + b, rounded once.
template <class T>
AKTIS_FUNCTION Vec3<T> fma(T s, const Vec3<T>& a, const Vec3<T>& b) {
  return {std::fma(s, a.x, b.x), std::fma(s, a.y, b.y), std::fma(s, a.z, b.z)};
}

template <class T>
AKTIS_FUNCTION T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return std::fma(a.x, b.x, std::fma(a.y, b.y, a.z * b.z));
}

template <class T>
AKTIS_FUNCTION Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {std::fma(a.y, b.z, -(a.z * b.y)), std::fma(a.z, b.x, -(a.x * b.z)),
          std::fma(a.x, b.y, -(a.y * b.x))};
}

template <class T>
AKTIS_FUNCTION T norm(const Vec3<T>& a) {
  return std::sqrt(dot(a, a));
}

template <class T>
AKTIS_FUNCTION Vec3<T> normalized(const Vec3<T>& a) {
  return (T{1} / norm(a)) * a;
}

/// Meant for contracts, so it allows ample room for rounding.
template <class T>
AKTIS_FUNCTION bool is_unit_vector(const Vec3<T>& a) {
  return std::abs(dot(a, a) - 1) < T{1} / 1000;
}

/// Two unit vectors that make a right-handed frame (u, v, axis) with the unit vector `axis`.
template <class T>
struct Tangents {
  Vec3<T> u, v;
};

/// Duff et al., "Building an Orthonormal Basis, Revisited", JCGT 6(1), 2017.
template <class T>
AKTIS_FUNCTION Tangents<T> tangents(const Vec3<T>& axis) {
  const T sign = axis.z < 0 ? T{-1} : T{1};
  const T a = T{-1} / (sign + axis.z);
  const T b = axis.x * axis.y * a;
  return {{std::fma(sign * axis.x, axis.x * a, T{1}), sign * b, -sign * axis.x},
          {b, std::fma(axis.y, axis.y * a, sign), -axis.y}};
}

}  // namespace aktis
