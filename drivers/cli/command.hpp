// The program's commands. Each has a function in commands/, and an entry in command_table.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace aktis::cli {

struct Arguments {
  std::string program;  ///< as it was called
  std::optional<std::string> config;
  std::vector<std::string> operands;                        ///< other than the config
  std::map<std::string, std::vector<std::string>> options;  ///< by long name

  bool has(const std::string& option) const { return options.count(option) > 0; }
  std::vector<std::string> values(const std::string& option) const;
  std::optional<std::string> value(const std::string& option) const;
  /// Throws InputError if the option is missing.
  std::string required(const std::string& option) const;
  /// A whole number, such as 1000 or 1e3. Throws InputError for anything else, or above `most`.
  std::optional<std::uint64_t> count(const std::string& option,
                                     std::uint64_t most = UINT64_MAX) const;
};

/// `word` as a POSIX shell must be given it.
std::string shell_quoted(const std::string& word);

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
