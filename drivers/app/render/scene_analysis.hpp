// What pictures need to know of a scene: the region to show, and the role of each solid.
#pragma once

#include "backends/render/render_params.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis::app {

struct SolidRole {
  bool is_sensor = false;
  bool blocks_light = false;  ///< its surface stops most light
  bool has_no_index = false;  ///< its medium has no refractive index
  bool has_daughters = false;
  bool is_large = false;        ///< it may hide much of the detector
  bool is_surrounding = false;  ///< the world volume, a hall or the like; not drawn by default
};

struct SceneAnalysis {
  SceneAnalysis(const Scene& scene, const std::vector<Source>& sources);

  const SceneData& scene;
  Bounds focus;                  ///< around the detector proper, without its surroundings
  std::vector<SolidRole> roles;  ///< by placed solid
  /// Sensors line the walls, and those in front would hide the rest.
  bool is_lined = false;

  double radius() const { return 0.5 * norm(focus.size()); }
  std::vector<VolumeParent> parents() const;
};

/// Makes a sheet of each solid whose mesh is not closed, so that its faults can be looked at.
void make_drawable(Detector& detector, Warnings& warnings);

}  // namespace aktis::app
