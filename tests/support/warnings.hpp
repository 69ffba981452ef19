// For matching warnings by their text.
#pragma once

#include "core/base/diagnostics.hpp"

namespace aktis {

inline std::vector<std::string> texts(const Warnings& warnings) {
  std::vector<std::string> all;
  for (const Diagnostic& warning : warnings) all.push_back(warning.text());
  return all;
}

}  // namespace aktis
