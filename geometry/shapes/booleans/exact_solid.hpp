// A solid with exact rational vertices: all that Aktis uses of CGAL. This header includes no other
// of the project's, so that its slow translation unit is seldom rebuilt.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace aktis::exact {

using Triple = std::array<double, 3>;

/// Passes through `point`, and either has `normal` or passes through `others` too. The first keeps
/// the numbers shorter.
struct Plane {
  Triple point{};
  Triple normal{};
  std::optional<std::array<Triple, 2>> others;
};

/// Puts a vertex exactly where three independent planes meet.
struct Pin {
  std::uint32_t vertex = 0;
  std::array<Plane, 3> planes{};
};

struct Triangles {
  std::vector<Triple> vertices;
  std::vector<std::array<std::uint32_t, 3>> corners;
};

enum class Outcome { done, nonmanifold, self_crossing };

class Solid {
 public:
  /// Nothing unless the triangles, which must be closed and wound outwards, form a manifold and
  /// each have an area.
  static std::optional<Solid> make(const Triangles& triangles, const std::vector<Pin>& pins);

  Solid(Solid&& other) noexcept;
  Solid& operator=(Solid&& other) noexcept;
  ~Solid();

  /// Both solids may get more triangles. Unless the outcome is `done`, both keep their shape.
  Outcome unite(Solid& other);
  Outcome subtract(Solid& other);
  Outcome intersect(Solid& other);

  /// The union with a solid that is known not to touch this one.
  void append(const Solid& other);

  Triangles rounded() const;

 private:
  struct Data;

  Solid();

  std::unique_ptr<Data> data_;
};

}  // namespace aktis::exact
