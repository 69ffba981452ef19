#pragma once

#include "drivers/cli/command.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::cli {

Command render_command();
Command view_command();
Command report_command();

/// The value of --output, without which `command` is refused.
std::string output_of(const Arguments& arguments, const std::string& command);
void write_and_commit(PendingFile& file, const std::string& bytes);

}  // namespace aktis::cli
