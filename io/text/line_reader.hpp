// A text file's lines, of which only a few are in memory at a time.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/text/byte_stream.hpp"
#include "io/text/strings.hpp"

namespace aktis {

/// Decodes as as_text does; UTF-16 is decoded whole. Every failure is an InputError.
class LineReader {
 public:
  static constexpr std::size_t longest_line = std::size_t{1} << 20U;  ///< bytes

  explicit LineReader(std::unique_ptr<ByteStream> bytes);
  /// Of a text that is decoded already, and outlives this.
  LineReader(std::string_view text, std::string name);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  const std::string& name() const { return name_; }
  /// False after the last line. `line` is valid until the next call.
  bool next(std::string_view& line);
  /// Of the line that next() gave last, from 1.
  std::size_t number() const { return number_; }
  void rewind();

 private:
  bool refill();
  void check_length(std::size_t length) const;

  std::string name_;
  std::unique_ptr<ByteStream> bytes_;  ///< null if `whole_` is the text
  std::string_view whole_;
  std::string decoded_, pending_;
  text::Lines lines_{{}};
  std::size_t number_ = 0;
};

}  // namespace aktis
