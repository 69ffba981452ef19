// Draws a detector, and perhaps a run of it, any number of times.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/render/framing.hpp"
#include "drivers/app/render/overlay.hpp"
#include "drivers/app/render/styling.hpp"
#include "geometry/check/check.hpp"
#include "io/results/json.hpp"

namespace aktis::app {

/// All that follows from a Style.
struct Display {
  Colouring colouring = Colouring::solid;
  EventChoice events;
  Styling styling;
  std::optional<ChannelLight> light;
  std::vector<TrackSegment> tracks;
  std::vector<Mark> marks;
  std::vector<ColourScale> scales;
  std::string title, caption;
};

/// A picture takes three calls: `prepare`, then `draw_rows` for all rows or some, then `finish`.
class PictureRenderer {
 public:
  /// `run` may be null. It, `detector` and `warnings` must outlive this. `check` gives the faults
  /// to mark; by default it checks `detector`.
  PictureRenderer(LoadedDetector& detector, const RunColumns* run, Warnings& warnings,
                  std::function<Findings()> check = {});

  const SceneAnalysis& analysis() const { return analysis_; }

  /// Uploads the request's style and light, unless the device has them. Throws InputError for what
  /// cannot be shown.
  const Display& prepare(const RenderRequest& request);
  /// The rows that `params` name, without tracks, marks and the legend.
  RenderedRows draw_rows(const RenderRequest& request, const RenderParams& params);
  /// Adds those three.
  Image finish(const RenderRequest& request, const Framing& framing,
               const RenderedRows& rendered) const;

  /// All three calls, in strips between which the front end is polled.
  Image draw(const RenderRequest& request);

  /// The faces that the last prepared request shows at a pixel, nearest first.
  JsonOutput pick(const RenderParams& params, float x, float y) const;

 private:
  RenderScene render_scene(const GeometryView& geometry, const VolumeParent* parents) const;
  void match_run();
  Display display_of(const Style& style);
  void add_light(const Style& style, Display& display) const;
  void add_tracks(const Style& style, Display& display) const;
  void add_marks(const Style& style, Display& display);
  void illuminate(std::uint64_t photons);

  const LoadedDetector& detector_;
  const RunColumns* run_;
  Warnings& warnings_;
  std::function<Findings()> check_;
  const Scene& scene_;
  SceneAnalysis analysis_;
  std::vector<VolumeParent> parents_;
  DeviceTables tables_;
  DeviceScene device_scene_;
  std::unique_ptr<Renderer> renderer_;

  std::optional<Style> style_;  ///< of `display_`
  Display display_;
  std::optional<std::vector<Mark>> faults_;
  std::uint64_t photons_ = 0;  ///< that were asked for when the scene was last illuminated
};

}  // namespace aktis::app
