// Finds the flash that best explains an event.
#pragma once

#include "drivers/app/reconstruction/likelihood.hpp"

namespace aktis {

struct Fit {
  std::uint32_t event = 0;
  Vec3d position;
  double time = 0;  ///< 0 from a field without times
  double photons = 0;
  double log_likelihood = 0;
  bool converged = false;
  bool on_edge = false;  ///< of the voxels that have photons; it has then not converged
};

/// A fit does not depend on those before it.
class Fitter {
 public:
  /// Both must outlive it. Throws InputError if no light gets from the field to any channel.
  Fitter(VisibilityField& field, const DetectorModel& model);

  Fit fit(const ObservedEvent& event);

 private:
  /// Looks at a lattice of about `count` voxels, and returns whether that was all of them.
  bool lay_seeds(double count);
  /// Whether the flash lies on a side beyond which there are no photons, or is as likely there.
  bool is_on_edge(EventLikelihood& likelihood, const Flash& flash, double log_likelihood) const;

  VisibilityField* field_;
  const DetectorModel* model_;
  std::vector<Vec3d> seeds_;
  Vec3d spacing_;  ///< of the seeds
};

}  // namespace aktis
