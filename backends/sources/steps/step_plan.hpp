// The host's part of setting up a source of steps: its events, its limits and its messages.
#pragma once

#include "backends/sources/event_counts.hpp"
#include "core/base/error.hpp"
#include "core/model/run_settings.hpp"
#include "geometry/bvh/bounds.hpp"

namespace aktis {

/// Expresses a Cherenkov track as one step.
Steps steps_of(const Source& source, const CherenkovTrack& track);

/// The first row that has each kind of problem.
struct StepProblems {
  std::uint32_t too_many_photons = none;
  std::uint32_t without_light =
      none;  ///< it gives a count of photons that its material cannot make
};

/// The rows of a source of steps that a run uses. The source and the steps must outlive the plan.
class StepPlan {
 public:
  /// Throws std::invalid_argument for rows that are out of order or name no material.
  StepPlan(const Source& source, const Steps& steps, std::uint64_t events,
           const std::vector<Material>& materials);

  /// Throws InputError if there would be too many counts to draw.
  void check_size(std::uint64_t substeps) const;
  /// Warns that the source makes no photons, unless its steps came with their photon counts.
  void warn_of_no_light(Warnings& warnings) const;
  /// Throws InputError for a row with too many photons, and warns of one without light.
  void report(const StepProblems& problems, Warnings& warnings) const;

  std::size_t rows = 0;       ///< the number of rows in the run's events
  std::uint64_t repeats = 1;  ///< how often all rows are used
  EventCounts rows_by_event;  ///< empty if the rows are repeated in every event
  Bounds bounds;              ///< of the starts of the steps

 private:
  const Source* source_;
  const Steps* steps_;
};

}  // namespace aktis
