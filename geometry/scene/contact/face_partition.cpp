#include "geometry/scene/contact/face_partition.hpp"

#include <algorithm>

#include "core/base/assert.hpp"
#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

/// A region of less than this share of its face is not cut further.
constexpr double min_region_share = 0x1p-14;
/// At most this many separators are tried for each cut.
constexpr std::size_t max_tried = 6;

Interval along(const ConvexPolygon& polygon, const Vec3d& unit) {
  Interval range{Bounds::huge, -Bounds::huge};
  for (const Vec3d& corner : polygon) {
    range = {std::min(range.lower, dot(unit, corner)), std::max(range.upper, dot(unit, corner))};
  }
  return range;
}

double area(const ConvexPolygon& polygon) { return 0.5 * norm(area_normal(polygon)); }

/// The parts of the separators that come within their margins of a half-space.
std::vector<Separator> separators_near(const std::vector<Separator>& separators,
                                       const Vec3d& normal, double least) {
  std::vector<Separator> near;
  near.reserve(separators.size());
  for (const Separator& separator : separators) {
    ConvexPolygon part = clipped(separator.corners, normal, least - separator.margin);
    if (!part.empty()) near.push_back({std::move(part), separator.across, separator.margin});
  }
  return near;
}

/// Lower for a cut that leaves fewer separators on each side.
double cost_of(const NeighbourMapNode& cut, const std::vector<Separator>& separators) {
  double below = 0, above = 0;
  for (const Separator& separator : separators) {
    const Interval range = along(separator.corners, cast<double>(cut.normal));
    below += range.lower - separator.margin <= cut.offset - cut.width ? 1 : 0;
    above += range.upper + separator.margin >= cut.offset + cut.width ? 1 : 0;
  }
  return below * below + above * above;
}

class FacePartitioner {
 public:
  FacePartitioner(const ConvexPolygon& face, const Vec3d& normal, const RegionProbe& probe,
                  NeighbourMaps& maps)
      : probe_(probe),
        maps_(maps),
        along_(normalized(face[1] - face[0])),
        across_(cross(normal, along_)),
        least_area_(min_region_share * area(face)),
        rounding_(0x1p-21 * (norm(face[1] - face[0]) + norm(face[2] - face[1]))) {}

  std::uint32_t cut(const ConvexPolygon& region, const std::vector<Separator>& separators) {
    maps_.budget -= static_cast<std::int64_t>(separators.size());
    if (maps_.budget < 0 || area(region) <= least_area_) return 0;
    NeighbourMapNode node =
        separators.empty() ? probe_(point_in(region)) : best_cut(region, separators);
    if (!separators.empty()) {
      node.first = side(region, separators, -cast<double>(node.normal), node.width - node.offset);
      node.second = side(region, separators, cast<double>(node.normal), node.width + node.offset);
    }
    if (node.first == 0 && node.second == 0) return 0;
    maps_.nodes.push_back(node);
    return static_cast<std::uint32_t>(maps_.nodes.size() - 1);
  }

 private:
  std::uint32_t side(const ConvexPolygon& region, const std::vector<Separator>& separators,
                     const Vec3d& normal, double least) {
    const ConvexPolygon part = clipped(region, normal, least);
    return part.empty() ? 0 : cut(part, separators_near(separators, normal, least));
  }

  /// A cut whose strip covers a separator. It is 1% too wide, to cover those in line with it too.
  NeighbourMapNode strip_over(const Separator& separator) const {
    const Vec3f normal = cast<float>(separator.across);
    const Interval range = along(separator.corners, cast<double>(normal));
    const double width = 0.5 * (range.upper - range.lower) + separator.margin + rounding_;
    return {normal, static_cast<float>(1.01 * width), 0.5 * (range.lower + range.upper)};
  }

  /// The cheapest cut along a separator or, if there are many, through the middle of the region.
  NeighbourMapNode best_cut(const ConvexPolygon& region,
                            const std::vector<Separator>& separators) const {
    NeighbourMapNode best;
    double least_cost = Bounds::huge;
    const auto consider = [&](const NeighbourMapNode& cut) {
      const double cost = cost_of(cut, separators);
      if (cost >= least_cost) return;
      least_cost = cost;
      best = cut;
    };
    const std::size_t tried = std::min(separators.size(), max_tried);
    for (std::size_t i = 0; i < tried; ++i)
      consider(strip_over(separators[i * separators.size() / tried]));
    if (separators.size() <= max_tried) return best;
    for (const Vec3d& axis : {along_, across_}) {
      const Vec3f normal = cast<float>(axis);
      const Interval range = along(region, cast<double>(normal));
      consider({normal, 0, 0.5 * (range.lower + range.upper)});
    }
    return best;
  }

  const RegionProbe& probe_;
  NeighbourMaps& maps_;
  Vec3d along_, across_;  ///< unit vectors in the face, along and across its first edge
  double least_area_;
  double rounding_;  ///< how far a cut may stray across the face, as its normal is in float
};

}  // namespace

NarrowStrips::NarrowStrips(const ConvexPolygon& face, const Vec3d& normal) : face_(face) {
  for (std::size_t i = 0; i < face.size(); ++i) {
    const Vec3d inwards = normalized(cross(normal, face[(i + 1) % face.size()] - face[i]));
    const double offset = dot(inwards, face[i]);
    edges_.push_back({inwards, offset, along(face, inwards).upper - offset});
  }
}

bool NarrowStrips::cover(const Bounds& box, double share, double margin,
                         std::vector<Separator>& separators) const {
  const auto edge = std::find_if(edges_.begin(), edges_.end(), [&](const Edge& one) {
    const double half = 0.5 * dot(absolute(one.inwards), box.size());
    return half + std::min(half, dot(one.inwards, box.centre()) - one.offset) <= share * one.width;
  });
  if (edge == edges_.end()) return false;
  ConvexPolygon corners = face_;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d unit = Vec3d{}.with(axis, 1);
    corners =
        clipped(clipped(corners, unit, box.lower[axis] - margin), -unit, -box.upper[axis] - margin);
  }
  if (!corners.empty()) separators.push_back({std::move(corners), edge->inwards, margin});
  return true;
}

std::uint32_t partition_face(const ConvexPolygon& face, const Vec3d& normal,
                             std::vector<Separator> separators, const RegionProbe& probe,
                             NeighbourMaps& maps) {
  AKTIS_EXPECT(face.size() >= 3);
  for (std::size_t i = 0; i < face.size(); ++i) {
    const Vec3d inwards = normalized(cross(normal, face[(i + 1) % face.size()] - face[i]));
    separators = separators_near(separators, inwards, dot(inwards, face[i]));
  }
  return FacePartitioner(face, normal, probe, maps).cut(face, separators);
}

}  // namespace aktis
