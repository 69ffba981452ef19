#include "io/text/byte_stream.hpp"

#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "io/text/fail_at.hpp"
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
    if (name == file.filename() || !text::is_word(name.string(), wanted)) continue;
    return "; did you mean " + quote(name.string()) + "?";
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

enum class Progress { more, end, damaged };

struct Gzip {
  static constexpr const char* format = "gzip";
  z_stream stream{};

  static bool begins(std::string_view bytes) { return text::starts_with(bytes, "\x1F\x8B\x08"); }
  Gzip() {
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gzip(Gzip&&) = delete;
  ~Gzip() { inflateEnd(&stream); }

  Progress step() {
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) return Progress::end;
    return status == Z_OK || status == Z_BUF_ERROR ? Progress::more : Progress::damaged;
  }
};

struct Bzip2 {
  static constexpr const char* format = "bzip2";
  bz_stream stream{};

  static bool begins(std::string_view bytes) {
    return text::starts_with(bytes, "BZh") && bytes.size() > 3 && text::is_digit(bytes[3]);
  }
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  Bzip2(Bzip2&&) = delete;
  ~Bzip2() { BZ2_bzDecompressEnd(&stream); }

  Progress step() {
    const int status = BZ2_bzDecompress(&stream);
    if (status == BZ_STREAM_END) return Progress::end;
    return status == BZ_OK ? Progress::more : Progress::damaged;
  }
};

/// Reads all compressed streams in a file, since parallel compressors write several in a row.
template <class Codec>
class Streams final : public Decompressor {
 public:
  Streams(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  bool append_to(std::string& out) override {
    if (!codec_ && rest_.find_first_not_of('\0') == std::string_view::npos) return false;
    auto& stream = codec_ ? codec_->stream : codec_.emplace().stream;
    const std::size_t offered = std::min(chunk_bytes, rest_.size());
    out.resize(out.size() + chunk_bytes);
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(rest_.data()));
    stream.avail_in = static_cast<unsigned>(offered);
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(&out[out.size() - chunk_bytes]);
    stream.avail_out = chunk_bytes;
    const Progress progress = codec_->step();
    rest_.remove_prefix(offered - stream.avail_in);
    out.resize(out.size() - stream.avail_out);
    if (progress == Progress::damaged) fail_at(name_, "its {} data are damaged", Codec::format);
    if (progress == Progress::more && offered == 0 && stream.avail_out == chunk_bytes) {
      fail_at(name_, "is truncated: its {} data end early", Codec::format);
    }
    if (progress == Progress::end) codec_.reset();
    return true;
  }

 private:
  std::string_view rest_;
  std::string name_;
  std::optional<Codec> codec_;  ///< of the stream that is being read
};

/// Null unless `bytes` are gzip or bzip2. They must outlive the result.
std::unique_ptr<Decompressor> make_decompressor(std::string_view bytes, const std::string& name) {
  if (Gzip::begins(bytes)) return std::make_unique<Streams<Gzip>>(bytes, name);
  if (Bzip2::begins(bytes)) return std::make_unique<Streams<Bzip2>>(bytes, name);
  return nullptr;
}

}  // namespace

ByteStream::ByteStream(const fs::path& file, std::size_t max_bytes)
    : name_(file.string()), max_bytes_(max_bytes) {
  require_file(file);
  file_.reset(std::fopen(name_.c_str(), "rb"));
  // NOLINTNEXTLINE(clang-analyzer-unix.Stream): the unique_ptr closes it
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
    while (append_to(held_)) continue;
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
  fail_at(name_, "{} than the limit of {} bytes", decompressor_ ? "unpacks to more" : "is larger",
          max_bytes_);
}

bool ByteStream::append_to(std::string& out) {
  const std::size_t before = out.size();
  if (file_) {
    out.resize(before + chunk_bytes);
    out.resize(before + std::fread(&out[before], 1, chunk_bytes, file_.get()));
    if (std::ferror(file_.get()) != 0) throw read_failure(name_);
  } else if (decompressor_) {
    while (out.size() == before && decompressor_->append_to(out)) continue;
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
  rewind();
  while (append_to(bytes)) continue;
  return bytes;
}

}  // namespace aktis
