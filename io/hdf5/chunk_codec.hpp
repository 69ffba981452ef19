// A chunk of an HDF5 dataset as a zlib stream of uncompressed blocks (RFC 1950 and 1951). Any
// reader's deflate filter unpacks it and checks its Adler-32.
//
// HDF5's fletcher32 filter would pass a chunk that is zeroed with its checksum, and zeros in place
// of a run of -1. Its own filters also write several times more slowly than this.
#pragma once

#include <cstddef>
#include <vector>

namespace aktis::hdf5 {

/// That of the stream of `size` bytes, which are at least 1.
std::size_t stream_size(std::size_t size);

void pack_chunk(const char* bytes, std::size_t size, std::vector<char>& stream);

/// False if `stream` is not what pack_chunk makes of any `size` bytes.
bool unpack_chunk(const std::vector<char>& stream, char* bytes, std::size_t size);

}  // namespace aktis::hdf5
