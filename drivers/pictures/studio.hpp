// A detector, and perhaps a run, ready to be drawn again and again.
#pragma once

#include "drivers/pictures/exhibit.hpp"
#include "drivers/pictures/framing.hpp"
#include "drivers/pictures/overlay.hpp"
#include "drivers/pictures/wardrobe.hpp"
#include "io/output/json.hpp"

namespace aktis::cli {

/// All that follows from a Style.
struct Display {
  Colouring colouring = Colouring::solid;
  EventChoice events;
  Outfit outfit;
  std::optional<ChannelLight> light;
  std::vector<TrackPiece> tracks;
  std::vector<Mark> marks;
  std::vector<Scale> scales;
  std::string title, caption;
};

class Studio {
 public:
  /// Later calls may add to `warnings`. They, and what the exhibit refers to, must outlive this.
  Studio(Exhibit exhibit, std::string backend, Warnings& warnings);

  const Subject& subject() const { return subject_; }
  const RunReader* run() const { return run_; }
  std::uint64_t events() const { return events_; }  ///< of the run

  /// Readies the device, unless it is ready for the same. Throws InputError for what cannot be
  /// shown. `between_batches` of a lit picture's photons may throw too.
  const Display& prepare(const Request& request, const std::function<void()>& between_batches = {});
  /// The rows of a prepared request's shot, without what is drawn over them.
  Exposed expose(const Request& request, const Shot& shot);
  /// Those rows, complete.
  Image finish(const Request& request, const Framing& framing, const Exposed& exposed) const;

  /// What the last prepared request shows at a pixel, nearest first.
  JsonOutput pick(const Shot& shot, float x, float y) const;

 private:
  Scenery scenery(const GeometryView& geometry, const Lineage* lineages) const;
  void match_run();
  Display display_of(const Style& style);
  void add_light(const Style& style, Display& display) const;
  void add_tracks(const Style& style, Display& display) const;
  void add_marks(const Style& style, Display& display);
  void shine(std::uint64_t photons, const std::function<void()>& between_batches);

  Warnings& warnings_;
  Exhibit exhibit_;
  std::string backend_;
  const Scene& scene_;
  Subject subject_;
  std::vector<Lineage> lineages_;
  DeviceTables tables_;
  const RunReader* run_;
  std::uint64_t events_ = 0;
  Stage stage_;
  std::unique_ptr<Renderer> renderer_;

  std::optional<std::string> style_;  ///< of `display_`
  Display display_;
  std::optional<std::vector<Mark>> faults_;
  std::uint64_t photons_ = 0;  ///< that the stored light was asked for
};

}  // namespace aktis::cli
