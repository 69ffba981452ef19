#include <exception>

#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/parallel/ranks.hpp"

int main(int argc, char** argv) {
  using namespace aktis::cli;
  try {
    prepare_process();
    const std::vector<Command> commands = command_table();
    return static_cast<int>(argc > 0 ? dispatch(commands, argv[0], {argv + 1, argv + argc})
                                     : dispatch(commands, "aktis", {}));
  } catch (const std::exception& error) {
    const bool is_bad_input = dynamic_cast<const aktis::InputError*>(&error) != nullptr;
    const auto status = static_cast<int>(is_bad_input ? ExitStatus::bad_input : ExitStatus::failed);
    aktis::parallel::fail_all_ranks(with_advice(error), status,
                                    [](const std::string& message) { report("error", message); });
    return status;
  }
}
