// One interface to tables of named columns: in HDF5, NumPy or text files, or in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"

namespace aktis {

class ByteStream;
class Header;
class PhotonRows;

/// Every failure is an InputError.
class ColumnFile {
 public:
  virtual ~ColumnFile() = default;

  /// The rows [first, first + count) of a column that has `width` numbers in each. What is missing
  /// is NaN. Text is read once if all columns of some rows are asked for before the next rows.
  virtual std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                                   std::size_t count) const = 0;
  /// For a column of names: fills `names`, and gives each row's index in it, or NaN.
  virtual std::vector<double> read_names(std::size_t column,
                                         std::vector<std::string>& names) const = 0;
  /// Its rows as photons, without a copy; they can be read while this lives. Null unless
  /// read_photons would accept them without a remark about their columns, and keep their order.
  virtual std::shared_ptr<const PhotonRows> photons_in_place() const { return nullptr; }
  /// A row's place, for an InputError.
  virtual std::string place(std::size_t row) const;

  std::string name;
  std::vector<std::string> headings;  ///< each may end in a unit
  /// What a file states about its columns; it replaces `headings`. Null for a table in memory.
  std::shared_ptr<const Header> header;
  std::size_t rows = 0;
  std::optional<std::uint64_t> format, events;  ///< if the file states them
};

/// A Header made of the file's `headings`.
std::shared_ptr<const Header> header_of(const ColumnFile& file);

/// Tells HDF5, NumPy's format and text apart by their content. In HDF5, the columns are the
/// datasets of `group`, or else of the root, and the members of those that hold records.
std::unique_ptr<ColumnFile> open_columns(const std::filesystem::path& path,
                                         const std::string& group);

std::unique_ptr<ColumnFile> hdf5_columns(const std::filesystem::path& path,
                                         const std::string& group);
/// An array without field names is accepted only if `photons` is set.
std::unique_ptr<ColumnFile> npy_columns(std::string bytes, const std::string& name, bool photons);
std::unique_ptr<ColumnFile> text_columns(std::unique_ptr<ByteStream> bytes);

}  // namespace aktis
