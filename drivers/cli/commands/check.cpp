// aktis check
#include "drivers/app/check.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

ExitStatus check_command(const Arguments& arguments) {
  Warnings warnings;
  const Findings findings =
      app::check(load_config(arguments, warnings, OpenSolids::keep), warnings);
  report_warnings(warnings);
  const std::uint64_t faults = app::count_faults(findings), notes = findings.size() - faults;
  std::string text;
  for (const Finding& finding : findings) text += app::finding_text(finding) + "\n\n";
  text += fmt::format("{}{}.\n", faults == 0 ? "No faults" : counted(faults, "fault"),
                      notes == 0 ? "" : ", " + counted(notes, "note"));
  print_result(
      arguments,
      JsonOutput::object(
          {{"faults", faults}, {"notes", notes}, {"findings", app::findings_json(findings)}}),
      warnings, text);
  return faults > 0 ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace aktis::cli
