// Finds the command, parses its options and prints help.
#include <fmt/format.h>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include <sstream>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "io/results/version.hpp"

namespace aktis::cli {
namespace {

namespace po = boost::program_options;

Command find_command(const std::vector<Command>& commands, const std::string& name) {
  Words names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const bool is_option = name.rfind('-', 0) == 0;
  if (is_option || name.find_first_of("./") != std::string::npos) {
    throw InputError(
        "", fmt::format("a command must come before {}, as in: aktis run CONFIG (see aktis --help)",
                        quote(name)));
  }
  throw InputError("", unknown_word("command", name, names));
}

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  if (command.operands.find("CONFIG") != std::string::npos) {
    options.push_back({"set", "POINTER=JSON",
                       "change the config, as in /sources/0/photons=1e6; repeatable", true});
  }
  options.push_back({"json", "", "print the result as JSON"});
  options.push_back({"help,h", "", "print this help"});
  return options;
}

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

std::string usage(const Command& command) {
  return fmt::format("aktis {} {} [OPTIONS]", command.name, command.operands);
}

std::string program_help(const std::vector<Command>& commands) {
  std::vector<TextRow> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) {
    rows.push_back({"  " + command.name, command.purpose});
  }
  return "Aktis follows optical photons through particle detectors.\n\n"
         "Usage: aktis COMMAND [FILE...] [OPTIONS]\n\n" +
         text_table("ll", rows) +
         "\n`aktis COMMAND --help` lists a command's options; `aktis --version` prints the "
         "version.\nExit status: 0 done; 1 failed, or found a fault; 2 bad usage or input.\n";
}

std::string command_help(const Command& command) {
  std::vector<TextRow> rows;
  for (const Option& option : options_of(command)) {
    const std::string name = long_name(option);
    const std::string letter =
        name == option.name ? "    " : "-" + option.name.substr(name.size() + 1) + ", ";
    rows.push_back({fmt::format("  {}--{} {}", letter, name, option.value), option.help});
  }
  return fmt::format("aktis {}: {}\n\nUsage: {}\n\n{}", command.name, command.purpose,
                     usage(command), text_table("ll", rows));
}

std::string unknown_option(const std::string& word, const std::vector<Option>& options) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options) names.push_back("--" + long_name(option));
  return unknown_word("option", word.substr(0, word.find('=')), {names.begin(), names.end()});
}

std::vector<po::option> split(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Option> options = options_of(command);
  po::options_description description;
  for (const Option& option : options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), "");
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>(), "");
    }
  }
  // An abbreviation would stop working once a similar option is added.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    throw InputError(command.name, unknown_option(error.get_option_name(), options));
  } catch (const po::error& error) {
    throw InputError(command.name, error.what());
  }
}

void check_options(const Command& command, const Arguments& arguments) {
  for (const Option& option : options_of(command)) {
    const std::string name = long_name(option);
    if (!option.repeatable && arguments.values(name).size() > 1) {
      throw InputError("--" + name, "given more than once");
    }
    if (arguments.value(name) == "") throw InputError("--" + name, "its value is empty");
  }
}

[[noreturn]] void refuse_usage(const Command& command, const std::string& cause) {
  throw InputError(command.name, cause + ". Usage: " + usage(command));
}

/// Checks the operands against the command's usage, and moves the config out of them.
void assign_operands(const Command& command, Arguments& arguments) {
  const std::vector<std::string> given = std::exchange(arguments.operands, {});
  auto next = given.begin();
  std::istringstream forms(command.operands);
  for (std::string form; forms >> form;) {
    const bool is_config = form == "CONFIG" || form == "[CONFIG]";
    if (next == given.end()) {
      if (form[0] == '[' && !(is_config && arguments.has("set"))) return;
      const std::string name = is_config ? "config" : form.substr(0, form.find("..."));
      refuse_usage(command, "no " + name + " was named");
    }
    if (is_config) {
      arguments.config = *next++;
    } else {
      const auto end = form.find("...") == std::string::npos ? next + 1 : given.end();
      arguments.operands.insert(arguments.operands.end(), next, end);
      next = end;
    }
  }
  if (next == given.end()) return;
  if (arguments.config && arguments.operands.empty()) {
    throw InputError(command.name, fmt::format(R"(takes one config, but got "{}" and "{}")",
                                               *arguments.config, *next));
  }
  refuse_usage(command, fmt::format(R"("{}" is one name too many)", *next));
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (const po::option& word : split(command, words)) {
    if (word.position_key < 0) {
      std::vector<std::string>& values = arguments.options[word.string_key];
      values.insert(values.end(), word.value.begin(), word.value.end());
    } else {
      arguments.operands.push_back(word.value.at(0));
    }
  }
  return arguments;
}

}  // namespace

ExitStatus dispatch(const std::vector<Command>& commands, const std::string& program,
                    const std::vector<std::string>& words) {
  if (words.empty()) throw InputError("", "no command was given.\n\n" + program_help(commands));
  const std::string& first = words.front();
  if (first == "--version") {
    print("aktis " + program_version() + "\n");
    return ExitStatus::done;
  }
  if (first == "--help" || first == "-h" || first == "help") {
    print(words.size() > 1 ? command_help(find_command(commands, words[1]))
                           : program_help(commands));
    return ExitStatus::done;
  }
  const Command command = find_command(commands, first);
  Arguments arguments = parse(command, {words.begin() + 1, words.end()});
  if (arguments.has("help")) {
    print(command_help(command));
    return ExitStatus::done;
  }
  check_options(command, arguments);
  assign_operands(command, arguments);
  arguments.program = program;
  return command.run(arguments);
}

}  // namespace aktis::cli
