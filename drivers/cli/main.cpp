#include <exception>

#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/parallel/ranks.hpp"

int main(int argc, char** argv) {
  using namespace aktis::cli;
  try {
    prepare_process();
    const std::vector<Command> commands{
        run_command(),     check_command(),   info_command(),  validate_command(), trace_command(),
        convert_command(), compare_command(), steps_command(), map_command(),      export_command(),
        predict_command(), pdf_command(),     fit_command(),   render_command(),   view_command(),
        report_command(),  merge_command()};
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
