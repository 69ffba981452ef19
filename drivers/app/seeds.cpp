#include "drivers/app/seeds.hpp"

#include <array>
#include <random>

namespace aktis::app {
namespace {

/// The process's lock guards it.
std::uint64_t calls_without_seed = 0;

}  // namespace

std::uint64_t Seeds::current() const {
  const std::uint64_t call = named_ ? calls_ : calls_without_seed;
  if (call == 0) return first_;
  std::array<std::uint32_t, 2> hash{};
  std::seed_seq{first_, first_ >> 32U, call, call >> 32U}.generate(hash.begin(), hash.end());
  return std::uint64_t{hash[0]} << 21U ^ hash[1];  // 53 bits survive any reader of JSON
}

void Seeds::advance() { ++(named_ ? calls_ : calls_without_seed); }

}  // namespace aktis::app
