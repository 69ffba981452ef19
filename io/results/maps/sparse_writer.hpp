// Writes a matrix in compressed sparse row (CSR) form, as the group {indptr, indices, data} of an
// HDF5 file.
#pragma once

#include <string>

#include "core/model/light_map.hpp"
#include "io/hdf5/writer.hpp"

namespace aktis {

/// The type of a row that is an array of `size` scalars.
template <class T>
hdf5::RowType array_row(std::size_t size) {
  return {hdf5::row_type<T>().scalar, size * sizeof(T), {size}};
}

/// Takes the rows of the matrix block after block.
template <class T>
class SparseWriter {
 public:
  SparseWriter(const hdf5::Writer& file, const std::string& group)
      : indptr_(file, group + "/indptr", hdf5::row_type<std::int64_t>()),
        indices_(file, group + "/indices", hdf5::row_type<std::uint32_t>()),
        data_(file, group + "/data", hdf5::row_type<T>()) {
    indptr_.append(&entries_, 1, sizeof entries_);
  }

  void append(const SparseRows<T>& rows) {
    std::vector<std::uint64_t> ends(rows.indptr.begin() + 1, rows.indptr.end());
    for (std::uint64_t& end : ends) end += entries_;
    entries_ += rows.data.size();
    indptr_.append(ends);
    indices_.append(rows.indices);
    data_.append(rows.data);
  }

  void close() {
    indptr_.close();
    indices_.close();
    data_.close();
  }

 private:
  hdf5::ColumnWriter indptr_, indices_, data_;
  std::uint64_t entries_ = 0;
};

}  // namespace aktis
