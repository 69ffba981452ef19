// Writing an output file that the user may have sent to /dev/null.
#pragma once

#include <fstream>
#include <memory>
#include <system_error>

#include "io/safe_write/pending_file.hpp"

namespace aktis::app {

/// Reserves `path`; null if there is none, or it is the null device. Throws as PendingFile does.
inline std::unique_ptr<PendingFile> open_output(const std::optional<std::filesystem::path>& path,
                                                const std::vector<std::filesystem::path>& inputs,
                                                std::optional<FileKind> kind) {
  if (!path || is_null_device(*path)) return nullptr;
  return std::make_unique<PendingFile>(*path, inputs, kind);
}

inline void write_and_commit(PendingFile& file, const std::string& bytes) {
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.name());
  }
  file.commit();
}

}  // namespace aktis::app
