// Gives each solid its colour and opacity.
#pragma once

#include "backends/render/renderer.hpp"
#include "drivers/app/render/request.hpp"
#include "drivers/app/render/scene_analysis.hpp"
#include "io/images/legend.hpp"

namespace aktis::app {

struct Styling {
  StyleTables style_tables;  ///< without the channels' colours
  std::vector<Swatch> swatches;
};

/// Throws ArgumentError for a pattern that matches no solid's name.
Styling styling_of(const SceneAnalysis& analysis, const Style& style, Colouring colouring);

}  // namespace aktis::app
