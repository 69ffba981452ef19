// Stores the members of a struct as the datasets of one HDF5 group.
#pragma once

#include <array>

#include "io/hdf5/reader.hpp"

namespace aktis {

/// GroupWriter and GroupReader are both called as `group(key, value)`, so one function that lists
/// the members serves for writing and for reading.
class GroupWriter {
 public:
  GroupWriter(hdf5::Writer& file, const std::string& group) : file_(file), prefix_(group + "/") {}

  template <class T>
  void operator()(const char* key, const std::vector<T>& values) const {
    file_.add_column(prefix_ + key, values);
  }
  template <class T, std::size_t size>
  void operator()(const char* key, const std::array<T, size>& values) const {
    (*this)(key, std::vector<T>(values.begin(), values.end()));
  }
  template <class T>
  void operator()(const char* key, const std::optional<T>& value) const {
    (*this)(key, value ? std::vector<T>{*value} : std::vector<T>{});
  }
  template <class T>
  void operator()(const char* key, const T& value) const {
    (*this)(key, std::vector<T>{value});
  }
  void operator()(const char* key, bool value) const { (*this)(key, std::uint32_t{value}); }
  void operator()(const char* key, const std::string& text) const {
    file_.add_text(prefix_ + key, text);
  }

 private:
  hdf5::Writer& file_;
  std::string prefix_;
};

class GroupReader {
 public:
  GroupReader(const hdf5::Reader& file, const std::string& group)
      : file_(file), prefix_(group + "/") {}

  template <class T>
  void operator()(const char* key, std::vector<T>& values) const {
    values = file_.column<T>(prefix_ + key);
  }
  template <class T, std::size_t size>
  void operator()(const char* key, std::array<T, size>& values) const {
    file_.read(prefix_ + key, hdf5::row_type<T>(), 0, size, values.data());
  }
  template <class T>
  void operator()(const char* key, std::optional<T>& value) const {
    const std::vector<T> values = file_.column<T>(prefix_ + key);
    value = values.empty() ? std::nullopt : std::optional(values[0]);
  }
  template <class T>
  void operator()(const char* key, T& value) const {
    file_.read(prefix_ + key, hdf5::row_type<T>(), 0, 1, &value);
  }
  void operator()(const char* key, bool& value) const {
    value = file_.column<std::uint32_t>(prefix_ + key, 0, 1)[0] != 0;
  }
  void operator()(const char* key, std::string& text) const { text = file_.text(prefix_ + key); }

 private:
  const hdf5::Reader& file_;
  std::string prefix_;
};

}  // namespace aktis
