// What goes wrong, and how it reaches the user.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace aktis {

/// The user's input is at fault. `where` is a file with a JSON pointer or a line, such as
/// "tank.json: /sources/0/photons" or "qe.csv: line 12"; `cause` says what is wrong and, where it
/// can, what to do. Any other exception means that the run failed.
class InputError : public std::runtime_error {
 public:
  InputError(const std::string& where, const std::string& cause)
      : std::runtime_error(where.empty() ? cause : where + ": " + cause) {}
};

/// Sentences for the user about input that was accepted with a repair or a doubt.
using Warnings = std::vector<std::string>;

}  // namespace aktis
