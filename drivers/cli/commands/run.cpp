// aktis run
#include "drivers/app/run/run.hpp"

#include "drivers/cli/distributed.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

ExitStatus run_command(const Arguments& arguments) {
  DistributedCommand command(arguments);
  Config config = load_run(arguments, command.warnings);
  app::RunRequest request;
  request.output = config.output_file;
  if (const auto output = arguments.value("output")) request.output = *output;
  request.replay = [&](const PhotonId& id) { return replay_command(arguments, id); };
  app::LoadedDetector& detector = command.load("run", std::move(config), request.output);
  app::RunJob job(detector, detector.config(), request, command.warnings, command.timer);
  return command.run(job);
}

}  // namespace aktis::cli
