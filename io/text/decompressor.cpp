#include "io/text/decompressor.hpp"

#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <optional>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

enum class Progress { more, end, damaged };

struct Gzip {
  static constexpr const char* format = "gzip";
  z_stream stream{};

  static bool begins(std::string_view bytes) { return text::starts_with(bytes, "\x1F\x8B\x08"); }
  Gzip() {
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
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
  Bzip2(const Bzip2&) = delete;
  Bzip2& operator=(const Bzip2&) = delete;
  ~Bzip2() { BZ2_bzDecompressEnd(&stream); }

  Progress step() {
    const int status = BZ2_bzDecompress(&stream);
    if (status == BZ_STREAM_END) return Progress::end;
    return status == BZ_OK ? Progress::more : Progress::damaged;
  }
};

/// Parallel compressors write several streams, one after another.
template <class Codec>
class Streams final : public Decompressor {
 public:
  Streams(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  bool append_to(std::string& out) override {
    constexpr std::size_t chunk = 65536;
    if (!codec_ && rest_.find_first_not_of('\0') == std::string_view::npos) return false;
    auto& stream = codec_ ? codec_->stream : codec_.emplace().stream;
    const std::size_t offered = std::min(chunk, rest_.size());
    out.resize(out.size() + chunk);
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(rest_.data()));
    stream.avail_in = static_cast<unsigned>(offered);
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(&out[out.size() - chunk]);
    stream.avail_out = chunk;
    const Progress progress = codec_->step();
    rest_.remove_prefix(offered - stream.avail_in);
    out.resize(out.size() - stream.avail_out);
    if (progress == Progress::damaged) {
      throw InputError(name_, fmt::format("its {} data are damaged", Codec::format));
    }
    if (progress == Progress::more && offered == 0 && stream.avail_out == chunk) {
      throw InputError(name_, fmt::format("is truncated: its {} data end early", Codec::format));
    }
    if (progress == Progress::end) codec_.reset();
    return true;
  }

 private:
  std::string_view rest_;
  std::string name_;
  std::optional<Codec> codec_;  ///< of the stream that is being read
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor(std::string_view bytes, const std::string& name) {
  if (Gzip::begins(bytes)) return std::make_unique<Streams<Gzip>>(bytes, name);
  if (Bzip2::begins(bytes)) return std::make_unique<Streams<Bzip2>>(bytes, name);
  return nullptr;
}

}  // namespace aktis
