// Reading the HDF5 files that Aktis writes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "io/hdf5/global_heap.hpp"
#include "io/hdf5/writer.hpp"

namespace aktis::hdf5 {

/// A callback for HDF5's iterations, which appends each name to a vector of strings.
template <class Info>
herr_t append_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

/// Each failure is an InputError that names the file and the dataset. Whatever has a checksum is
/// verified as it is read.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// For calls of HDF5's own functions.
  hid_t id() const { return file_; }
  [[noreturn]] void fail(const std::string& cause) const;

  /// Whether there is a dataset or a group at `path`.
  bool has(const std::string& path) const;

  /// An attribute of the root, or of what lies at `path`.
  std::optional<std::uint64_t> count_attribute(const std::string& key,
                                               const std::string& path = "/") const;
  std::optional<std::string> text_attribute(const std::string& key,
                                            const std::string& path = "/") const;

  /// A scalar text dataset, as Writer::add_text writes it.
  std::string text(const std::string& path) const;
  /// A column of text.
  std::vector<std::string> texts(const std::string& path) const;

  std::uint64_t rows(const std::string& path) const;
  /// Converts the rows [first, first + count) to `type`.
  void read(const std::string& path, const RowType& type, std::uint64_t first, std::size_t count,
            void* rows) const;

  template <class T>
  std::vector<T> column(const std::string& path, std::uint64_t first, std::size_t count) const {
    require_rows(path, first, count);
    std::vector<T> values(count);
    read(path, row_type<T>(), first, count, values.data());
    return values;
  }
  template <class T>
  std::vector<T> column(const std::string& path) const {
    return column<T>(path, 0, rows(path));
  }

  /// Verifies the checksums of everything except the columns that have more than one chunk.
  void verify_small_contents() const;

 private:
  template <class Status>
  Status check(Status status, const std::string& path) const;
  hid_t open(const std::string& path) const;
  std::vector<hsize_t> extent(hid_t dataset, const std::string& path) const;
  void require_rows(const std::string& path, std::uint64_t first, std::uint64_t count) const;
  std::size_t read_whole_chunks(hid_t dataset, const RowType& type, std::uint64_t first,
                                std::size_t count, char* rows) const;
  /// Empty if there is no such attribute. `kind` names the one value that it must hold.
  std::optional<Handle> open_attribute(const std::string& key, const std::string& path,
                                       const char* kind) const;
  /// `what` names the texts in messages. `checksum` is the name of an attribute at `path`.
  std::vector<std::string> read_texts(const ReadAll& read, std::size_t count,
                                      const std::string& what, const std::string& path,
                                      const std::string& checksum) const;
  std::vector<std::string> texts_of(hid_t dataset, std::size_t count,
                                    const std::string& path) const;
  void verify_dataset(hid_t dataset, const std::string& path) const;

  std::string name_;
  Handle file_;
  mutable std::map<std::string, Handle> datasets_;  ///< each keeps the chunk that was read last
  mutable std::vector<char> stream_;                ///< a buffer for the packed chunk
};

}  // namespace aktis::hdf5
