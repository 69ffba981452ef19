// What the tests of the file readers share.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "core/base/error.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/text/byte_stream.hpp"

namespace aktis::test {

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

using ::testing::HasSubstr;

/// `bytes` decompressed if they are gzip or bzip2, and else as they are.
inline std::string decompressed(std::string bytes, const std::string& name, std::size_t max_bytes) {
  return ByteStream(std::move(bytes), name, max_bytes).all();
}

inline Mesh read_mesh(const std::filesystem::path& file, double unit_mm, MeshUse use,
                      Warnings& warnings) {
  return prepare_mesh(read_raw_mesh(file), file.string(), unit_mm, use, warnings);
}

inline std::string joined(const Warnings& warnings) {
  std::string result;
  for (const Diagnostic& warning : warnings) result += warning.text() + "\n";
  return result;
}

}  // namespace aktis::test
