#pragma once

#include <string>

#include "io/results/run_reader.hpp"

namespace aktis {

/// One HTML page about a run. It has no script and refers to no other file.
std::string report_page(const RunReader& run, const std::string& title);

}  // namespace aktis
