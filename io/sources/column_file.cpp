#include "io/sources/column_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "io/tables/header/header.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

/// False for a pipe, which could not be read again.
bool is_hdf5(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), 4);
  return start == "\x89HDF" || path.extension() == ".h5" || path.extension() == ".hdf5";
}

}  // namespace

std::string ColumnFile::place(std::size_t row) const {
  return fmt::format("{}: row {} (counted from 0)", name, row);
}

std::shared_ptr<const Header> header_of(const ColumnFile& file) {
  auto header = std::make_shared<Header>(file.name);
  for (std::size_t i = 0; i < file.headings.size(); ++i) {
    header->add_label(i, parse_label(file.headings[i]), file.name);
  }
  return header;
}

std::unique_ptr<ColumnFile> open_columns(const std::filesystem::path& path,
                                         const std::string& group) {
  if (is_hdf5(path)) return hdf5_columns(path, group);
  auto bytes = std::make_unique<ByteStream>(path, limits::mesh_bytes);
  if (!text::starts_with(bytes->start(), "\x93NUMPY")) return text_columns(std::move(bytes));
  return npy_columns(bytes->all(), path.string(), group == "photons");
}

}  // namespace aktis
