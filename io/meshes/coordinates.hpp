// Reads the coordinates of mesh files, and estimates the rounding error of their storage.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "geometry/mesh/mesh.hpp"
#include "io/text/strings.hpp"

namespace aktis {

/// The T whose bytes begin at `data`.
template <class T>
T load(const char* data, bool big_endian = false) {
  T value{};
  std::memcpy(&value, data, sizeof(T));
  char* const bytes = reinterpret_cast<char*>(&value);
  if (big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
    std::reverse(bytes, bytes + sizeof(T));
  return value;
}

inline bool is_finite(const Vec3d& p) {
  return std::isfinite(p.x) && std::isfinite(p.y) && std::isfinite(p.z);
}

/// Half the spacing of float32 at `magnitude`.
double float_rounding(double magnitude);

/// Sets the rounding of a mesh whose vertices were stored as float32.
void set_float_rounding(Mesh& mesh);

/// Reads a text mesh word by word, and keeps count of the digits of its coordinates.
class MeshText {
 public:
  MeshText(std::string_view content, const std::string& file) : name(file), lines(content) {}

  /// The next word, on this line or a later one; empty at the end of the file.
  std::string_view next_word();
  /// Throws an InputError at the current line.
  [[noreturn]] void fail(const std::string& cause) const;

  /// Also takes a decimal comma, which exporters write in some locales.
  double coordinate(std::string_view word);

  /// Sets how far rounding may have moved the vertices. A file whose numbers all have five digits
  /// or fewer, such as 10 and 2.5, counts as exact.
  void set_rounding(Mesh& mesh) const;

  const std::string& name;
  text::Lines lines;
  std::string_view line;  ///< the unread part of the current line

 private:
  int digits_ = 0;          ///< the most significant digits in a number, without trailing zeros
  int finest_place_ = 400;  ///< the power of ten of the finest digit in any number
};

}  // namespace aktis
