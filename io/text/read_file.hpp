// Reads files, plain or compressed: whole, or line by line with only a few lines in memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/text/byte_stream.hpp"
#include "io/text/strings.hpp"

namespace aktis {

namespace limits {
inline constexpr std::size_t table_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t mesh_bytes = std::size_t{1} << 33U;
}  // namespace limits

/// The file's bytes; gzip and bzip2 are recognised by content and decompressed. Throws InputError
/// if the file is missing, a folder, unreadable or truncated, or holds more than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes);

/// Whether `bytes` begin with the byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// Decodes `bytes` to UTF-8 without a byte-order mark, in which every line ends in "\n". Throws
/// InputError for binary data.
std::string as_text(std::string bytes, const std::string& name);

/// Decodes text as as_text does, and holds UTF-16 whole. Every failure is an InputError.
class LineReader {
 public:
  explicit LineReader(std::unique_ptr<ByteStream> bytes);
  LineReader(LineReader&&) = delete;  // lines_ points into decoded_

  const std::string& name() const { return bytes_->name(); }
  /// False after the last line. `line` is valid until the next call.
  bool next(std::string_view& line);
  /// The number of the line that next() gave last, from 1.
  std::size_t number() const { return number_; }
  void rewind();

 private:
  bool refill();
  void check_length(std::size_t length) const;

  std::unique_ptr<ByteStream> bytes_;
  std::string decoded_;  ///< the lines that lines_ goes through
  std::string pending_;  ///< the start of a line whose end has not been read yet
  text::Lines lines_{{}};
  std::size_t number_ = 0;
};

}  // namespace aktis
