// CRC-64 of files.
#pragma once

#include <boost/crc.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

namespace aktis {

using Crc64 = boost::crc_optimal<64, 0x42f0e1eba9ea3693, UINT64_MAX, UINT64_MAX, true, true>;

inline void add_file(const std::filesystem::path& path, Crc64& crc) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(1U << 20U);
  while (file) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    crc.process_bytes(block.data(), static_cast<std::size_t>(file.gcount()));
  }
}

}  // namespace aktis
