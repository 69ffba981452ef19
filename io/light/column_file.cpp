#include "io/light/column_file.hpp"

#include <fstream>

#include "io/files/read_file.hpp"
#include "io/files/text.hpp"

namespace aktis {
namespace {

/// A pipe is left unread.
bool is_hdf5(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), 4);
  return start == "\x89HDF" || path.extension() == ".h5" || path.extension() == ".hdf5";
}

}  // namespace

std::unique_ptr<ColumnFile> open_columns(const std::filesystem::path& path,
                                         const std::string& group) {
  if (is_hdf5(path)) return hdf5_columns(path, group);
  const std::string name = path.string();
  std::string bytes = read_file(path, limits::mesh_bytes);
  if (text::starts_with(bytes, "\x93NUMPY")) {
    return npy_columns(std::move(bytes), name, group == "photons");
  }
  if (bytes.size() > limits::table_bytes) {
    throw InputError(name, "a text table may have at most 1 GiB; use HDF5 for more");
  }
  return text_columns(as_text(std::move(bytes), name), name);
}

}  // namespace aktis
