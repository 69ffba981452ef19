// The program's commands. Each has its own file, and a row in the table in main.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/app/job.hpp"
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
  /// How `aktis merge` joins this command's shards.
  Merge join = nullptr;
};

Command run_command();
Command check_command();
Command info_command();
Command validate_command();
Command trace_command();
/// It joins the shards of `commands`.
Command merge_command(const std::vector<Command>& commands);

/// Those of the folders beside this file.
std::vector<Command> gdml_commands();
std::vector<Command> geant4_commands();
std::vector<Command> map_commands();
std::vector<Command> picture_commands();

/// Runs the command that `words` name. Bad usage is an InputError.
ExitStatus dispatch(const std::vector<Command>& commands, const std::string& program,
                    const std::vector<std::string>& words);

}  // namespace aktis::cli
