// aktis map
#include "drivers/app/maps/map.hpp"
#include "backends/bvh/device_bvh_builder.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/parallel/distributor.hpp"

namespace aktis::cli {
namespace {

ExitStatus make_map(const Arguments& arguments) {
  const Stopwatch watch;
  Distributor distributor(arguments);
  Warnings warnings;
  Config config = load_config(arguments, warnings);
  const MapSettings& map = map_of(config, config.detector, *arguments.config, warnings);
  distributor.prepare("map", config, arguments.value("output"));
  const Stopwatch startup;
  const Runtime runtime = distributor.start_runtime();
  const double startup_seconds = startup.seconds();
  const Scene scene = make_map_scene(std::move(config.detector), map.grid, warnings,
                                     DeviceBvhBuilder(runtime.backend()));
  require_channels(scene, *arguments.config);
  const IndexNames index_names = index_names_of(scene, config.channel_ids);
  const MapLayout layout = layout_of(scene, map, config.run.velocity);

  Simulation simulation(runtime.backend(), scene, config.run);
  simulation.on_warning([](const std::string& warning) { report_warnings({warning}); });
  Mapper mapper(simulation, map);
  if (distributor.leads()) {
    report_warnings(warnings);
    if (!arguments.has("output")) report("note", "without -o FILE, the map is not saved");
  }

  MapRecord record = record_of(config, map, scene, runtime);
  record.summary.warnings = warnings;
  record.summary.startup_seconds = startup_seconds;
  record.summary.setup_seconds = watch.seconds() - startup_seconds;
  MapJob job(mapper, layout, index_names, std::move(record), watch);
  distributor.run(job, merge_maps);
  return ExitStatus::done;
}

}  // namespace

Command map_command() {
  std::vector<Option> options = distribution_options();
  options.insert(options.begin(), {"output,o", "FILE", "the HDF5 file to write"});
  return {"map",    "find each channel's visibility from every voxel of a grid",
          options,  make_map,
          "CONFIG", merge_maps};
}

}  // namespace aktis::cli
