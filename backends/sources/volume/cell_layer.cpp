#include "backends/sources/volume/cell_layer.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// Whether the cell's parts on either side of a layer, which hold no face, lie outside the region.
/// Each vertex is tested, and each end of a line through the cell's centre.
bool is_alone(const CellLayer& layer, const Interval& values, const ConvexCell& cell,
              VolumeProbe& probe) {
  const Vec3d centre = cell.centre();
  std::vector<Vec3d> points;
  for (const Vec3d& way : {layer.direction, -layer.direction}) {
    double reach = Bounds::huge;
    for (const CellWall& wall : cell.walls()) {
      const double slope = dot(wall.normal, way);
      if (slope > 0) reach = std::min(reach, (wall.height - dot(wall.normal, centre)) / slope);
    }
    points.push_back(fma(reach, way, centre));
  }
  points.insert(points.end(), cell.vertices().begin(), cell.vertices().end());
  bool below = false, above = false;
  for (const Vec3d& point : points) {
    const double value = value_at(layer.surface, point);
    if (values.holds(value, 0)) continue;
    const std::optional<PointState> state = probe.state_at(point);
    if (state && probe.in_region(*state)) return false;
    if (state) (value < 0 ? below : above) = true;
  }
  return below && above;
}

bool is_well_filled(const CellLayer& layer, const ConvexCell& cell, VolumeProbe& probe) {
  for (const float fraction : {0.2F, 0.8F, 0.5F}) {
    const std::optional<PointState> state = probe.state_at(layer.place(cell.centre(), fraction));
    if (!state || !probe.in_region(*state)) return false;
  }
  return true;
}

}  // namespace

std::optional<FoundLayer> find_layer(const VolumeFaces& volume, const CellWithFaces& cell,
                                     VolumeProbe& probe) {
  constexpr std::size_t most_faces = 12;
  constexpr double greatest_share = 0.5, least_slope_ratio = 0.95;
  const std::vector<CellFace>& faces = cell.faces;
  const auto is_curved = [](const CellFace& face) { return face.kind == CellFace::Kind::curved; };
  const auto curved = std::find_if(faces.begin(), faces.end(), is_curved);
  if (curved == faces.end() || faces.size() < 2 || faces.size() > most_faces ||
      norm(curved->bound.gradient) == 0) {
    return {};
  }
  CellLayer layer{volume.surface_of(*curved), normalized(curved->bound.gradient), 0, 0, 0, 0};
  const double steepest = norm(curved->bound.gradient);
  Interval slopes{steepest, steepest};
  for (const Vec3d& vertex : cell.shape.vertices()) {
    const double slope = dot(gradient_at(layer.surface, vertex), layer.direction);
    slopes = {std::min(slopes.lower, slope), std::max(slopes.upper, slope)};
  }
  if (slopes.lower < least_slope_ratio * slopes.upper) return {};
  // Between the vertices, the slope may be less by a part of its range.
  const double least_slope = slopes.lower - (slopes.upper - slopes.lower) / 2;

  const Interval height = cell.shape.along(layer.direction);
  const double thickest = greatest_share * least_slope * (height.upper - height.lower);
  Interval values{0, 0};
  for (const CellFace& face : faces) {
    if (&face == &*curved) continue;
    if (!face.is_face()) return {};
    const Interval own = volume.values_on(face, layer.surface);
    values = {std::min(values.lower, own.lower), std::max(values.upper, own.upper)};
    if (values.upper - values.lower > thickest) return {};
  }
  // The rounding of a ray's direction moves its end.
  const double pad = std::fma(0x1p-24, norm(cell.shape.diameter()), volume.margin());
  layer.from = values.lower / least_slope - pad;
  layer.to = values.upper / least_slope + pad;
  // Plane cuts soon fit a cone, which bends only one way.
  const bool is_very_thin = 16 * (values.upper - values.lower) < thickest;
  if (!is_very_thin && layer.surface.kind == ExactSurface::Kind::cone) return {};
  const bool is_final = is_well_filled(layer, cell.shape, probe);
  if (!(is_very_thin || is_final) || !is_alone(layer, values, cell.shape, probe)) return {};
  return FoundLayer{layer, is_final};
}

}  // namespace aktis
