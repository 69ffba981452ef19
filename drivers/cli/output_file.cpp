#include "drivers/cli/output_file.hpp"

#include "drivers/app/output.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::cli {

OutputFile::OutputFile(const Arguments& arguments, std::vector<std::filesystem::path> inputs,
                       FileKind kind)
    : arguments_(arguments) {
  for (const char* option : {"map", "observed"}) {
    if (const auto input = arguments.value(option)) inputs.emplace_back(*input);
  }
  pending_ = app::open_output(arguments.value("output"), inputs, kind);
  if (pending_) file_.emplace(pending_->temporary(), pending_->name());
}

void OutputFile::finish(const app::Outcome& outcome) {
  if (file_) {
    file_->close();
    pending_->commit();
  }
  print_outcome(arguments_, outcome, file_ ? arguments_.value("output") : std::nullopt);
}

void OutputFile::finish(const std::string& kind, const Config& config, JsonOutput json,
                        const std::string& text, const std::string& failure) {
  if (!failure.empty()) json.add("failure", failure);
  const std::string summary = json.text();
  if (file_)
    write_map_header(*file_, {kind, config.run.seed, config.resolved, summary, "", failure});
  finish({summary, text, {}, failure});
}

}  // namespace aktis::cli
