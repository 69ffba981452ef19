#include "io/hdf5/chunk_codec.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "core/base/assert.hpp"

namespace aktis::hdf5 {
namespace {

constexpr std::size_t block_bytes = 1U << 15U;
constexpr std::array<std::uint8_t, 2> stream_header{0x78, 0x01};

std::array<std::uint8_t, 5> block_header(std::size_t size, bool is_last) {
  const auto byte = [](std::size_t value) { return static_cast<std::uint8_t>(value); };
  return {byte(is_last ? 1 : 0), byte(size), byte(size >> 8U), byte(~size), byte(~size >> 8U)};
}

std::array<std::uint8_t, 4> stream_trailer(std::uint32_t adler) {
  const auto byte = [adler](unsigned shift) { return static_cast<std::uint8_t>(adler >> shift); };
  return {byte(24), byte(16), byte(8), byte(0)};
}

/// zlib's adler32 of at most block_bytes, summed in SIMD lanes that the compiler vectorises.
std::uint32_t continue_adler(std::uint32_t adler, const char* block, std::size_t size) {
  AKTIS_EXPECT(size <= block_bytes);  // or the 32-bit sums could overflow
  constexpr std::size_t lanes = 32, modulus = 65521;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(block);
  const std::size_t whole = size - size % lanes;
  std::array<std::uint32_t, lanes> sums{}, sums_of_sums{};
  for (std::size_t first = 0; first < whole; first += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sums[lane] += bytes[first + lane];
      sums_of_sums[lane] += sums[lane];
    }
  }
  std::uint64_t low = adler & 0xffffU, high = (adler >> 16U) + whole * low;
  for (std::uint64_t lane = 0; lane < lanes; ++lane) {
    low += sums[lane];
    high += lanes * std::uint64_t{sums_of_sums[lane]} - lane * sums[lane];
  }
  return static_cast<std::uint32_t>(
      adler32_z(high % modulus << 16U | low % modulus, bytes + whole, size - whole));
}

}  // namespace

std::size_t stream_size(std::size_t size) {
  const std::size_t blocks = (size + block_bytes - 1) / block_bytes;
  return stream_header.size() + blocks * block_header(0, true).size() + size +
         stream_trailer(0).size();
}

void pack_chunk(const char* bytes, std::size_t size, std::vector<char>& stream) {
  stream.clear();
  stream.reserve(stream_size(size));
  const auto add = [&](const auto& part) { stream.insert(stream.end(), part.begin(), part.end()); };
  add(stream_header);
  std::uint32_t adler = 1;
  for (std::size_t first = 0; first < size; first += block_bytes) {
    const std::size_t count = std::min(block_bytes, size - first);
    add(block_header(count, first + count == size));
    stream.insert(stream.end(), bytes + first, bytes + first + count);
    adler = continue_adler(adler, bytes + first, count);
  }
  add(stream_trailer(adler));
  AKTIS_ENSURE(stream.size() == stream_size(size));
}

bool unpack_chunk(const std::vector<char>& stream, char* bytes, std::size_t size) {
  if (stream.size() != stream_size(size)) return false;
  const char* next = stream.data();
  const auto skip = [&next](const auto& expected) {
    next += expected.size();
    return std::memcmp(next - expected.size(), expected.data(), expected.size()) == 0;
  };
  if (!skip(stream_header)) return false;
  std::uint32_t adler = 1;
  for (std::size_t first = 0; first < size; first += block_bytes) {
    const std::size_t count = std::min(block_bytes, size - first);
    if (!skip(block_header(count, first + count == size))) return false;
    std::memcpy(bytes + first, next, count);
    adler = continue_adler(adler, next, count);
    next += count;
  }
  return skip(stream_trailer(adler));
}

}  // namespace aktis::hdf5
