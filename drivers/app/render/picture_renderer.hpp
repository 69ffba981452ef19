// A detector, and perhaps a run, ready to be drawn again and again.
#pragma once

#include "drivers/app/render/framing.hpp"
#include "drivers/app/render/overlay.hpp"
#include "drivers/app/render/render_input.hpp"
#include "drivers/app/render/styling.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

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

class PictureRenderer {
 public:
  /// Later calls may add to `warnings`. They, and what the exhibit refers to, must outlive this.
  PictureRenderer(RenderInput input, std::string backend, Warnings& warnings);

  const SceneAnalysis& analysis() const { return analysis_; }
  const RunReader* run() const { return run_; }
  std::uint64_t events() const { return events_; }  ///< of the run

  /// Readies the device, unless it is ready for the same. Throws InputError for what cannot be
  /// shown. `between_batches` of a lit picture's photons may throw too.
  const Display& prepare(const Request& request, const std::function<void()>& between_batches = {});
  /// The rows of a prepared request's shot, without what is drawn over them.
  RenderedRows expose(const Request& request, const RenderParams& params);
  /// Those rows, complete.
  Image finish(const Request& request, const Framing& framing, const RenderedRows& rendered) const;

  /// What the last prepared request shows at a pixel, nearest first.
  JsonOutput pick(const RenderParams& params, float x, float y) const;

 private:
  RenderScene render_scene(const GeometryView& geometry, const VolumeParent* parents) const;
  void match_run();
  Display display_of(const Style& style);
  void add_light(const Style& style, Display& display) const;
  void add_tracks(const Style& style, Display& display) const;
  void add_marks(const Style& style, Display& display);
  void shine(std::uint64_t photons, const std::function<void()>& between_batches);

  Warnings& warnings_;
  RenderInput input_;
  std::string backend_;
  const Scene& scene_;
  SceneAnalysis analysis_;
  std::vector<VolumeParent> parents_;
  DeviceTables tables_;
  const RunReader* run_;
  std::uint64_t events_ = 0;
  DeviceScene stage_;
  std::unique_ptr<Renderer> renderer_;

  std::optional<std::string> style_;  ///< of `display_`
  Display display_;
  std::optional<std::vector<Mark>> faults_;
  std::uint64_t photons_ = 0;  ///< that the stored light was asked for
};

}  // namespace aktis::cli
