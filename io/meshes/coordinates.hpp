// Coordinates as files store them, and how much they lose there.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/vec.hpp"
#include "io/text/strings.hpp"

namespace aktis {

/// The T whose bytes begin at `data`.
template <class T>
T load(const char* data, bool big_endian = false) {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), data, sizeof(T));
  if (big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
    std::reverse(bytes.begin(), bytes.end());
  T value{};
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

inline bool is_finite(const Vec3d& p) {
  return std::isfinite(p.x) && std::isfinite(p.y) && std::isfinite(p.z);
}

/// Half the spacing of float32 at `magnitude`.
double float_rounding(double magnitude);

/// Reads a text file's coordinates and keeps count of their digits.
class TextCoordinates {
 public:
  /// `lines` tells which line an error is on.
  TextCoordinates(const std::string& name, const text::Lines& lines) : name_(name), lines_(lines) {}

  /// Also takes a decimal comma, which exporters write in some locales.
  double read(std::string_view word);

  /// How far writing may have moved `points`. A file whose numbers all have five digits or fewer,
  /// such as 10 and 2.5, counts as exact.
  double rounding(const std::vector<Vec3d>& points) const;

 private:
  void count_digits(std::string_view word, double value);

  const std::string& name_;
  const text::Lines& lines_;
  int digits_ = 0;          ///< the most significant digits in a number, without trailing zeros
  int finest_place_ = 400;  ///< the power of ten of the finest of them
};

}  // namespace aktis
