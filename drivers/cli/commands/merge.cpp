// aktis merge
#include "drivers/parallel/merge.hpp"

#include "drivers/cli/setup.hpp"

namespace aktis::cli {
namespace {

ExitStatus merge(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  print_outcome(arguments, parallel::merge_shards(arguments.operands, output), output);
  return ExitStatus::done;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "join the files of all shards into that of the whole job",
          {{"output,o", "FILE", "the HDF5 file to write"}},
          merge,
          "FILE..."};
}

}  // namespace aktis::cli
