#include "drivers/command.hpp"

namespace aktis::cli {

std::vector<Command> picture_commands() { return {}; }

}  // namespace aktis::cli
