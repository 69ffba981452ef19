// Decompresses gzip and bzip2 in chunks.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace aktis {

class Decompressor {
 public:
  virtual ~Decompressor() = default;
  /// Appends the next chunk, which may be empty. False at the end. Throws InputError.
  virtual bool append_to(std::string& out) = 0;
};

/// Null unless `bytes` are gzip or bzip2. They must outlive it. `name` is for errors.
std::unique_ptr<Decompressor> make_decompressor(std::string_view bytes, const std::string& name);

}  // namespace aktis
