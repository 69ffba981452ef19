// Seeds for those calls of a detector that do not give one.
#pragma once

#include <cstdint>

namespace aktis::app {

/// A sequence that starts with the config's seed, and goes on with hashes of it. Detectors whose
/// configs name no seed share one position in it, so that no two of their calls have the same seed.
class Seeds {
 public:
  Seeds() = default;
  Seeds(std::uint64_t first, bool named) : first_(first), named_(named) {}

  bool starts_with(std::uint64_t first, bool named) const {
    return first == first_ && named == named_;
  }
  std::uint64_t current() const;
  void advance();

 private:
  std::uint64_t first_ = 0;
  bool named_ = false;
  std::uint64_t calls_ = 0;
};

}  // namespace aktis::app
