// Gives each solid its colour and opacity.
#pragma once

#include "backends/render/renderer.hpp"
#include "drivers/pictures/request.hpp"
#include "drivers/pictures/subject.hpp"
#include "io/pictures/key.hpp"

namespace aktis::cli {

struct Outfit {
  Dress dress;  ///< without the channels' colours
  std::vector<Swatch> swatches;
};

/// Throws InputError for a pattern that matches no solid's name.
Outfit outfit_of(const Subject& subject, const Style& style, Colouring colouring);

}  // namespace aktis::cli
