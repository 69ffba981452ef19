// The layout is that of "Global Heap" in the HDF5 File Format Specification.
#include "io/hdf5/global_heap.hpp"

#include <unistd.h>

#include <cstring>

namespace aktis::hdf5 {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are not byte-swapped");

struct HeapHeader {
  char signature[4], version, reserved[3];
  std::uint64_t size;  ///< with this header
};

struct ObjectHeader {
  std::uint16_t number, references;
  std::uint32_t reserved;
  std::uint64_t size;  ///< of the data; for object 0, the free space, it includes this header
};

/// A conversion that leaves the bytes as they are.
herr_t keep_reference(hid_t from, hid_t to, H5T_cdata_t* state, std::size_t /*count*/,
                      std::size_t /*stride*/, std::size_t /*background_stride*/, void* /*values*/,
                      void* /*background*/, hid_t /*transfer*/) {
  if (state->command != H5T_CONV_INIT) return 0;
  state->need_bkg = H5T_BKG_NO;
  return H5Tis_variable_str(from) > 0 && H5Tget_size(to) == sizeof(HeapReference) ? 0 : -1;
}

}  // namespace

Handle heap_reference_type() {
  Handle type(H5Tcreate(H5T_OPAQUE, sizeof(HeapReference)));
  [[maybe_unused]] static const herr_t registered =
      H5Tregister(H5T_PERS_SOFT, "aktis heap reference", text_type(), type, keep_reference);
  return type;
}

GlobalHeaps::GlobalHeaps(hid_t file) {
  const Handle properties(H5Fget_create_plist(file));
  std::size_t address_bytes = 0, size_bytes = 0;
  void* descriptor = nullptr;
  can_check_ = H5Pget_sizes(properties, &address_bytes, &size_bytes) >= 0 && address_bytes == 8 &&
               size_bytes == 8 && H5Pget_userblock(properties, &base_) >= 0 &&
               H5Fget_filesize(file, &file_size_) >= 0 &&
               H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0;
  if (can_check_) descriptor_ = *static_cast<const int*>(descriptor);
}

bool GlobalHeaps::is_sound(const HeapReference& reference) {
  const std::uint64_t address = std::uint64_t{reference.heap_high} << 32U | reference.heap_low;
  if (address == 0) return true;  // a null pointer
  if (address != last_address_) last_objects_ = objects_at(address);
  last_address_ = address;
  const auto object = last_objects_.find(reference.object);
  return object != last_objects_.end() && object->second == reference.size;
}

std::map<std::uint32_t, std::uint64_t> GlobalHeaps::objects_at(std::uint64_t address) const {
  const auto read = [&](void* bytes, std::size_t count) {
    return ::pread(descriptor_, bytes, count, static_cast<off_t>(base_ + address)) ==
           static_cast<ssize_t>(count);
  };
  HeapHeader heap{};
  if (address > file_size_ || !read(&heap, sizeof heap) ||
      std::memcmp(heap.signature, "GCOL", 4) != 0 || heap.size > file_size_ - address) {
    return {};
  }
  std::vector<char> bytes(heap.size);
  if (!read(bytes.data(), bytes.size())) return {};

  std::map<std::uint32_t, std::uint64_t> objects;
  ObjectHeader object{};
  for (std::uint64_t at = sizeof heap; at + sizeof object <= heap.size;) {
    std::memcpy(&object, &bytes[at], sizeof object);
    const std::uint64_t room = heap.size - at;
    if (object.number == 0 && object.size == room) break;
    if (object.number == 0 || object.size > (room - sizeof object) / 8 * 8 ||
        !objects.emplace(object.number, object.size).second) {
      return {};
    }
    at += sizeof object + (object.size + 7) / 8 * 8;
  }
  return objects;
}

}  // namespace aktis::hdf5
