#include "drivers/cli/map_common.hpp"

namespace aktis::cli {

std::vector<Command> map_commands() {
  return {map_command(), export_command(), predict_command(), pdf_command(), fit_command()};
}

}  // namespace aktis::cli
