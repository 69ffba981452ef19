#include "io/files/read_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/error.hpp"
#include "io/files/text.hpp"

namespace aktis {
namespace {

namespace fs = std::filesystem;

/// Points to a file beside the missing one whose name differs only in letter case.
std::string case_hint(const fs::path& file) {
  const std::string wanted = text::lower_case(file.filename().string());
  std::error_code error;
  fs::directory_iterator entry(file.has_parent_path() ? file.parent_path() : ".", error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name != file.filename() && text::is_word(name.string(), wanted)) {
      return "; did you mean \"" + name.string() + "\"?";
    }
  }
  return "";
}

void require_file(const fs::path& file) {
  const std::string name = file.string();
  if (name.find('\0') != std::string::npos) {
    throw InputError(text::excerpt(name), "a file name cannot hold a null character");
  }
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (status.type() == fs::file_type::not_found)
    throw InputError(name, "no such file" + case_hint(file));
  if (error) throw InputError(name, "cannot be read: " + error.message());
  if (fs::is_directory(status)) throw InputError(name, "is a folder, not a file");
  if (!fs::is_regular_file(status) && !fs::is_fifo(status))
    throw InputError(name, "is not a plain file");
}

std::string read_bytes(const fs::path& file, std::size_t max_bytes) {
  const auto failure = [&file] {
    const std::string cause = std::generic_category().message(errno);
    return InputError(file.string(), "cannot be read: " + cause);
  };
  const auto check_size = [&](std::size_t size) {
    if (size <= max_bytes) return;
    throw InputError(file.string(),
                     "is larger than the limit of " + std::to_string(max_bytes) + " bytes");
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      std::fopen(file.string().c_str(), "rb"), std::fclose);
  if (!stream) throw failure();
  std::error_code unknown;  // a pipe has no size
  const std::size_t expected = fs::file_size(file, unknown);
  if (!unknown) check_size(expected);
  std::string bytes;
  for (std::size_t chunk = unknown ? 1 : expected + 1; std::feof(stream.get()) == 0;
       chunk = 65536) {
    const std::size_t size = bytes.size();
    bytes.resize(size + chunk);
    bytes.resize(size + std::fread(&bytes[size], 1, chunk, stream.get()));
    if (std::ferror(stream.get()) != 0) throw failure();
    check_size(bytes.size());
  }
  return bytes;
}

void append_utf8(std::string& out, unsigned code) {
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = tail == 0 ? 0 : 0xff80U >> tail;
  out += static_cast<char>((lead | code >> (6 * tail)) & 0xffU);
  for (unsigned i = tail; i-- > 0;) out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
}

/// `bytes` begin with a byte-order mark.
std::string from_utf16(std::string_view bytes, const std::string& name) {
  if (bytes.size() % 2 != 0)
    throw InputError(name, "is truncated: its UTF-16 text ends within a character");
  const std::size_t high = bytes[0] == '\xFF' ? 1 : 0;
  const auto unit = [&](std::size_t i) {
    return 256U * static_cast<unsigned char>(bytes[i + high]) +
           static_cast<unsigned char>(bytes[i + 1 - high]);
  };
  std::string out;
  for (std::size_t i = 2; i < bytes.size(); i += 2) {
    unsigned code = unit(i);
    if (code >> 10U == 0x36 && i + 2 < bytes.size() && unit(i + 2) >> 10U == 0x37) {
      i += 2;  // a surrogate pair
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(i) & 0x3ffU);
    }
    append_utf8(out, code);
  }
  return out;
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t max_bytes) {
  require_file(file);
  std::string bytes = read_bytes(file, max_bytes);
  if (text::starts_with(bytes, "version https://git-lfs")) {
    throw InputError(file.string(),
                     "is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  return unpacked(std::move(bytes), file.string(), max_bytes);
}

std::string read_text(const fs::path& file, std::size_t max_bytes) {
  return as_text(read_file(file, max_bytes), file.string());
}

bool is_utf16(std::string_view bytes) {
  return text::starts_with(bytes, "\xFF\xFE") || text::starts_with(bytes, "\xFE\xFF");
}

std::string as_text(std::string bytes, const std::string& name) {
  if (is_utf16(bytes)) bytes = from_utf16(bytes, name);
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

}  // namespace aktis
