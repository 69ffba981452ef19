// Steps or photons from arrays, as a file of columns.
#pragma once

#include <algorithm>
#include <variant>

#include "io/sources/column_file.hpp"

namespace aktis::python {

/// Contiguous rows of `width` numbers. A column of one row stands for any number of them.
struct ArrayColumn {
  std::shared_ptr<const void> owner;
  std::variant<const float*, const double*> data;
  std::size_t rows = 0, width = 0;

  /// The same values, in memory of its own.
  ArrayColumn copied() const;

  /// Writes the numbers of the rows [first, first + count).
  template <class T>
  void read(std::size_t first, std::size_t count, T* to) const {
    const auto read_from = [&](const auto* from) {
      const std::size_t size = count * width, given = rows == 1 ? std::min(size, width) : size;
      if (rows != 1) from += first * width;
      for (std::size_t i = 0; i < given; ++i) to[i] = static_cast<T>(from[i]);
      for (std::size_t done = given; done < size; done *= 2) {
        std::copy_n(to, std::min(done, size - done), to + done);
      }
    };
    std::visit(read_from, data);
  }
};

class MemoryColumns final : public ColumnFile, public std::enable_shared_from_this<MemoryColumns> {
 public:
  void add(const std::string& label, ArrayColumn column);
  /// Null if it has no column of this label and width.
  const ArrayColumn* find(const std::string& label, std::size_t width) const;

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override;
  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override;
  std::shared_ptr<const PhotonRows> photons_in_place() const override;

  std::vector<std::string> materials;  ///< the column "material" holds indices of these

 private:
  std::vector<ArrayColumn> columns_;
};

}  // namespace aktis::python
