// Writing HDF5 files of flat columns, through the C API. All that is written has a checksum: HDF5's
// own for metadata, an Adler-32 for each chunk of numbers, and a CRC-32 in an attribute for text.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/math/transform.hpp"

namespace aktis::hdf5 {

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// The innermost error on HDF5's stack. For a failed system call, it is the text of its errno.
std::string last_error();
/// The properties with which every file is opened. This also silences HDF5's own messages.
Handle access_properties();
/// The datatype of variable-length UTF-8 text.
Handle text_type();

/// The name of the attribute that holds the checksum of a text dataset. The checksum of a text
/// attribute KEY is in the attribute KEY_crc32.
inline constexpr const char* checksum_key = "crc32";
/// The CRC-32 of the texts, each with its terminating NUL. A null pointer counts as empty text.
std::uint64_t checksum_of(const std::vector<const char*>& texts);

/// A new file. Groups are created as paths name them. Each failure throws std::runtime_error.
class Writer {
 public:
  /// Messages call the file `name`.
  Writer(const std::string& path, std::string name);

  void add_attribute(const char* key, std::uint64_t value) { attach_count(file_, key, value); }
  void add_attribute(const char* key, const std::string& value) { attach_text(file_, key, value); }
  void add_text(const std::string& path, const std::string& text);
  /// Writes a whole column at once.
  template <class T>
  void add_column(const std::string& path, const std::vector<T>& rows, const char* units = "");
  void add_texts(const std::string& path, const std::vector<std::string_view>& texts);
  /// Close each ColumnWriter first.
  void close();

 private:
  friend class ColumnWriter;

  template <class Status>
  Status check(Status status) const;
  Handle create_dataset(const std::string& path, hid_t type, hid_t space, hid_t properties) const;
  void attach(hid_t owner, const std::string& key, hid_t type, const void* value) const;
  void attach_count(hid_t owner, const std::string& key, std::uint64_t value) const {
    attach(owner, key, H5T_NATIVE_UINT64, &value);
  }
  void attach_text(hid_t owner, const std::string& key, const std::string& text) const;
  void write_texts(const std::string& path, hid_t space, const std::vector<const char*>& texts);

  std::string name_;
  Handle file_;
  mutable std::vector<char> stream_;  ///< a buffer for the packed chunk, shared by all columns
};

/// What one row of a column holds: a scalar, or an array of `shape`.
struct RowType {
  hid_t scalar = H5I_INVALID_HID;
  std::size_t bytes = 0;
  std::vector<hsize_t> shape;
};

template <class T>
RowType row_type() {
  static_assert(!std::is_arithmetic_v<T> || sizeof(T) == 4 || sizeof(T) == 8);
  if constexpr (std::is_same_v<T, Vec3f> || std::is_same_v<T, Vec3d>) {
    return {row_type<decltype(T::x)>().scalar, sizeof(T), {3}};
  } else if constexpr (std::is_same_v<T, Rotation<double>>) {
    return {H5T_NATIVE_DOUBLE, sizeof(T), {3, 3}};
  } else if constexpr (std::is_enum_v<T>) {
    return row_type<std::underlying_type_t<T>>();
  } else if constexpr (std::is_floating_point_v<T>) {
    return {sizeof(T) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, sizeof(T), {}};
  } else if constexpr (std::is_signed_v<T>) {
    return {sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64, sizeof(T), {}};
  } else {
    static_assert(std::is_unsigned_v<T>);
    return {sizeof(T) == 4 ? H5T_NATIVE_UINT32 : H5T_NATIVE_UINT64, sizeof(T), {}};
  }
}

/// A dataset that grows by rows. It holds back less than one chunk, so that only whole chunks are
/// written and a column that never fills one is stored at its exact size.
class ColumnWriter {
 public:
  ColumnWriter(const Writer& file, std::string path, RowType type, std::string units = {});

  const RowType& type() const { return type_; }

  /// Rows lie `stride` bytes apart.
  void append(const void* rows, std::size_t count, std::size_t stride);
  template <class T>
  void append(const std::vector<T>& rows) {
    append(rows.data(), rows.size(), sizeof(T));
  }
  void close();

 private:
  void hold(const char* rows, std::size_t count, std::size_t stride);
  void create(std::size_t rows, bool growing);
  /// Writes a whole chunk, of which the first `count` rows are data and the rest padding.
  void write(const char* chunk, std::size_t count);
  std::vector<hsize_t> extent(hsize_t rows) const;

  const Writer* file_;
  std::string path_, units_;
  RowType type_;
  std::size_t chunk_rows_ = 1U << 16U;
  Handle dataset_;
  std::vector<char> held_;
  hsize_t written_ = 0;
};

template <class T>
void Writer::add_column(const std::string& path, const std::vector<T>& rows, const char* units) {
  ColumnWriter column(*this, path, row_type<T>(), units);
  column.append(rows);
  column.close();
}

}  // namespace aktis::hdf5
