#include "tests/integration/sources/support.hpp"

#include "backends/sources/make_emitter.hpp"

namespace aktis::test {

Emitted emitted(const Experiment& experiment, bool follow) {
  Warnings of_scene;
  const Scene scene(experiment.detector, experiment.sources, of_scene);
  Emitted previous;
  for (const std::string& backend : backends()) {
    Emitted result;
    Simulation simulation(backend, scene, experiment.settings);
    const auto emitter = make_emitter(simulation.device_scene(), experiment.sources,
                                      experiment.settings.events, result.warnings);
    for (std::uint64_t event = 0; event < emitter->events(); ++event) {
      result.by_event.push_back(
          static_cast<double>(emitter->first_of(event + 1) - emitter->first_of(event)));
    }
    const auto receive = [&](const Batch& batch) {
      result.append(batch);
      result.ids.insert(result.ids.end(), batch.ids.begin(), batch.ids.end());
      result.hit_tracks.insert(result.hit_tracks.end(), batch.hits.track.begin(),
                               batch.hits.track.end());
    };
    if (follow) {
      result.totals = simulation.run(*emitter, 0, emitter->photons(), {true, true, false}, receive);
    }
    if (backend != backends().front()) {
      EXPECT_TRUE(previous.by_event == result.by_event) << backend;
      EXPECT_TRUE(same(previous.initial, result.initial)) << backend;
      expect_same(previous.totals, result.totals);
    }
    previous = std::move(result);
  }
  return previous;
}

Source steps(std::vector<ParticleStep> rows, std::optional<std::uint64_t> events) {
  return make_source(
      "steps", Steps{std::make_shared<const std::vector<ParticleStep>>(std::move(rows)), events});
}

testing::AssertionResult has_moments(const Samples& numbers, double mean, double variance) {
  testing::AssertionResult first = has_mean(numbers, mean);
  if (!first) return first << " as the mean";
  return has_mean(each(numbers, [&](double n) { return (n - mean) * (n - mean); }), variance)
         << " as the variance";
}

double turn_of(const Vec3d& a) { return 0.5 + std::atan2(a.y, a.x) / (2 * pi); }

}  // namespace aktis::test
