// The process's streams and signals.
#pragma once

#include <string>

#include "core/base/error.hpp"

namespace aktis::cli {

/// Call it first. A signal that ends the process will remove unfinished files, and a broken pipe or
/// a limit on file size becomes a failed write.
void prepare_process();

/// Writes to standard output, and throws if that fails.
void print(const std::string& text);

/// Writes "aktis: KIND: MESSAGE" to standard error.
void report(const std::string& kind, const std::string& message);

/// Reports each warning, with the program's advice.
void report_warnings(const Warnings& warnings);

}  // namespace aktis::cli
