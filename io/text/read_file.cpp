#include "io/text/read_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include "core/base/error.hpp"

namespace aktis {
namespace {

std::string from_utf16(std::string bytes, const std::string& name) {
  std::string out(bytes.size() / 2 * 3, '\0');
  char *from = bytes.data(), *to = out.data();
  std::size_t unread = bytes.size(), unused = out.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), name + ": iconv cannot read UTF-16");
  }
  iconv(converter, &from, &unread, &to, &unused);
  iconv_close(converter);
  if (unread > 0) throw InputError(name, "its UTF-16 text is damaged or truncated");
  out.resize(out.size() - unused);
  return out;
}

}  // namespace

std::string read_file(const std::filesystem::path& file, std::size_t max_bytes) {
  return ByteStream(file, max_bytes).all();
}

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  return as_text(read_file(file, max_bytes), file.string());
}

bool is_utf16(std::string_view bytes) {
  return text::starts_with(bytes, "\xFF\xFE") || text::starts_with(bytes, "\xFE\xFF");
}

std::string as_text(std::string bytes, const std::string& name) {
  if (is_utf16(bytes)) bytes = from_utf16(std::move(bytes), name);
  while (text::starts_with(bytes, "\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (text::starts_with(bytes, "PK\x03\x04")) {
    throw InputError(name,
                     "is a zip archive or a spreadsheet, not text; unpack it or save it as CSV");
  }
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(
        name, "holds binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text");
  }
  if (text::ends_with(bytes, "\x1A")) bytes.pop_back();  // the end-of-file mark of DOS
  if (bytes.find('\r') != std::string::npos) {
    bytes = text::replaced(bytes, "\r\n", "\n");
    std::replace(bytes.begin(), bytes.end(), '\r', '\n');
  }
  return bytes;
}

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
