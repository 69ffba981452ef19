#include <exception>
#include <new>

#include "core/base/error.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/parallel/ranks.hpp"

namespace aktis::cli {
namespace {

std::vector<Command> command_table() {
  std::vector<Command> table{run_command(), check_command(), info_command(), validate_command(),
                             trace_command()};
  for (const auto group : {gdml_commands, geant4_commands, map_commands, picture_commands}) {
    for (Command& command : group()) table.push_back(std::move(command));
  }
  table.push_back(merge_command(table));
  return table;
}

}  // namespace
}  // namespace aktis::cli

int main(int argc, char** argv) {
  using aktis::cli::ExitStatus;
  ExitStatus status = ExitStatus::failed;
  const auto fail = [&status](const char* message) {
    aktis::cli::report_fatal_error(message, static_cast<int>(status));
  };
  try {
    aktis::cli::prepare_process();
    const auto commands = aktis::cli::command_table();
    status = argc > 0 ? aktis::cli::dispatch(commands, argv[0], {argv + 1, argv + argc})
                      : aktis::cli::dispatch(commands, "aktis", {});
  } catch (const aktis::InputError& error) {
    status = ExitStatus::bad_input;
    fail(error.what());
  } catch (const aktis::OutOfMemory& error) {
    fail(error.what());
  } catch (const std::bad_alloc&) {
    fail(aktis::OutOfMemory(false).what());
  } catch (const std::exception& error) {
    fail(error.what());
  }
  return static_cast<int>(status);
}
