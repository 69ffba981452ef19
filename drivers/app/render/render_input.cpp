#include "drivers/app/render/render_input.hpp"

#include "drivers/app/render/scene_analysis.hpp"
#include "geometry/check/check.hpp"

namespace aktis::cli {
namespace {

Config read_any(const Arguments& arguments, Warnings& warnings) {
  return read_config(*arguments.config, arguments.values("set"), warnings, OpenSolids::keep);
}

Scene scene_of(Config& config, Warnings& warnings) {
  make_drawable(config.detector, warnings);
  return {std::move(config.detector), config.sources, warnings};
}

}  // namespace

RenderFiles::RenderFiles(const Arguments& arguments, Warnings& warnings)
    : arguments_(arguments),
      config_(read_any(arguments, warnings)),
      scene_(scene_of(config_, warnings)) {
  if (arguments.operands.empty()) return;
  run_.emplace(arguments.operands.front());
  config_.inputs.emplace_back(arguments.operands.front());
}

RenderInput RenderFiles::input() const {
  const auto check = [this] {
    Warnings again;
    Config config = read_any(arguments_, again);
    return check_detector(std::move(config.detector), config.sources, config.mesh_units);
  };
  return {*arguments_.config, scene_, config_.sources, config_.run, run_ ? &*run_ : nullptr, check};
}

}  // namespace aktis::cli
