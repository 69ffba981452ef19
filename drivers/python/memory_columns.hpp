// Steps or photons from arrays, as a file of columns.
#pragma once

#include <variant>

#include "io/sources/column_file.hpp"

namespace aktis::python {

class MemoryColumns final : public ColumnFile {
 public:
  using Values = std::variant<std::vector<float>, std::vector<double>>;

  /// `values` has `width` numbers for each row, or for one that stands for all.
  void add(const std::string& label, Values values, std::size_t width);

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override;
  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override;

  std::vector<std::string> materials;  ///< the column "material" holds indices of these

 private:
  std::vector<std::pair<Values, std::size_t>> columns_;  ///< with their widths
};

}  // namespace aktis::python
