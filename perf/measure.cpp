#include "perf/measure.hpp"

#include <algorithm>
#include <cmath>

#include "backends/simulation.hpp"
#include "drivers/progress.hpp"

namespace aktis::perf {
namespace {

Spread spread_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t n = values.size();
  return {(values[(n - 1) / 2] + values[n / 2]) / 2, values.front(), values.back()};
}

Spread rate(std::uint64_t count, std::vector<double> seconds) {
  for (double& value : seconds) value = static_cast<double>(count) / value;
  return spread_of(std::move(seconds));
}

Config read(const Workload& workload, const Plan& plan, Warnings& warnings) {
  Config config = workload.read(warnings);
  double photons = 0;
  for (const Source& source : config.sources) {
    photons += static_cast<double>(source.photons) * static_cast<double>(config.run.events);
  }
  if (photons == 0) throw InputError(workload.name, "has no photons to time");
  if (!plan.photons) return config;
  for (Source& source : config.sources) {
    if (source.photons == 0) continue;
    const double share = static_cast<double>(source.photons) / photons;
    source.photons = std::max(1LL, std::llround(share * static_cast<double>(*plan.photons)));
  }
  return config;
}

Config first_flights(Config config) {
  for (Material& material : config.detector.materials) {
    material = {material.name, material.refractive_index, {}, {}, {}};
  }
  config.run.max_steps = 1;
  return config;
}

/// A config, ready to run.
struct Prepared {
  Scene scene;
  Simulation simulation;

  Prepared(Config config, const Plan& plan, Warnings& warnings)
      : scene(std::move(config.detector), config.sources, warnings),
        simulation(plan.backend, scene, config.sources, config.run, warnings) {}
};

struct Runs {
  Totals totals;
  std::vector<double> transport, whole;  ///< seconds
};

Runs repeat(Simulation& simulation, const Keep& keep, const Plan& plan) {
  Runs runs{simulation.run(keep), {}, {}};
  for (std::uint64_t i = 0; i < plan.repeats; ++i) {
    const cli::Stopwatch watch;
    const Totals totals = simulation.run(keep);
    runs.whole.push_back(watch.seconds());
    runs.transport.push_back(totals.transport_seconds);
    if (totals.digest != runs.totals.digest) {
      throw std::runtime_error("two runs of the same photons gave different digests");
    }
  }
  return runs;
}

void time_transport(const Workload& workload, const Plan& plan, Measurement& result) {
  Prepared prepared(read(workload, plan, result.warnings), plan, result.warnings);
  const Runs runs = repeat(prepared.simulation, {true, false, false}, plan);
  result.figures = prepared.scene.figures();
  result.totals = runs.totals;
  result.photons = rate(runs.totals.photons, runs.transport);
  result.steps = rate(runs.totals.steps, runs.transport);
  result.delivered = rate(runs.totals.photons, runs.whole);
}

Spread time_rays(const Workload& workload, const Plan& plan) {
  Warnings repeated;
  Prepared prepared(first_flights(read(workload, plan, repeated)), plan, repeated);
  const Runs runs = repeat(prepared.simulation, {}, plan);
  return rate(runs.totals.photons, runs.transport);
}

Spread time_setup(const Workload& workload, const Plan& plan) {
  std::vector<double> seconds;
  for (std::uint64_t i = 0; i < plan.repeats; ++i) {
    Warnings repeated;
    const cli::Stopwatch watch;
    const Prepared prepared(read(workload, plan, repeated), plan, repeated);
    seconds.push_back(watch.seconds());
  }
  return spread_of(std::move(seconds));
}

}  // namespace

Measurement measure(const Workload& workload, const Plan& plan) {
  Measurement result;
  result.name = workload.name;
  time_transport(workload, plan, result);
  result.rays = time_rays(workload, plan);
  result.setup_seconds = time_setup(workload, plan);
  return result;
}

}  // namespace aktis::perf
