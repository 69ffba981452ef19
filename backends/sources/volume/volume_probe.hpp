// Locates points with respect to one volume, on the host. Points are in the volume's frame.
#pragma once

#include <optional>

#include "backends/sources/volume/convex_cell.hpp"
#include "backends/sources/volume/region_volumes.hpp"

namespace aktis {

class VolumeProbe {
 public:
  struct Point {
    Vec3d position;
    PointState state;
  };

  /// `scene` and `limits` must outlive it. `medium` is the region's, or none for any.
  VolumeProbe(const SceneData& scene, const VolumeCopy& copy,
              const std::vector<LimitingVolume>& limits, std::uint32_t medium);

  bool in_region(const PointState& state) const {
    return state.in_volume() && (medium_ == none || state.medium == medium_);
  }

  /// Nothing for a point on a face.
  std::optional<PointState> state_at(const Vec3d& point);
  /// At any point of a cell that holds no face; nothing if that is too thin to tell.
  std::optional<PointState> state_in(const ConvexCell& cell);
  /// A point outside all daughters, in the cell or near it, and in the region if a few tries find
  /// one.
  Point anchor_for(const ConvexCell& cell);

 private:
  Uniforms draw() { return draw_uniforms(0, {draws_++}, 0, 0); }
  Vec3d point_in(const ConvexCell& cell);
  /// As given by the sheets in the volume. The point is in the world's frame.
  std::uint32_t medium_at(const Vec3d& point, bool in_volume);

  const SceneData* scene_;
  VolumeCopy copy_;
  const LimitingVolume* limits_;
  std::uint32_t medium_;
  int exclusions_far_away_ = 0;
  bool has_sheets_ = false;
  std::uint64_t draws_ = 0;
  std::vector<Location> known_;  ///< the last few points in the volume whose medium was found
};

}  // namespace aktis
