// Tracks and marks, drawn over a picture.
#pragma once

#include "backends/render/shot.hpp"
#include "io/pictures/canvas.hpp"
#include "io/pictures/event_light.hpp"

namespace aktis::cli {

struct Mark {
  static constexpr Paint fault = 0xff3c3c, note = 0xffc83c, lost = 0xff50dc;

  Vec3d position;
  Paint paint = fault;
  std::string text;
};

/// Opaque faces hide them. The image must have its depths.
void draw_tracks(Canvas& canvas, const Lens& lens, const std::vector<TrackPiece>& pieces);

/// Nothing hides them.
void draw_marks(Canvas& canvas, const Lens& lens, const std::vector<Mark>& marks);

}  // namespace aktis::cli
