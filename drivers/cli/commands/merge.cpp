// aktis merge
#include "drivers/parallel/merge.hpp"

#include "drivers/cli/setup.hpp"

namespace aktis::cli {

ExitStatus merge_command(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  print_outcome(arguments, parallel::merge_shards(arguments.operands, output), output);
  return ExitStatus::done;
}

}  // namespace aktis::cli
