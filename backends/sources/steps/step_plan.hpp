// What the host works out about a source of steps, and its messages.
#pragma once

#include "backends/sources/event_counts.hpp"
#include "core/base/error.hpp"
#include "core/model/run_settings.hpp"
#include "geometry/bvh/bounds.hpp"

namespace aktis {

/// The one step of a track.
Steps steps_of(const Source& source, const CherenkovTrack& track);

/// It refers to its arguments.
class StepPlan {
 public:
  /// Throws std::invalid_argument for rows that are out of order or name no material.
  StepPlan(const Source& source, const Steps& steps, std::uint64_t events,
           const std::vector<Material>& materials);

  /// Throws InputError if there would be too many counts to draw.
  void require_room(std::uint64_t stretches) const;
  /// Unless the steps came with their numbers of photons.
  void warn_of_no_light(Warnings& warnings) const;
  /// Takes the rows of a StepTrouble.
  void report(std::uint32_t too_bright, std::uint32_t dark, Warnings& warnings) const;

  std::size_t rows = 0;       ///< those of the run's events
  std::uint64_t repeats = 1;  ///< of all rows
  EventCounts rows_by_event;  ///< none, if the rows are repeated in every event
  Bounds bounds;              ///< of their starts

 private:
  std::string name_of(std::uint32_t row) const;

  const Source* source_;
  const Steps* steps_;
};

}  // namespace aktis
