// Checks HDF5's "global heaps", where it keeps variable-length text, before HDF5 reads them. They
// are the one structure of a file that has no checksum, and the library loops for ever or crashes
// on a damaged one.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "io/hdf5/writer.hpp"

namespace aktis::hdf5 {

/// What a dataset or an attribute stores for each text: its length, and its place in a heap.
struct HeapReference {
  std::uint32_t size, heap_low, heap_high, object;
};

/// Reading text as this type gives its HeapReference, and touches no heap.
Handle heap_reference_type();

class GlobalHeaps {
 public:
  /// `file` must outlive it, and have been opened with access_properties().
  explicit GlobalHeaps(hid_t file);

  /// Whether the file's references have the layout of HeapReference, as they do by default.
  bool can_check() const { return can_check_; }
  /// Whether HDF5 can safely follow the reference. The text itself may still be damaged.
  bool is_sound(const HeapReference& reference);

 private:
  /// The sizes of a heap's objects by their numbers; none if it is damaged.
  std::map<std::uint32_t, std::uint64_t> objects_at(std::uint64_t address) const;

  int descriptor_ = -1;
  hsize_t base_ = 0, file_size_ = 0;
  bool can_check_ = false;
  std::uint64_t last_address_ = 0;
  std::map<std::uint32_t, std::uint64_t> last_objects_;
};

}  // namespace aktis::hdf5
