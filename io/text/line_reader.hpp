// Reads a text file line by line, with only a few lines in memory at a time.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/text/byte_stream.hpp"
#include "io/text/strings.hpp"

namespace aktis {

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
