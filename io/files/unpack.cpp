#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/error.hpp"
#include "io/files/read_file.hpp"
#include "io/files/text.hpp"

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

/// Appends the stream that begins at `offset` to `out`, and returns the offset after it.
template <class Codec>
std::size_t unpack_stream(std::string& bytes, std::size_t offset, std::string& out,
                          const std::string& name, std::size_t max_bytes) {
  constexpr std::size_t chunk = 65536;
  const std::string data = std::string("its ") + Codec::format + " data";
  Codec codec;
  auto& stream = codec.stream;
  for (Progress progress = Progress::more; progress != Progress::end;) {
    const std::size_t offered = std::min(chunk, bytes.size() - offset);
    out.resize(out.size() + chunk);
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(&bytes[offset]);
    stream.avail_in = static_cast<unsigned>(offered);
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(&out[out.size() - chunk]);
    stream.avail_out = chunk;
    progress = codec.step();
    offset += offered - stream.avail_in;
    out.resize(out.size() - stream.avail_out);
    if (progress == Progress::damaged) throw InputError(name, data + " are damaged");
    if (progress == Progress::more && offered == 0 && stream.avail_out == chunk) {
      throw InputError(name, "is truncated: " + data + " end early");
    }
    if (out.size() > max_bytes) {
      throw InputError(name,
                       "unpacks to more than the limit of " + std::to_string(max_bytes) + " bytes");
    }
  }
  return offset;
}

/// Parallel compressors write several streams, one after another.
template <class Codec>
std::string unpack(std::string& bytes, const std::string& name, std::size_t max_bytes) {
  std::string out;
  for (std::size_t offset = 0; bytes.find_first_not_of('\0', offset) != std::string::npos;) {
    offset = unpack_stream<Codec>(bytes, offset, out, name, max_bytes);
  }
  return out;
}

}  // namespace

std::string unpacked(std::string bytes, const std::string& name, std::size_t max_bytes) {
  if (Gzip::begins(bytes)) return unpack<Gzip>(bytes, name, max_bytes);
  if (Bzip2::begins(bytes)) return unpack<Bzip2>(bytes, name, max_bytes);
  return bytes;
}

}  // namespace aktis
