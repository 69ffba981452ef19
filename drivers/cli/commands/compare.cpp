// aktis compare
#include "drivers/app/compare.hpp"

#include "drivers/cli/console.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

ExitStatus compare_command(const Arguments& arguments) {
  app::CompareRequest request{*arguments.config, arguments.values("set"),
                              arguments.value("backend"), device_of(arguments)};
  request.geant4_photons = arguments.count("geant4-photons").value_or(request.geant4_photons);
  if (request.geant4_photons == 0) throw ArgumentError("geant4-photons", "expected at least 1");
  Warnings warnings;
  LiveReport live(warnings);
  request.progress = std::ref(live);
  const compare::Report report = app::compare_with_geant4(request, warnings);
  live.flush();
  print(arguments.has("json") ? compare::report_json(report) : compare::report_text(report));
  if (!report.failure.empty()) throw LostLightError(report.failure);
  return report.comparison.differences() == 0 ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace aktis::cli
