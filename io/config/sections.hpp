// Reads all sections of a config.
#pragma once

#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// Fills in the document's defaults.
Config read_sections(Document& document, Context& context);

}  // namespace aktis::config
