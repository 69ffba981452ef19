// HDF5 keeps text of variable length in "global heaps". They are the one structure of a file that
// has no checksum, and the library loops for ever or crashes on a damaged one.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "io/hdf5/writer.hpp"

namespace aktis::hdf5 {

/// What a dataset or an attribute holds in place of a text.
struct HeapReference {
  std::uint32_t size, heap_low, heap_high, object;
};

/// Reading text as this type gives its HeapReference, and touches no heap.
Handle heap_reference_type();

class TextHeaps {
 public:
  /// `file` must outlive it, and have been opened with access_properties().
  explicit TextHeaps(hid_t file);

  /// Whether the file's references have the layout of HeapReference, as they do by default.
  bool are_understood() const { return are_understood_; }
  /// Whether HDF5 can safely follow it. Its text may still be damaged.
  bool holds(const HeapReference& reference);

 private:
  /// The sizes of a heap's objects by their numbers; none if it is damaged.
  std::map<std::uint32_t, std::uint64_t> objects_at(std::uint64_t address) const;

  int descriptor_ = -1;
  hsize_t base_ = 0, file_size_ = 0;
  bool are_understood_ = false;
  std::uint64_t last_address_ = 0;
  std::map<std::uint32_t, std::uint64_t> last_objects_;
};

}  // namespace aktis::hdf5
