// A config's sources, as light that a map can carry.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "backends/maps/predict/host_locator.hpp"
#include "backends/maps/start_region.hpp"
#include "backends/sources/steps/substep.hpp"
#include "core/base/error.hpp"
#include "core/physics/emission/emission_tables.hpp"
#include "core/physics/emission/quantiles.hpp"

namespace aktis {

/// Isotropic light, spread evenly along a line that lies in one medium.
struct Deposit {
  Vec3d start, end;
  double photons = 0;  ///< their mean number
  std::uint32_t medium = 0;
};

/// In mean numbers of photons.
struct EventDeposits {
  std::vector<Deposit> deposits;  ///< in the region in which the map's photons start
  double outside_region = 0;      ///< isotropic light from outside that region
  double cherenkov = 0;
  std::uint64_t count = 0;  ///< of the points and steps that give isotropic light
};

/// Cuts steps at faces and finds their light, with the code that a run uses.
class DepositFinder {
 public:
  /// Is told of each spectrum once, with a source that has it, and the material that gives it or
  /// else null. It may throw.
  using SpectrumCheck = std::function<void(const Source&, const Material*, const Quantiles&)>;

  /// What its arguments refer to must outlive it. Throws InputError for a source that is neither an
  /// isotropic point nor steps.
  DepositFinder(const std::vector<Source>& sources, const Scene& scene, const HostLocator& locator,
                const StartView& start, SpectrumCheck check);

  /// Good until the next call.
  const EventDeposits& of(std::uint64_t event);

 private:
  void add_point(const Source& source);
  void add_step(const Source& source, const ParticleStep& step);
  /// The mean number of photons of each of `stretches_`.
  const std::vector<double>& means(const ParticleStep& step, Radiation kind);
  void check_spectrum(const Source& source, const Stretch& stretch);

  const std::vector<Source>* sources_;
  const std::vector<Material>* materials_;
  const HostLocator* locator_;
  StartView start_;
  SpectrumCheck check_;
  OpticsTables spectra_{{}, {}, Velocity::phase};
  ScintillationTables scintillation_;
  CherenkovTables cherenkov_;
  StepPhysics physics_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> checked_fluors_;  ///< the first, and how many
  std::set<const Source*> checked_points_;
  bool varies_ = false;  ///< from event to event
  bool known_ = false;
  EventDeposits light_;
  std::vector<Stretch> stretches_;  ///< of the step in hand
  std::vector<double> means_;
};

}  // namespace aktis
