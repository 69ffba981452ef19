// Sets up the camera and the cut.
#pragma once

#include "drivers/app/render/request.hpp"
#include "drivers/app/render/scene_analysis.hpp"

namespace aktis::app {

struct Framing {
  RenderParams params;  ///< for the whole picture
  Vec3d position, target;
  RenderRequest::Cutting cutting = RenderRequest::Cutting::none;  ///< never automatic
};

/// Throws ArgumentError for a camera that sits on its target.
Framing frame(const SceneAnalysis& analysis, const RenderRequest& request);

}  // namespace aktis::app
