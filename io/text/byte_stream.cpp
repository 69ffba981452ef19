#include "io/text/byte_stream.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

constexpr std::size_t chunk_bytes = 65536;

namespace fs = std::filesystem;

/// Points to a file beside the missing one whose name differs only in letter case.
std::string case_hint(const fs::path& file) {
  const std::string wanted = text::lower_case(file.filename().string());
  std::error_code error;
  fs::directory_iterator entry(file.has_parent_path() ? file.parent_path() : ".", error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (name != file.filename() && text::is_word(name.string(), wanted)) {
      return "; did you mean " + quote(name.string()) + "?";
    }
  }
  return "";
}

void require_file(const fs::path& file) {
  const std::string name = file.string();
  if (name.find('\0') != std::string::npos) {
    throw InputError(quote(name), "a file name cannot hold a null character");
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

InputError read_failure(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  return {name, "cannot be read: " + cause};
}

}  // namespace

ByteStream::ByteStream(const fs::path& file, std::size_t max_bytes)
    : name_(file.string()), max_bytes_(max_bytes) {
  require_file(file);
  file_.reset(std::fopen(name_.c_str(), "rb"));
  if (!file_) throw read_failure(name_);
  std::error_code is_pipe;
  const std::size_t size = fs::file_size(file, is_pipe);
  if (!is_pipe) check_size(stored_size_ = size);
  append_to(held_);
  if (text::starts_with(held_, "version https://git-lfs")) {
    throw InputError(name_, "is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  if (is_pipe || make_decompressor(held_, name_)) {
    held_.reserve(stored_size_ + chunk_bytes);
    while (append_to(held_)) {
    }
    file_.reset();
  }
  rewind();
}

ByteStream::ByteStream(std::string bytes, std::string name, std::size_t max_bytes)
    : name_(std::move(name)), max_bytes_(max_bytes), held_(std::move(bytes)) {
  rewind();
}

void ByteStream::check_size(std::size_t size) const {
  if (size <= max_bytes_) return;
  throw InputError(name_, fmt::format("{} than the limit of {} bytes",
                                      decompressor_ ? "unpacks to more" : "is larger", max_bytes_));
}

bool ByteStream::append_to(std::string& out) {
  const std::size_t before = out.size();
  if (file_) {
    out.resize(before + chunk_bytes);
    out.resize(before + std::fread(&out[before], 1, chunk_bytes, file_.get()));
    if (std::ferror(file_.get()) != 0) throw read_failure(name_);
  } else if (decompressor_) {
    while (out.size() == before && decompressor_->append_to(out)) {
    }
  } else {
    out.append(held_, position_, chunk_bytes);
  }
  check_size(position_ += out.size() - before);
  return out.size() > before;
}

void ByteStream::rewind() {
  position_ = 0;
  if (!file_) {
    decompressor_ = make_decompressor(held_, name_);
  } else if (std::fseek(file_.get(), 0, SEEK_SET) != 0) {
    throw read_failure(name_);
  }
}

std::string ByteStream::start() {
  std::string bytes;
  rewind();
  append_to(bytes);
  rewind();
  return bytes;
}

std::string ByteStream::all() {
  std::string bytes;
  bytes.reserve(stored_size_ + chunk_bytes);
  for (rewind(); append_to(bytes);) {
  }
  return bytes;
}

}  // namespace aktis
