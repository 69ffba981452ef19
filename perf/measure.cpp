#include "perf/measure.hpp"

#include <algorithm>
#include <cmath>

#include "backends/bvh/device_bvh_builder.hpp"
#include "backends/device/random_benchmark.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis::perf {
namespace {

Config read(const Workload& workload, const Plan& plan, Warnings& warnings) {
  Config config = workload.read(warnings);
  double photons = 0;
  for (const Source& source : config.sources) {
    photons += static_cast<double>(source.photons) * static_cast<double>(config.run.events);
  }
  if (photons == 0) {
    throw InputError(workload.name,
                     "has no source with a number of photons to time; for steps, listed photons or "
                     "a particle gun, take the speed from the summary of `aktis run`");
  }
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
      : scene(std::move(config.detector), config.sources, warnings, DeviceBvhBuilder(plan.backend)),
        simulation(plan.backend, scene, config.sources, config.run, warnings) {}
};

struct Runs {
  Totals totals;
  std::vector<double> transport, whole;  ///< seconds
};

Runs repeat(Simulation& simulation, std::uint64_t photons, const Keep& keep, const Plan& plan) {
  Runs runs{simulation.run(0, photons, keep), {}, {}};
  for (std::uint64_t i = 0; i < plan.repeats; ++i) {
    const app::Stopwatch watch;
    const Totals totals = simulation.run(0, photons, keep);
    runs.whole.push_back(watch.seconds());
    runs.transport.push_back(totals.transport_seconds);
    if (totals.digest != runs.totals.digest) {
      throw std::runtime_error("two runs of the same photons gave different digests");
    }
  }
  return runs;
}

constexpr Keep keep_hits{true, false, false};

std::vector<LaunchRate> time_launches(Simulation& simulation, const Plan& plan) {
  std::vector<LaunchRate> rates;
  const std::uint64_t most = std::min(simulation.photons(), simulation.batch());
  for (std::uint64_t size = 10; size / 10 < most; size *= 10) {
    const std::uint64_t photons = std::min(size, most);
    const Runs runs = repeat(simulation, photons, keep_hits, plan);
    rates.push_back({photons, rate(photons, runs.transport), rate(photons, runs.whole)});
  }
  return rates;
}

Source list_photons(Simulation& simulation) {
  const auto columns = std::make_shared<PhotonColumns>();
  simulation.run({false, true, false}, [&](const Batch& batch) {
    for (const PhotonState& state : batch.initial) {
      columns->position.push_back(state.position);
      columns->direction.push_back(state.direction);
      columns->polarization.push_back(state.polarization);
      columns->wavelength.push_back(state.wavelength);
      columns->time.push_back(state.time);
    }
  });
  return make_source("the listed photons", PhotonList{columns});
}

/// It replaces the sources. Each repeat takes the list anew, or its rows would stay on the device.
ListedRate time_listed(Simulation& simulation, const Plan& plan) {
  const std::vector<Source> sources{list_photons(simulation)};
  std::vector<double> setup, whole;
  for (std::uint64_t i = 0; i < plan.repeats; ++i) {
    Warnings repeated;
    setup.push_back(seconds_of([&] { simulation.set_sources(sources, 1, repeated); }));
    whole.push_back(seconds_of([&] { simulation.run(keep_hits); }));
  }
  return {rate(simulation.photons(), whole), spread_of(setup)};
}

void time_transport(const Workload& workload, const Plan& plan, Measurement& result) {
  Prepared prepared(read(workload, plan, result.warnings), plan, result.warnings);
  const Runs runs = repeat(prepared.simulation, prepared.simulation.photons(), keep_hits, plan);
  result.statistics = prepared.scene.statistics();
  result.totals = runs.totals;
  result.photons = rate(runs.totals.photons, runs.transport);
  result.steps = rate(runs.totals.steps, runs.transport);
  result.delivered = rate(runs.totals.photons, runs.whole);
  if (plan.with.launches) result.launches = time_launches(prepared.simulation, plan);
  if (plan.with.listed) result.listed = time_listed(prepared.simulation, plan);
  if (plan.with.flat && result.statistics.triangles > 0) {
    result.flat = time_flat_bvh(prepared.scene, DeviceBvhBuilder(plan.backend), plan.repeats);
  }
}

Spread time_rays(const Workload& workload, const Plan& plan) {
  Warnings repeated;
  Prepared prepared(first_flights(read(workload, plan, repeated)), plan, repeated);
  const Runs runs = repeat(prepared.simulation, prepared.simulation.photons(), {}, plan);
  return rate(runs.totals.photons, runs.transport);
}

Spread time_setup(const Workload& workload, const Plan& plan) {
  std::vector<double> seconds;
  for (std::uint64_t i = 0; i < plan.repeats; ++i) {
    Warnings repeated;
    const app::Stopwatch watch;
    const Prepared prepared(read(workload, plan, repeated), plan, repeated);
    seconds.push_back(watch.seconds());
  }
  return spread_of(std::move(seconds));
}

}  // namespace

void require_timeable(const Workload& workload, const Plan& plan) {
  Warnings later;
  read(workload, plan, later);
}

Measurement measure(const Workload& workload, const Plan& plan) {
  Measurement result;
  result.name = workload.name;
  time_transport(workload, plan, result);
  result.rays = time_rays(workload, plan);
  result.setup_seconds = time_setup(workload, plan);
  if (plan.with.embree) {
    Warnings repeated;
    result.embree = compare_with_embree(read(workload, plan, repeated), plan.repeats);
  }
  return result;
}

Spread time_random_numbers(const Plan& plan) {
  constexpr std::uint32_t steps = 256, numbers = sizeof(Uniforms) / sizeof(float);
  std::uint32_t photons = 1U << 10U;
  const auto draw = [&] { sum_of_draws(plan.backend, photons, steps); };
  draw();
  while (photons < 1U << 30U && seconds_of(draw) < 0.05) photons *= 2;
  std::vector<double> seconds(plan.repeats);
  for (double& value : seconds) value = seconds_of(draw);
  return rate(std::uint64_t{photons} * steps * numbers, seconds);
}

}  // namespace aktis::perf
