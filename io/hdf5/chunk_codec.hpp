// A chunk of an HDF5 dataset as a zlib stream of uncompressed blocks (RFC 1950 and 1951). Any
// reader's deflate filter unpacks it and checks its Adler-32.
//
// HDF5's fletcher32 filter would accept a chunk that was zeroed together with its checksum, and
// zeros in place of a run of -1. zlib can make the same stream, but slowly: writing to the page
// cache runs at 1.9 GB/s with this code, at 1.5 GB/s with zlib's adler32 for the checksum, and at
// 1.0 GB/s with its compress2 at level 0 (zlib 1.2.13, one core).
#pragma once

#include <cstddef>
#include <vector>

namespace aktis::hdf5 {

/// The length of the stream that holds `size` bytes. `size` is at least 1.
std::size_t stream_size(std::size_t size);

void pack_chunk(const char* bytes, std::size_t size, std::vector<char>& stream);

/// False if `stream` is damaged, or was not made by pack_chunk from `size` bytes.
bool unpack_chunk(const std::vector<char>& stream, char* bytes, std::size_t size);

}  // namespace aktis::hdf5
