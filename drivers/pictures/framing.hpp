// Sets up the camera and the cut.
#pragma once

#include "drivers/pictures/request.hpp"
#include "drivers/pictures/subject.hpp"

namespace aktis::cli {

struct Framing {
  Shot shot;  ///< of all rows
  Vec3d position, target;
  Request::Cutting cutting = Request::Cutting::none;  ///< never automatic
};

/// Throws InputError for a camera that sits on its target.
Framing frame(const Subject& subject, const Request& request);

}  // namespace aktis::cli
