// Checks HDF5's "global heaps", where it keeps variable-length text, before HDF5 reads them. They
// are the one structure of a file that has no checksum, and the library loops for ever or crashes
// on a damaged one.
#pragma once

#include <hdf5.h>

#include <functional>

namespace aktis::hdf5 {

/// Reads all of a dataset or an attribute into `values`, converted to `type`.
using ReadAll = std::function<herr_t(hid_t type, void* values)>;

/// False if HDF5 cannot safely find the `count` texts that `read` gives. The texts themselves may
/// still be damaged. `file` must have been opened with access_properties().
bool heaps_are_sound(hid_t file, const ReadAll& read, std::size_t count);

}  // namespace aktis::hdf5
