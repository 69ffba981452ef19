// Maps, predictions and fits.
#include <limits>

#include "drivers/app/maps/fit.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/maps/predict.hpp"
#include "drivers/app/reconstruction/minimize.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/python/work.hpp"

namespace aktis::python {
namespace {

/// One fit may take long, and asks for rows all the while.
class PolledField final : public VisibilityField {
 public:
  PolledField(VisibilityField& field, void (*poll)()) : field_(&field), poll_(poll) {}

  const MapLayout& layout() const override { return field_->layout(); }
  VoxelRow row(std::uint32_t voxel) override {
    poll_();
    return field_->row(voxel);
  }
  bool is_point_sampled() const override { return field_->is_point_sampled(); }
  double start_points() const override { return field_->start_points(); }
  void trim_cache() override { field_->trim_cache(); }

 private:
  VisibilityField* field_;
  void (*poll_)();
};

void append(MapRows& rows, const MapRows& more) {
  rows.photons.insert(rows.photons.end(), more.photons.begin(), more.photons.end());
  rows.error.insert(rows.error.end(), more.error.begin(), more.error.end());
  python::append(rows.visibility, more.visibility);
  python::append(rows.times, more.times);
}

Simulation& simulation_around(const Call& call, const VoxelGrid& grid, const RunSettings& run) {
  cli::require_channels(call.detector.scene(), call.name);
  Simulation& simulation = call.detector.simulation({grid_bounding_source(grid)}, run);
  simulation.before_launch(call.poll);
  return simulation;
}

cli::Accepted accepted(const std::vector<std::string>& words) { return {words, "accept=\"", "\""}; }

cli::Fits fit_to(const Call& call, VisibilityField& field, const SignalColumns& signals) {
  PolledField polled(field, call.poll);
  return cli::fit_events(polled, observed_events("", signals, field.layout().channels()),
                         call.detector.config(), call.detector.scene(), call.warnings,
                         [&](std::uint64_t /*done*/) { call.poll(); });
}

cli::Fits fit_live(const Call& call, const SignalColumns& signals) {
  const Config config = call.detector.config();
  const MapSettings map =
      cli::map_of(config, call.detector.scene().detector(), call.name, call.warnings);
  Simulation& simulation = simulation_around(call, map.grid, config.run);
  LiveField field(simulation, map, layout_of(call.detector.scene(), map, config.run.velocity));
  cli::Fits fits = fit_to(call, field, signals);
  const std::string failure = cli::review_fates(field.totals(), config.run, call.warnings);
  if (!failure.empty()) throw LostLightError(failure);
  return fits;
}

}  // namespace

MemoryMap make_map(const Call& call, const Changes& changes) {
  const library::ProcessLock turn = library::SharedRuntime::turn();
  const cli::Stopwatch watch;
  const Config config =
      call.detector.config_with(changes.assignments, changes.in_memory, call.warnings);
  const MapSettings& settings =
      cli::map_of(config, call.detector.scene().detector(), call.name, call.warnings);
  Mapper mapper(simulation_around(call, settings.grid, config.run), settings);
  const Scene& scene = call.detector.scene();
  LightMap map{layout_of(scene, settings, config.run.velocity), {}};

  cli::MapRecord record = cli::record_of(config, settings, scene, call.detector.runtime());
  const std::string provenance = record.provenance;
  record.summary.warnings = call.warnings;
  record.summary.setup_seconds = watch.seconds();
  cli::MapJob job(mapper, map.layout, call.detector.index_names(), std::move(record), watch);
  job.listen([&](const MapRows& rows) { append(map.rows, rows); });
  const std::unique_ptr<cli::Chunk> chunk = job.open(0, nullptr, true);
  chunk->add({0, job.units()});
  const cli::Outcome outcome = chunk->finish({});
  call.warnings.insert(call.warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
  return {"the map", std::move(map), call.detector.index_names(),
          MapFileHeader{"map", config.run.seed, config.resolved, outcome.json, provenance,
                        outcome.failure}};
}

Results predict(const Call& call, const MemoryMap& map, const Changes& changes, bool nearest,
                bool sample, const std::vector<std::string>& accept) {
  const library::ProcessLock turn = library::SharedRuntime::turn();
  const cli::Stopwatch watch;
  const Config config =
      call.detector.config_with(changes.assignments, changes.in_memory, call.warnings);
  cli::require_light(config);
  const Scene& scene = call.detector.scene(cli::light_around(config, map.field().layout().grid));
  const cli::MapCompatibility compatibility(map.name(), map.header(), accepted(accept), config,
                                            scene, call.warnings);
  const auto expected = std::make_shared<SparseRows<float>>();
  const auto sampled = std::make_shared<SparseRows<std::uint64_t>>();
  const cli::Predicted sums = cli::predict_events(
      call.detector.runtime().backend(), map.field().map(), compatibility,
      {nearest ? Lookup::nearest : Lookup::interpolated, sample, call.poll},
      [&](const SparseRows<float>& means, const SparseRows<std::uint64_t>& counts) {
        append(*expected, means);
        append(*sampled, counts);
      });
  Results results{{}, cli::summary_object(sums, watch.seconds(), call.warnings).text(), ""};
  add_sparse("expected", expected, *expected, results.arrays);
  if (sample) add_sparse("sampled", sampled, *sampled, results.arrays);
  return results;
}

Arrays fit(const Call& call, const SignalColumns& signals, const MemoryMap* map,
           const std::vector<std::string>& accept) {
  require_minimizer();
  const library::ProcessLock turn = library::SharedRuntime::turn();
  if (map != nullptr) {
    cli::check_fit({map->name(), map->header(), accepted(accept), call.detector.config(),
                    call.detector.scene(), call.warnings},
                   map->field().layout());
  }
  cli::Fits fits = map != nullptr ? fit_to(call, map->field(), signals) : fit_live(call, signals);
  cli::warn_of_open_fits(fits, call.warnings);
  for (Fit& row : fits.rows) {
    if (!fits.timed) row.time = std::numeric_limits<double>::quiet_NaN();
  }
  const SharedRows<Fit> rows = shared(std::move(fits.rows));
  return {{"fits/event", rows(&Fit::event)},
          {"fits/position", rows(&Fit::position)},
          {"fits/time", rows(&Fit::time)},
          {"fits/photons", rows(&Fit::photons)},
          {"fits/log_likelihood", rows(&Fit::log_likelihood)},
          {"fits/converged", rows(&Fit::converged)}};
}

}  // namespace aktis::python
