// Compares a mesh with the solid that it stands for.
#include <fmt/format.h>

#include <G4VSolid.hh>
#include <algorithm>
#include <random>

#include "core/base/format.hpp"
#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/mesh/topology.hpp"
#include "geometry/mesh/triangle.hpp"
#include "geometry/shapes/require.hpp"
#include "io/gdml/solids/stages.hpp"

namespace aktis::solids {
namespace {

constexpr int line_count = 256;
constexpr int free_points = 4;  ///< on each line, besides those between crossings

struct Line {
  Vec3d origin, direction;  ///< the direction rises in z
};

struct Crossing {
  double distance;
  int entries;  ///< 1 or -1
};

/// Where the line crosses a triangle. It is in long double, since booleans leave triangles ten
/// million times as long as they are wide.
std::optional<Crossing> crossing_of(const Line& line, const std::array<Vec3d, 3>& corners) {
  using Wide = long double;
  const Vec3d &o = line.origin, &d = line.direction;
  std::array<std::array<Wide, 3>, 3> seen{};  // sheared so that the line is the z axis
  for (int i = 0; i < 3; ++i) {
    const Wide along = (Wide{corners[i].z} - o.z) / d.z;
    seen[i] = {Wide{corners[i].x} - o.x - along * d.x, Wide{corners[i].y} - o.y - along * d.y,
               along};
  }
  Wide sum = 0, distance = 0;
  int positive = 0;
  for (int i = 0; i < 3; ++i) {
    const auto &p = seen[(i + 1) % 3], &q = seen[(i + 2) % 3];
    const Wide weight = p[0] * q[1] - p[1] * q[0];
    positive += weight > 0 ? 1 : 0;
    sum += weight;
    distance += weight * seen[i][2];
  }
  if (sum == 0 || positive % 3 != 0) return {};
  return Crossing{static_cast<double>(distance / sum), sum < 0 ? 1 : -1};
}

/// The interval of the line within the box; empty if its first value is not below its second.
std::pair<double, double> span_within(const Line& line, const Bounds& box) {
  double from = -HUGE_VAL, to = HUGE_VAL;
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    const double a = (box.lower.*axis - line.origin.*axis) / line.direction.*axis;
    const double b = (box.upper.*axis - line.origin.*axis) / line.direction.*axis;
    from = std::max(from, std::min(a, b));
    to = std::min(to, std::max(a, b));
  }
  return {from, to};
}

std::vector<Bounds> triangle_boxes(const Mesh& mesh, double pad) {
  std::vector<Bounds> boxes(mesh.triangles.size());
  for (std::size_t i = 0; i < boxes.size(); ++i)
    boxes[i] = triangle_of(mesh, i).bounds().padded(pad);
  return boxes;
}

/// How far the mesh may lie from the true surface.
double allowed_distance(const Mesh& mesh) {
  // Where two facets meet at a sharp edge, it moves further than either.
  constexpr double planarity = 2e-6;  // what Geant4 demands of a flat face
  return 4 * (mesh.facet_error + mesh.rounding) + planarity;
}

/// Tries points along a fixed set of lines, between each two crossings of the mesh, so that thin
/// walls and gaps are tried too.
class LineSampler {
 public:
  LineSampler(const Mesh& mesh, const Bounds& bounds)
      : mesh_(mesh),
        bounds_(bounds),
        allowed_(allowed_distance(mesh)),
        tree_(triangle_boxes(mesh, allowed_), BinaryBvh::SplitMethod::median) {}

  /// Every other line passes through a triangle, so that small features are met.
  Line next_line(bool through_triangle) {
    const Vec3d size = bounds_.size();
    Line line{bounds_.lower + Vec3d{uniform() * size.x, uniform() * size.y, uniform() * size.z},
              normalized(Vec3d{uniform() - 0.5, uniform() - 0.5, 0.05 + 0.45 * uniform()})};
    if (through_triangle && !mesh_.triangles.empty()) {
      const auto [a, b, c] = triangle_of(mesh_, random_() % mesh_.triangles.size()).corner;
      const double u = 0.1 + 0.3 * uniform();
      line.origin = a + u * (b - a) + (0.1 + 0.3 * uniform()) * (c - a);
    }
    return line;
  }

  /// Describes a point that only the solid or only the mesh holds.
  std::optional<std::string> try_line(const Line& line, const G4VSolid& solid, bool mirrored) {
    const std::vector<Crossing> found = crossings(line);
    const auto [from, to] = span_within(line, bounds_);
    std::vector<double> stops;
    for (int i = 0; i < free_points && from < to; ++i)
      stops.push_back(from + uniform() * (to - from));
    for (std::size_t i = 0; i < found.size(); ++i) {
      const double here = found[i].distance;
      stops.insert(stops.end(), {here - 4 * allowed_, here + 4 * allowed_});
      if (i > 0) stops.push_back(here - (0.3 + 0.4 * uniform()) * (here - found[i - 1].distance));
    }
    for (const double stop : stops) {
      int depth = 0;
      for (const Crossing& crossing : found)
        depth += crossing.distance < stop ? crossing.entries : 0;
      const Vec3d point = line.origin + stop * line.direction;
      const Vec3d original{point.x, point.y, mirrored ? -point.z : point.z};
      const EInside place = solid.Inside({original.x, original.y, original.z});
      if (place == kSurface || (place == kInside) == (depth > 0) || is_near_mesh(point)) continue;
      return fmt::format(
          "the point {} mm is {} it for Geant4", to_text(original),
          depth > 0 ? "inside its mesh, but outside" : "outside its mesh, but inside");
    }
    return {};
  }

 private:
  double uniform() { return (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53; }

  std::vector<Crossing> crossings(const Line& line) const {
    std::vector<Crossing> found;
    const auto meets = [&](const Bounds& box) {
      const auto [from, to] = span_within(line, box);
      return from <= to;
    };
    tree_.search(meets, [&](std::uint32_t i) {
      if (const auto hit = crossing_of(line, triangle_of(mesh_, i).corner)) found.push_back(*hit);
    });
    std::sort(found.begin(), found.end(),
              [](const Crossing& a, const Crossing& b) { return a.distance < b.distance; });
    return found;
  }

  bool is_near_mesh(const Vec3d& point) const {
    double least = HUGE_VAL;
    tree_.for_overlapping({point, point}, [&](std::uint32_t i) {
      least = std::min(least, distance(triangle_of(mesh_, i), point));
    });
    return least <= allowed_;
  }

  const Mesh& mesh_;
  Bounds bounds_;
  double allowed_;
  BinaryBvh tree_;
  std::mt19937_64 random_;
};

}  // namespace

std::optional<std::string> find_mismatch(const G4VSolid& solid, bool mirrored, const Mesh& mesh,
                                         const Bounds& bounds) {
  if (std::isfinite(bounds.diagonal())) {
    LineSampler sampler(mesh, bounds);
    for (int i = 0; i < line_count; ++i) {
      if (auto found = sampler.try_line(sampler.next_line(i % 2 == 0), solid, mirrored))
        return found;
    }
  }
  if (is_composite(solid)) return {};
  // The call is not const only because it keeps its result.
  const double wanted = const_cast<G4VSolid&>(solid).GetCubicVolume();
  const double volume = signed_volume(mesh);
  if (std::abs(volume - wanted) <= area(mesh) * allowed_distance(mesh) / 4 + 1e-9 * wanted)
    return {};
  return fmt::format("its mesh has a volume of {} mm^3, but Geant4 gives {}", format_number(volume),
                     format_number(wanted));
}

}  // namespace aktis::solids
