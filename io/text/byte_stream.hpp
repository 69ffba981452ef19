// Reads a file's bytes in chunks, and decompresses them if need be.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "io/text/decompressor.hpp"

namespace aktis {

/// gzip and bzip2 are recognised by content. A pipe or a compressed file is held in memory as it is
/// stored, so that it can be read again. Every failure is an InputError, and so is content of more
/// than `max_bytes`.
class ByteStream {
 public:
  ByteStream(const std::filesystem::path& file, std::size_t max_bytes);
  ByteStream(std::string bytes, std::string name, std::size_t max_bytes);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  const std::string& name() const { return name_; }

  /// Appends the next chunk. False at the end.
  bool append_to(std::string& out);
  void rewind();
  /// The first chunk. The stream is then at its start.
  std::string start();
  std::string all();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void check_size(std::size_t size) const;

  std::string name_;
  std::size_t max_bytes_, stored_size_ = 0, position_ = 0;
  std::unique_ptr<std::FILE, Close> file_;  ///< null if the bytes are held
  std::string held_;
  std::unique_ptr<Decompressor> decompressor_;
};

/// A stream over bytes in memory, of any size. `name` is for messages.
inline std::unique_ptr<ByteStream> stream_of(std::string bytes, const std::string& name) {
  return std::make_unique<ByteStream>(std::move(bytes), name, std::string::npos);
}

}  // namespace aktis
