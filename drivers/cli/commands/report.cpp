// aktis report
#include "io/images/report/report.hpp"

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/picture_commands.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {
namespace {

ExitStatus write_report(const Arguments& arguments) {
  const std::string output = output_of(arguments, "report");
  const std::filesystem::path input = arguments.operands.front();
  const RunReader run(input);
  std::optional<PendingFile> file;
  if (!is_null_device(output)) file.emplace(output, std::vector{input}, FileKind::html);
  const std::string page = report_page(run, input.filename().string());
  if (file) write_and_commit(*file, page);
  print(arguments.has("json")
            ? JsonOutput::object({{"file", output}, {"bytes", page.size()}}).text()
            : printable(output) + ": " + byte_size(page.size()) + "\n");
  return ExitStatus::done;
}

}  // namespace

Command report_command() {
  return {"report",
          "turn the output of a run into one HTML page",
          {{"output,o", "FILE", "the page to write"}},
          write_report,
          "RUN"};
}

}  // namespace aktis::cli
