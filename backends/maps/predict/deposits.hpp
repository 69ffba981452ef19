// Turns a config's sources into the isotropic light that a map can predict.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "backends/maps/predict/host_locator.hpp"
#include "backends/maps/start_region.hpp"
#include "backends/sources/steps/material_usage.hpp"
#include "backends/sources/steps/substep.hpp"
#include "core/physics/emission/emission_tables.hpp"
#include "core/physics/emission/quantiles.hpp"

namespace aktis {

/// Isotropic light, spread evenly along a line that lies in one medium.
struct Deposit {
  Vec3d start, end;
  double photons = 0;  ///< their mean number
  std::uint32_t medium = 0;
};

/// The light of one event, in mean numbers of photons.
struct EventDeposits {
  std::vector<Deposit> deposits;  ///< in the region in which the map's photons start
  double outside_region = 0;      ///< isotropic light from outside that region
  double cherenkov = 0;
  std::uint64_t count = 0;  ///< of the points and steps that give isotropic light
};

/// Cuts steps at faces and finds their light, with the code that a run uses.
class DepositFinder {
 public:
  /// Called once for each spectrum, with a source that has it and the material that emits it, which
  /// is null for a point. It may throw.
  using SpectrumCheck = std::function<void(const Source&, const Material*, const Quantiles&)>;

  /// Everything that the arguments refer to must outlive it. Throws InputError for a source that is
  /// neither an isotropic point nor steps.
  DepositFinder(const std::vector<Source>& sources, const Scene& scene, const HostLocator& locator,
                const StartView& start, SpectrumCheck check);

  /// The result is valid until the next call.
  const EventDeposits& of(std::uint64_t event);

  /// Applies a run's rule for Cherenkov light in materials with a plain refractive index to the
  /// events so far: it warns, or throws InputError unless that is `accepted`.
  void check_plain_indices(Warnings& warnings, bool accepted) const;

 private:
  /// The light that a source's steps lack in each material, and all that they give.
  struct StepLight {
    std::vector<MaterialUsage> usages;
    double photons = 0;
  };

  void add_point(const Source& source);
  void add_step(const Source& source, const ParticleStep& step);
  /// The mean number of photons of each of `substeps_`.
  const std::vector<double>& means(const ParticleStep& step, LightKind kind);

  const std::vector<Source>* sources_;
  const std::vector<Material>* materials_;
  const HostLocator* locator_;
  StartView start_;
  SpectrumCheck check_;
  OpticsTables spectra_;
  ScintillationTables scintillation_;
  CherenkovTables cherenkov_;
  StepPhysics physics_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> checked_components_;  ///< first and count
  std::set<const Source*> checked_points_;
  std::map<const Source*, StepLight> step_light_;
  bool varies_ = false;  ///< the light differs between events
  bool cached_ = false;
  EventDeposits light_;
  std::vector<SubStep> substeps_;  ///< of the current step
  std::vector<double> means_;
};

}  // namespace aktis
