// What pictures need to know of a scene: where its interest lies, and what each solid is to the
// eye.
#pragma once

#include "backends/render/render_params.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis::cli {

struct SolidRole {
  bool senses = false;
  bool blocks = false;  ///< its surface stops most light
  bool inert = false;   ///< its medium has no refractive index
  bool holds = false;   ///< other solids
  bool large = false;   ///< it may hide much of the detector
  bool remote = false;  ///< the world volume, a hall or the like, which is not drawn unasked
};

struct SceneAnalysis {
  SceneAnalysis(const Scene& scene, const std::vector<Source>& sources);

  const SceneData& scene;
  Bounds focus;
  std::vector<SolidRole> roles;  ///< by placed solid
  /// Sensors line the walls, and those in front would hide the rest.
  bool lined = false;

  double radius() const { return 0.5 * norm(focus.size()); }
  std::vector<VolumeParent> parents() const;
};

/// Makes a sheet of each solid whose mesh is not closed, so that its faults can be looked at.
void make_drawable(Detector& detector, Warnings& warnings);

}  // namespace aktis::cli
