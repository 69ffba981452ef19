// The layout is that of "Global Heap" in the HDF5 File Format Specification.
#include "io/hdf5/global_heap.hpp"

#include <unistd.h>

#include <cstring>
#include <map>

#include "io/hdf5/writer.hpp"

namespace aktis::hdf5 {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are not byte-swapped");

/// What a dataset or an attribute stores for each text: its length, and its place in a heap.
struct HeapReference {
  std::uint32_t size, heap_low, heap_high, object;
};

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

/// The sizes of a heap's objects by their numbers; none if the heap is damaged. `address` counts
/// from the end of the file's user block, at `base`.
std::map<std::uint32_t, std::uint64_t> heap_objects(int descriptor, hsize_t base, hsize_t file_size,
                                                    std::uint64_t address) {
  const auto read = [&](void* bytes, std::size_t count) {
    return ::pread(descriptor, bytes, count, static_cast<off_t>(base + address)) ==
           static_cast<ssize_t>(count);
  };
  HeapHeader heap{};
  if (address > file_size || !read(&heap, sizeof heap) ||
      std::memcmp(heap.signature, "GCOL", 4) != 0 || heap.size > file_size - address) {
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

}  // namespace

bool heaps_are_sound(hid_t file, const ReadAll& read, std::size_t count) {
  // Reading text as this type gives its HeapReference, and touches no heap.
  const Handle type(H5Tcreate(H5T_OPAQUE, sizeof(HeapReference)));
  [[maybe_unused]] static const herr_t registered =
      H5Tregister(H5T_PERS_SOFT, "aktis heap reference", text_type(), type, keep_reference);

  const Handle properties(H5Fget_create_plist(file));
  std::size_t address_bytes = 0, size_bytes = 0;
  hsize_t base = 0, file_size = 0;
  void* descriptor = nullptr;
  std::vector<HeapReference> references(count);
  // Only with the default sizes of 8 bytes do references have the layout of HeapReference.
  const bool can_check =
      H5Pget_sizes(properties, &address_bytes, &size_bytes) >= 0 && address_bytes == 8 &&
      size_bytes == 8 && H5Pget_userblock(properties, &base) >= 0 &&
      H5Fget_filesize(file, &file_size) >= 0 &&
      H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 && read(type, references.data()) >= 0;
  if (!can_check) return true;

  std::uint64_t last_address = 0;
  std::map<std::uint32_t, std::uint64_t> objects;
  for (const HeapReference& reference : references) {
    const std::uint64_t address = std::uint64_t{reference.heap_high} << 32U | reference.heap_low;
    if (address == 0) continue;  // a null pointer
    if (address != last_address) {
      objects = heap_objects(*static_cast<const int*>(descriptor), base, file_size, address);
    }
    last_address = address;
    const auto object = objects.find(reference.object);
    if (object == objects.end() || object->second != reference.size) return false;
  }
  return true;
}

}  // namespace aktis::hdf5
