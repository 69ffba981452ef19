// What the fuzzers share. Any input must give a sound result or an InputError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/base/error.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/read_file.hpp"

namespace aktis::fuzz {

/// Each fuzzer defines this.
void run(const std::string& bytes);

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// False if `action` refuses its input.
template <class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace aktis::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  aktis::fuzz::accepts([&] {
    aktis::fuzz::run(aktis::ByteStream({data, data + size}, "input", 20000).all());
  });
  return 0;
}
