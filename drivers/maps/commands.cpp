#include "drivers/command.hpp"

namespace aktis::cli {

std::vector<Command> map_commands() { return {}; }

}  // namespace aktis::cli
