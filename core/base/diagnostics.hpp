// Warnings about input that was accepted with a repair or a doubt.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace aktis {

struct Diagnostic : std::string {  // TRANSITION: the base class goes
  /// Names the cause, as in "mesh-repaired". A front end chooses its advice by this.
  std::string code;
  /// A file with a JSON pointer or a line, as an InputError has it; empty for the run as a whole.
  std::string place;
  /// What was found and what was done about it, in terms that hold in every front end.
  std::string message;

  /// "PLACE: MESSAGE"
  std::string text() const { return *this; }

  // TRANSITION: all below goes once every producer has a code.
  Diagnostic() = default;
  Diagnostic(std::string c, std::string p, std::string m)
      : std::string(p.empty() ? m : p + ": " + m),
        code(std::move(c)),
        place(std::move(p)),
        message(std::move(m)) {}
  Diagnostic(const std::string& m) : std::string(m), message(m) {}
  Diagnostic(const char* m) : std::string(m), message(m) {}
};

using Warnings = std::vector<Diagnostic>;

}  // namespace aktis
