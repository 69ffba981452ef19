#include "io/text/line_reader.hpp"

#include "core/base/error.hpp"
#include "io/text/read_file.hpp"

namespace aktis {

LineReader::LineReader(std::unique_ptr<ByteStream> bytes) : bytes_(std::move(bytes)) {
  if (is_utf16(bytes_->start())) bytes_ = stream_of(as_text(bytes_->all(), name()), name());
}

bool LineReader::next(std::string_view& line) {
  while (!lines_.next(line)) {
    if (!refill()) return false;
  }
  check_length(line.size());
  ++number_;
  return true;
}

void LineReader::rewind() {
  bytes_->rewind();
  pending_.clear();
  lines_ = text::Lines("");
  number_ = 0;
}

void LineReader::check_length(std::size_t length) const {
  if (length <= std::size_t{1} << 20U) return;
  throw InputError(text::at_line(name(), number_ + 1),
                   "the line is longer than the limit of 1 MiB");
}

/// Decodes the whole lines of the next chunk.
bool LineReader::refill() {
  std::size_t end = 0;
  while (end == 0 && bytes_->append_to(pending_)) {
    // The last byte waits, since it may be the CR of a CRLF.
    const std::size_t last = pending_.size() - (pending_.back() == '\r' ? 1 : 0);
    end = std::string_view(pending_).substr(0, last).find_last_of("\r\n") + 1;
    if (end == 0) check_length(last);
  }
  if (pending_.empty()) return false;
  if (end == 0) end = pending_.size();
  decoded_ = as_text(pending_.substr(0, end), name());
  pending_.erase(0, end);
  lines_ = text::Lines(decoded_);
  return true;
}

}  // namespace aktis
