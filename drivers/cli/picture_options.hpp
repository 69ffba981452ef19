// What `aktis render` and `aktis view` share. The viewer's page asks with the same options.
#pragma once

#include "drivers/app/render/picture_renderer.hpp"
#include "drivers/cli/command.hpp"

namespace aktis::cli {

std::vector<Option> picture_options();

/// Throws InputError.
app::RenderRequest read_request(const Arguments& arguments);

/// CONFIG and RUN, loaded and ready to be drawn. The detector may have open solids.
class PictureInput {
 public:
  /// All three must outlive it.
  PictureInput(const Arguments& arguments, const Runtime& runtime, Warnings& warnings);

  app::PictureRenderer& renderer() { return *renderer_; }
  const RunColumns* run() const { return columns_ ? &*columns_ : nullptr; }
  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  app::LoadedDetector detector_;
  std::vector<std::filesystem::path> files_;
  std::optional<RunReader> run_;
  std::optional<StoredRunColumns> columns_;
  std::optional<app::PictureRenderer> renderer_;
};

}  // namespace aktis::cli
