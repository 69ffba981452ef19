// aktis report
#include "io/images/report/report.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/output.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

ExitStatus report_command(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const std::filesystem::path input = arguments.operands.front();
  const RunReader run(input);
  const auto file = app::open_output(output, {input}, FileKind::html);
  const std::string page = report_page(run, input.filename().string());
  if (file) app::write_and_commit(*file, page);
  print(arguments.has("json")
            ? JsonOutput::object({{"file", output}, {"bytes", page.size()}}).text()
            : fmt::format("{}: {}\n", printable(output), byte_size(page.size())));
  return ExitStatus::done;
}

}  // namespace aktis::cli
