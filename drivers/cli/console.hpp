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

/// A warning or an error in the program's own terms, with advice about its commands and options.
std::string with_advice(const Diagnostic& warning);
std::string with_advice(const std::exception& error);

void report_warnings(const Warnings& warnings);

}  // namespace aktis::cli
