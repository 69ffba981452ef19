#pragma once

#include <string>

namespace aktis {

/// Such as "0.1.0".
std::string program_version();

}  // namespace aktis
