// Reads a file's bytes in chunks, and decompresses them if need be.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace aktis {

struct Decompressor {
  virtual ~Decompressor() = default;
  /// Appends the next chunk, which may be empty. False at the end. Throws InputError.
  virtual bool append_to(std::string& out) = 0;
};

/// gzip and bzip2 are recognised by content. A pipe or a compressed file is held in memory as it is
/// stored, so that it can be read again. Every failure is an InputError, and so is content of more
/// than `max_bytes`.
class ByteStream {
 public:
  ByteStream(const std::filesystem::path& file, std::size_t max_bytes);
  ByteStream(std::string bytes, std::string name, std::size_t max_bytes);
  ByteStream(ByteStream&&) = delete;  // decompressor_ points into held_

  const std::string& name() const { return name_; }

  /// Appends the next chunk. False at the end.
  bool append_to(std::string& out);
  void rewind();
  /// The first chunk. The stream is then at its start.
  std::string start();
  std::string all();

 private:
  void check_size(std::size_t size) const;

  std::string name_;
  std::size_t max_bytes_, stored_size_ = 0, position_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::string held_;  ///< the stored bytes, if file_ is null
  std::unique_ptr<Decompressor> decompressor_;
};

/// A stream over bytes in memory, of any size. `name` is for messages.
inline std::unique_ptr<ByteStream> stream_of(std::string bytes, const std::string& name) {
  return std::make_unique<ByteStream>(std::move(bytes), name, std::string::npos);
}

}  // namespace aktis
