#include "drivers/geant4/offload/event_light.hpp"

#include <algorithm>
#include <numeric>

#include "core/physics/emission/scintillation.hpp"

namespace aktis::offload {
namespace {

/// Finds the shares of the scintillator's components for this particle; none if the step does not
/// scintillate.
void find_fractions(const ParticleStep& step, const std::vector<Material>& materials,
                    std::vector<double>& fractions) {
  fractions.clear();
  if (step.scintillation_photons == 0 || step.medium == none) return;
  const std::optional<Scintillation>& scintillation = materials[step.medium].scintillation;
  if (!scintillation) return;
  for (const Particle kind : {particle_kind(step.particle), Particle::electron}) {
    const auto& yields = scintillation->by_particle;
    const auto own = std::find_if(yields.begin(), yields.end(),
                                  [kind](const ParticleYield& y) { return y.particle == kind; });
    if (own == yields.end()) continue;
    fractions = own->fractions;
    break;
  }
  if (!fractions.empty()) return;
  for (const ScintillationComponent& part : scintillation->components) {
    fractions.push_back(part.fraction);
  }
}

}  // namespace

std::uint64_t EventLight::photon_count() const {
  std::uint64_t count = photons.size();
  for (const ParticleStep& step : steps) {
    count += std::uint64_t{step.cherenkov_photons} + step.scintillation_photons;
  }
  return count;
}

void divide_among_components(EventLight& light, const std::vector<Material>& materials) {
  std::vector<ParticleStep> divided;
  std::vector<double> fractions;
  for (ParticleStep step : light.steps) {
    find_fractions(step, materials, fractions);
    if (fractions.size() < 2) {
      divided.push_back(step);
      continue;
    }
    const double sum = std::accumulate(fractions.begin(), fractions.end(), 0.0);
    const std::uint32_t all = step.scintillation_photons;
    for (step.component = 0; step.component < fractions.size(); ++step.component) {
      const bool takes_the_rest = step.component == 1 && fractions.size() == 2;
      step.scintillation_photons =
          takes_the_rest ? all - step.scintillation_photons
                         : static_cast<std::uint32_t>(fractions[step.component] / sum * all);
      if (step.cherenkov_photons > 0 || step.scintillation_photons > 0) divided.push_back(step);
      step.cherenkov_photons = 0;
    }
  }
  light.steps = std::move(divided);
}

std::vector<Source> sources_of(const std::vector<const EventLight*>& events) {
  auto rows = std::make_shared<std::vector<ParticleStep>>();
  auto columns = std::make_shared<PhotonColumns>();
  columns->first_event = events.front()->event;
  for (const EventLight* light : events) {
    rows->insert(rows->end(), light->steps.begin(), light->steps.end());
    columns->first_of_event.resize(light->event - columns->first_event + 1,
                                   columns->position.size());
    for (const SinglePhoton& photon : light->photons) {
      columns->position.push_back(photon.position);
      columns->direction.push_back(photon.direction);
      columns->polarization.push_back(photon.polarization);
      columns->wavelength.push_back(photon.wavelength);
      columns->time.push_back(photon.time);
      columns->track.push_back(photon.parent);
    }
  }
  columns->first_of_event.push_back(columns->position.size());
  std::vector<Source> sources;
  if (!rows->empty()) {
    const std::uint64_t end = std::uint64_t{events.back()->event} + 1;
    sources.push_back(make_source("Geant4's steps", Steps{rows, end}));
  }
  if (!columns->position.empty()) {
    sources.push_back(make_source("Geant4's optical photons", PhotonList{columns}));
  }
  return sources;
}

}  // namespace aktis::offload
