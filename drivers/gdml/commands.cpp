#include "drivers/command.hpp"

namespace aktis::cli {

std::vector<Command> gdml_commands() { return {}; }

}  // namespace aktis::cli
