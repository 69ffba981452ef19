#include "drivers/command.hpp"

namespace aktis::cli {

std::vector<Command> geant4_commands() { return {}; }

}  // namespace aktis::cli
