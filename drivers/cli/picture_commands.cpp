#include "drivers/cli/picture_commands.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/base/error.hpp"

namespace aktis::cli {

std::vector<Command> picture_commands() {
  return {render_command(), view_command(), report_command()};
}

std::string output_of(const Arguments& arguments, const std::string& command) {
  if (!arguments.has("output")) throw InputError(command, "name the file to write with -o FILE");
  return *arguments.value("output");
}

void write_and_commit(PendingFile& file, const std::string& bytes) {
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.name());
  file.commit();
}

}  // namespace aktis::cli
