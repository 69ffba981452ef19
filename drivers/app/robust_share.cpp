#include "drivers/app/robust_share.hpp"

#include <algorithm>
#include <map>

#include "backends/transport/scoring/robust_scorer.hpp"

namespace aktis::app {
namespace {

constexpr std::uint64_t sample_parts = 128, photons_per_part = 64;
/// With these, the sample takes about a second at most, even if its light is trapped.
constexpr std::uint64_t enough_sampled_steps = 200'000;
constexpr std::uint32_t longest_sampled_history = 4'000;

std::vector<Source> sources_without_guns(const Config& config) {
  std::vector<Source> sources;
  for (const Source& source : config.sources) {
    if (may_emit(source) && !std::holds_alternative<ParticleGun>(source.kind)) {
      sources.push_back(source);
    }
  }
  return sources;
}

/// GDML files often give each placement of a logical volume a name of its own.
const std::string& name_for_all_copies(const Scene& scene, std::uint32_t placed) {
  const std::optional<VolumeTree>& tree = scene.detector().tree;
  if (!tree) return scene.solid(placed).name;
  const PathStep last = scene.path(placed).back();
  return tree->logical[tree->physical[last.physical].copies[last.copy].logical].name;
}

std::vector<RobustShare::Solid> steps_by_name(const Scene& scene,
                                              const std::vector<std::uint64_t>& by_volume) {
  std::map<std::string, std::uint64_t> sums;
  for (std::uint32_t volume = 0; volume < by_volume.size(); ++volume) {
    if (by_volume[volume] == 0) continue;
    sums[volume == 0 ? "" : name_for_all_copies(scene, volume - 1)] += by_volume[volume];
  }
  std::vector<RobustShare::Solid> solids;
  solids.reserve(sums.size());
  for (const auto& [name, steps] : sums) solids.push_back({name, steps});
  std::stable_sort(solids.begin(), solids.end(),
                   [](const auto& a, const auto& b) { return a.steps > b.steps; });
  return solids;
}

}  // namespace

RobustShare sample_robust_share(const LoadedDetector& detector) {
  const Config& config = detector.config();
  const std::vector<Source> sources = sources_without_guns(config);
  RunSettings settings = config.run;
  settings.max_steps = std::min(settings.max_steps, longest_sampled_history);
  std::optional<Simulation> simulation;
  if (!sources.empty()) {
    Warnings left_for_a_run;
    simulation.emplace("serial", detector.scene(), sources, settings, left_for_a_run);
  }
  const std::uint64_t photons = simulation ? simulation->photons() : 0;
  if (photons == 0) throw InputError("", "the config has no photons, other than a particle gun's");
  RobustScorer scorer("serial", detector.scene());
  simulation->attach(scorer);

  // The run is cut into equal parts, each of which gives its first photons. The stride is odd and
  // near the golden section, so it visits every part, and the first few lie far apart.
  constexpr std::uint64_t stride = 79;
  const auto start_of = [&](std::uint64_t part) {
    return photons / sample_parts * part + std::min(part, photons % sample_parts);
  };
  RobustShare share;
  for (std::uint64_t i = 0; i < sample_parts && share.steps < enough_sampled_steps; ++i) {
    const std::uint64_t part = i * stride % sample_parts, first = start_of(part);
    const Totals totals =
        simulation->run(first, std::min(photons_per_part, start_of(part + 1) - first));
    share.photons += totals.photons;
    share.steps += totals.steps;
  }
  share.solids = steps_by_name(detector.scene(), scorer.by_volume());
  for (const RobustShare::Solid& solid : share.solids) share.robust_steps += solid.steps;
  return share;
}

}  // namespace aktis::app
