// The program's commands. Each has a function in commands/, and an entry in command_table.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/cli/arguments.hpp"

namespace aktis::cli {

enum class ExitStatus {
  done = 0,
  failed = 1,     ///< the run failed, or a check or comparison found a fault
  bad_input = 2,  ///< or bad usage
};

struct Option {
  std::string name;   ///< "output", or "output,o" with a short form
  std::string value;  ///< such as "FILE"; empty for a switch
  std::string help;
  bool repeatable = false;
};

/// Besides its own options, each command takes --json and --help, and --set if it takes a config.
struct Command {
  std::string name;
  std::string purpose;  ///< half a line
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;
  /// As the usage shows them: "CONFIG", "MAP DEPOSITS", "FILE..." for one or more, "[FILE]" for an
  /// optional one, which comes last. CONFIG becomes Arguments::config, the others its `operands`.
  std::string operands = "CONFIG";
};

ExitStatus check_command(const Arguments& arguments);
ExitStatus compare_command(const Arguments& arguments);
ExitStatus convert_command(const Arguments& arguments);
ExitStatus export_command(const Arguments& arguments);
ExitStatus fit_command(const Arguments& arguments);
ExitStatus info_command(const Arguments& arguments);
ExitStatus map_command(const Arguments& arguments);
ExitStatus merge_command(const Arguments& arguments);
ExitStatus pdf_command(const Arguments& arguments);
ExitStatus predict_command(const Arguments& arguments);
ExitStatus render_command(const Arguments& arguments);
ExitStatus report_command(const Arguments& arguments);
ExitStatus run_command(const Arguments& arguments);
ExitStatus steps_command(const Arguments& arguments);
ExitStatus trace_command(const Arguments& arguments);
ExitStatus validate_command(const Arguments& arguments);
ExitStatus view_command(const Arguments& arguments);

/// In the order of the help.
std::vector<Command> command_table();

/// Runs the command that `words` name. Bad usage is an InputError.
ExitStatus dispatch(const std::vector<Command>& commands, const std::string& program,
                    const std::vector<std::string>& words);

}  // namespace aktis::cli
