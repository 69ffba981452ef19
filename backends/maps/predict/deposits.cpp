#include "backends/maps/predict/deposits.hpp"

#include <algorithm>
#include <numeric>

namespace aktis {

DepositFinder::DepositFinder(const std::vector<Source>& sources, const Scene& scene,
                             const HostLocator& locator, const StartView& start,
                             SpectrumCheck check)
    : sources_(&sources),
      materials_(&scene.detector().materials),
      locator_(&locator),
      start_(start),
      check_(std::move(check)),
      scintillation_(*materials_, spectra_),
      cherenkov_(*materials_),
      physics_{cherenkov_.view(InPlace{}),
               scintillation_.view(InPlace{}),
               spectra_.view(InPlace{}),
               {}} {
  for (const Source& source : sources) {
    if (const auto* steps = std::get_if<Steps>(&source.kind)) {
      varies_ = varies_ || steps->events.has_value();
    } else if (!std::holds_alternative<PointOrBeam>(source.kind) || source.direction) {
      throw InputError(source.where,
                       "a map predicts only the light of isotropic points and of scintillating "
                       "steps; simulate this source in a run instead");
    }
  }
}

const EventDeposits& DepositFinder::of(std::uint64_t event) {
  if (std::exchange(cached_, true) && !varies_) return light_;
  light_ = {};
  for (const Source& source : *sources_) {
    const auto* steps = std::get_if<Steps>(&source.kind);
    if (steps == nullptr) {
      add_point(source);
      continue;
    }
    physics_.wanted[cherenkov_light] = steps->cherenkov;
    physics_.wanted[scintillation_light] = steps->scintillation;
    const std::uint64_t own = steps->events ? event : 0;
    auto row = std::partition_point(steps->rows->begin(), steps->rows->end(),
                                    [&](const ParticleStep& step) { return step.event < own; });
    for (; row != steps->rows->end() && row->event == own; ++row) add_step(source, *row);
  }
  return light_;
}

void DepositFinder::add_point(const Source& source) {
  if (source.photons == 0) return;
  ++light_.count;
  const auto photons = static_cast<double>(source.photons);
  const Location at = locator_->find(source.position);
  if (!start_.holds(at)) {
    light_.outside_region += photons;
    return;
  }
  if (checked_points_.insert(&source).second) {
    check_(source, nullptr, quantiles_of(source.wavelength));
  }
  light_.deposits.push_back({source.position, source.position, photons, at.medium});
}

void DepositFinder::add_step(const Source& source, const ParticleStep& step) {
  if (!physics_.may_emit(step, cherenkov_light) && !physics_.may_emit(step, scintillation_light)) {
    return;
  }
  substeps_.clear();
  cut_step(locator_->geometry, locator_->locator_grid, step, [&](const StepCut& cut) {
    substeps_.push_back(
        make_substep(physics_, step, cut, substeps_.empty() ? 0 : substeps_.back().to,
                     locator_->locator_grid.start_volume(locator_->geometry, cut.start), 0));
  });
  StepLight& total = step_light_[&source];
  total.usages.resize(materials_->size());
  for (const double photons : means(step, cherenkov_light)) {
    light_.cherenkov += photons;
    total.photons += photons;
  }

  const std::vector<double>& photons = means(step, scintillation_light);
  bool emits = false;
  for (std::size_t i = 0; i < substeps_.size(); ++i) {
    const SubStep& substep = substeps_[i];
    if (substep.material == none) continue;
    total.photons += photons[i];
    total.usages[substep.material].omitted_ticks +=
        MaterialUsage::ticks(physics_.omitted_cherenkov(step, substep));
    // Outside the world, a run's photons escape at once.
    if (photons[i] <= 0 || substep.volume == none) continue;
    emits = true;
    if (!start_.holds(substep.volume, substep.medium)) {
      light_.outside_region += photons[i];
      continue;
    }
    if (checked_components_.emplace(substep.first_component, substep.components).second) {
      const DecayComponent* first = physics_.scintillation.components + substep.first_component;
      check_(source, &(*materials_)[substep.material],
             quantiles_of(physics_.spectra, first, substep.components));
    }
    light_.deposits.push_back({substep.origin, substep.position_at(1), photons[i], substep.medium});
  }
  if (emits) ++light_.count;
}

const std::vector<double>& DepositFinder::means(const ParticleStep& step, LightKind kind) {
  means_.clear();
  for (const SubStep& substep : substeps_) means_.push_back(physics_.mean(step, substep, kind));
  const std::uint32_t given = StepPhysics::given_count(step, kind);
  const double total = std::accumulate(means_.begin(), means_.end(), 0.0);
  if (given != none && total > 0) {
    for (double& mean : means_) mean *= given / total;
  }
  return means_;
}

void DepositFinder::check_plain_indices(Warnings& warnings, bool accepted) const {
  for (const auto& [source, light] : step_light_) {
    aktis::check_plain_indices(*source, *materials_, light.usages, light.photons, warnings,
                               accepted);
  }
}

}  // namespace aktis
