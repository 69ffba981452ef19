// Tracks and marks, drawn over a picture.
#pragma once

#include "backends/render/render_params.hpp"
#include "io/images/canvas.hpp"
#include "io/results/event_light.hpp"

namespace aktis::app {

struct Mark {
  static constexpr PackedColour fault = 0xff3c3c, note = 0xffc83c, lost = 0xff50dc;

  Vec3d position;
  PackedColour paint = fault;
  std::string text;
};

/// Opaque faces hide the tracks behind them, so the canvas's image must have its depths.
void draw_tracks(Canvas& canvas, const PinholeCamera& camera,
                 const std::vector<TrackSegment>& segments);

/// Marks are drawn in front of everything.
void draw_marks(Canvas& canvas, const PinholeCamera& camera, const std::vector<Mark>& marks);

}  // namespace aktis::app
