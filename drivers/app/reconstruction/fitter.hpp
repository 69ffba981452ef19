// Finds the flash that best explains an event.
#pragma once

#include "drivers/app/reconstruction/likelihood.hpp"

namespace aktis {

struct Fit {
  std::uint32_t event = 0;
  Vec3d position;
  double time = 0;  ///< 0 if the field has no times
  double photons = 0;
  double log_likelihood = 0;
  bool converged = false;
  bool on_edge = false;  ///< on the edge of the voxels with photons; not converged then
};

/// A maximum-likelihood fit. Its result for an event does not depend on the events before it.
class Fitter {
 public:
  /// `field` and `model` must outlive it. `poll` is called at each trial of a flash, since one fit
  /// may take long. Throws InputError if no light gets from the field to any channel.
  Fitter(VisibilityField& field, const DetectorModel& model, std::function<void()> poll);

  Fit fit(const ObservedEvent& event);

 private:
  /// Takes the start points from a lattice of about `count` voxels. Returns whether the lattice was
  /// the whole grid.
  bool choose_start_points(double count);
  /// Whether the flash lies on the edge of the voxels that have photons, or is as likely there.
  bool is_on_edge(EventLikelihood& likelihood, const Flash& flash, double log_likelihood) const;

  VisibilityField* field_;
  const DetectorModel* model_;
  std::function<void()> poll_;
  std::vector<Vec3d> start_points_;
  Vec3d spacing_;  ///< of the start points
};

}  // namespace aktis
