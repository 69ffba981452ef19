// The program's commands. Each has a file in commands/, and an entry in the list in main.cpp.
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

Command check_command();
Command compare_command();
Command convert_command();
Command export_command();
Command fit_command();
Command info_command();
Command map_command();
Command merge_command();
Command pdf_command();
Command predict_command();
Command render_command();
Command report_command();
Command run_command();
Command steps_command();
Command trace_command();
Command validate_command();
Command view_command();

/// Runs the command that `words` name. Bad usage is an InputError.
ExitStatus dispatch(const std::vector<Command>& commands, const std::string& program,
                    const std::vector<std::string>& words);

}  // namespace aktis::cli
