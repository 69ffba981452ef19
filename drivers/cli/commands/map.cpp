// aktis map
#include "drivers/app/maps/map.hpp"

#include "drivers/cli/distributed.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

ExitStatus map_command(const Arguments& arguments) {
  DistributedCommand command(arguments);
  Config config = load_config(arguments, command.warnings);
  const std::vector<Source> light{grid_bounding_source(app::map_settings(config).grid)};
  app::LoadedDetector& detector =
      command.load("map", std::move(config), arguments.value("output"), light);
  app::MapJob job(detector, detector.config(), command.warnings, command.timer);
  return command.run(job, arguments.has("output") ? "" : "without -o FILE, the map is not saved");
}

}  // namespace aktis::cli
