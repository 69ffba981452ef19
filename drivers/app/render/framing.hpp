// Sets up the camera and the cut.
#pragma once

#include "drivers/app/render/request.hpp"
#include "drivers/app/render/scene_analysis.hpp"

namespace aktis::cli {

struct Framing {
  RenderParams params;  ///< of all rows
  Vec3d position, target;
  Request::Cutting cutting = Request::Cutting::none;  ///< never automatic
};

/// Throws InputError for a camera that sits on its target.
Framing frame(const SceneAnalysis& analysis, const Request& request);

}  // namespace aktis::cli
