// Warnings and errors in the program's own terms: its commands and options.
#pragma once

#include <exception>
#include <string>

#include "core/base/error.hpp"

namespace aktis::cli {

std::string with_advice(const Diagnostic& warning);
std::string with_advice(const std::exception& error);

}  // namespace aktis::cli
