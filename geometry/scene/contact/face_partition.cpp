#include "geometry/scene/contact/face_partition.hpp"

#include <algorithm>

#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

/// A region of less than this share of its face is not cut further.
constexpr double least_share = 0x1p-14;
/// So many walls are tried for each cut.
constexpr std::size_t most_tried = 6;

Interval along(const ConvexPolygon& polygon, const Vec3d& unit) {
  Interval range{Bounds::huge, -Bounds::huge};
  for (const Vec3d& corner : polygon) {
    range = {std::min(range.lower, dot(unit, corner)), std::max(range.upper, dot(unit, corner))};
  }
  return range;
}

double area(const ConvexPolygon& polygon) {
  Vec3d twice;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    twice = twice + cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return 0.5 * norm(twice);
}

/// Off the middle, where the seams of other meshes tend to run.
Vec3d point_in(const ConvexPolygon& polygon) {
  Vec3d sum;
  double weights = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const double weight = std::sqrt(static_cast<double>(i) + 2);
    sum = fma(weight, polygon[i] - polygon[0], sum);
    weights += weight;
  }
  return fma(1 / weights, sum, polygon[0]);
}

/// The parts of the walls that come within their margins of a half-space.
std::vector<Separator> walls_near(const std::vector<Separator>& walls, const Vec3d& normal,
                                  double least) {
  std::vector<Separator> near;
  near.reserve(walls.size());
  for (const Separator& wall : walls) {
    ConvexPolygon part = clipped(wall.corners, normal, least - wall.margin);
    if (!part.empty()) near.push_back({std::move(part), wall.across, wall.margin});
  }
  return near;
}

/// Lower for a cut that leaves fewer walls on each side.
double cost_of(const NeighbourMapNode& cut, const std::vector<Separator>& walls) {
  double below = 0, above = 0;
  for (const Separator& wall : walls) {
    const Interval range = along(wall.corners, cast<double>(cut.normal));
    below += range.lower - wall.margin <= cut.offset - cut.width ? 1 : 0;
    above += range.upper + wall.margin >= cut.offset + cut.width ? 1 : 0;
  }
  return below * below + above * above;
}

class Cutter {
 public:
  Cutter(const ConvexPolygon& face, const Vec3d& normal, const Survey& survey,
         NeighbourMaps& neighbour_maps)
      : survey_(survey),
        charts_(neighbour_maps),
        along_(normalized(face[1] - face[0])),
        across_(cross(normal, along_)),
        least_area_(least_share * area(face)),
        rounding_(0x1p-21 * (norm(face[1] - face[0]) + norm(face[2] - face[1]))) {}

  std::uint32_t cut(const ConvexPolygon& region, const std::vector<Separator>& walls) {
    charts_.budget -= static_cast<std::int64_t>(walls.size());
    if (charts_.budget < 0 || area(region) <= least_area_) return 0;
    NeighbourMapNode node = walls.empty() ? survey_(point_in(region)) : best_cut(region, walls);
    if (!walls.empty()) {
      node.first = side(region, walls, -cast<double>(node.normal), node.width - node.offset);
      node.second = side(region, walls, cast<double>(node.normal), node.width + node.offset);
    }
    if (node.first == 0 && node.second == 0) return 0;
    charts_.nodes.push_back(node);
    return static_cast<std::uint32_t>(charts_.nodes.size() - 1);
  }

 private:
  std::uint32_t side(const ConvexPolygon& region, const std::vector<Separator>& walls,
                     const Vec3d& normal, double least) {
    const ConvexPolygon part = clipped(region, normal, least);
    return part.empty() ? 0 : cut(part, walls_near(walls, normal, least));
  }

  /// The strip is a little wider than it need be, so that walls in line with this one go with it.
  NeighbourMapNode strip_over(const Separator& wall) const {
    const Vec3f normal = cast<float>(wall.across);
    const Interval range = along(wall.corners, cast<double>(normal));
    const double width = 0.5 * (range.upper - range.lower) + wall.margin + rounding_;
    return {normal, static_cast<float>(1.01 * width), 0.5 * (range.lower + range.upper)};
  }

  /// Along a wall or, among many, through the middle of the region.
  NeighbourMapNode best_cut(const ConvexPolygon& region,
                            const std::vector<Separator>& walls) const {
    NeighbourMapNode best;
    double least_cost = Bounds::huge;
    const auto consider = [&](const NeighbourMapNode& cut) {
      const double cost = cost_of(cut, walls);
      if (cost >= least_cost) return;
      least_cost = cost;
      best = cut;
    };
    const std::size_t tried = std::min(walls.size(), most_tried);
    for (std::size_t i = 0; i < tried; ++i) consider(strip_over(walls[i * walls.size() / tried]));
    if (walls.size() <= most_tried) return best;
    for (const Vec3d& axis : {along_, across_}) {
      const Vec3f normal = cast<float>(axis);
      const Interval range = along(region, cast<double>(normal));
      consider({normal, 0, 0.5 * (range.lower + range.upper)});
    }
    return best;
  }

  const Survey& survey_;
  NeighbourMaps& charts_;
  Vec3d along_, across_;  ///< the face's first edge
  double least_area_;
  double rounding_;  ///< how far a cut may stray across the face, as its normal is in float
};

}  // namespace

ConvexPolygon clipped(const ConvexPolygon& polygon, const Vec3d& normal, double least) {
  const Interval range = along(polygon, normal);
  if (range.upper < least) return {};
  if (range.lower >= least) return polygon;
  ConvexPolygon kept;
  kept.reserve(polygon.size() + 1);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double a = dot(normal, from) - least, b = dot(normal, to) - least;
    if (a >= 0) kept.push_back(from);
    if ((a < 0) != (b < 0)) kept.push_back(fma(a / (a - b), to - from, from));
  }
  return kept;
}

std::uint32_t partition_face(const ConvexPolygon& face, const Vec3d& normal,
                             std::vector<Separator> walls, const Survey& survey,
                             NeighbourMaps& neighbour_maps) {
  for (std::size_t i = 0; i < face.size(); ++i) {
    const Vec3d inwards = normalized(cross(normal, face[(i + 1) % face.size()] - face[i]));
    walls = walls_near(walls, inwards, dot(inwards, face[i]));
  }
  return Cutter(face, normal, survey, neighbour_maps).cut(face, walls);
}

}  // namespace aktis
