// aktis validate
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/cli/validation_report.hpp"

namespace aktis::cli {

ExitStatus validate_command(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  const Runtime runtime = start_runtime(arguments);
  app::LoadedDetector detector(std::move(config), &runtime, warnings);
  LiveReport live(warnings);
  const app::Validation validation = app::validate(detector, std::ref(live), warnings);
  live.flush();
  print_result(arguments, validation_json(validation), warnings,
               validation_text(validation, arguments));
  return validation.is_equal() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace aktis::cli
