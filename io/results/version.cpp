#include "io/results/version.hpp"

namespace aktis {

std::string program_version() { return AKTIS_VERSION; }

}  // namespace aktis
