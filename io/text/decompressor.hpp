// gzip and bzip2, unpacked piece by piece.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace aktis {

class Unpacker {
 public:
  virtual ~Unpacker() = default;
  /// Appends the next piece, which may be empty. False at the end. Throws InputError.
  virtual bool append_to(std::string& out) = 0;
};

/// Null unless `bytes` are gzip or bzip2. They must outlive it. `name` is for errors.
std::unique_ptr<Unpacker> make_unpacker(std::string_view bytes, const std::string& name);

}  // namespace aktis
