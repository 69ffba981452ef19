// Warnings about input that was accepted with a repair or a doubt.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace aktis {

struct Diagnostic {
  /// Names the cause, as in "mesh-repaired". A front end chooses its advice by this, and
  /// docs/reference/diagnostics.md lists them all.
  std::string code;
  /// A file with a JSON pointer or a line, as an InputError has it; empty for the run as a whole.
  std::string place;
  /// What was found and what was done about it, in terms that hold in every front end.
  std::string message;

  /// "PLACE: MESSAGE"
  std::string text() const { return place.empty() ? message : place + ": " + message; }

  bool operator==(const Diagnostic& other) const {
    return code == other.code && place == other.place && message == other.message;
  }
};

using Warnings = std::vector<Diagnostic>;

inline void add_once(Warnings& warnings, const Diagnostic& warning) {
  if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(warning);
}

}  // namespace aktis
