// What `aktis validate` found, as text and as JSON.
#pragma once

#include "drivers/app/run/validate.hpp"
#include "drivers/cli/command.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

JsonOutput validation_json(const app::Validation& validation);
std::string validation_text(const app::Validation& validation, const Arguments& arguments);

}  // namespace aktis::cli
