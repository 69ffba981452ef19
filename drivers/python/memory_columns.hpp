// Steps or photons from arrays, as a file of columns.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "core/base/format.hpp"
#include "io/sources/column_file.hpp"

namespace aktis::python {

class MemoryColumns final : public ColumnFile {
 public:
  using Values = std::variant<std::vector<float>, std::vector<double>>;

  /// `values` has `width` numbers for each row, or for one row that stands for all.
  void add(const std::string& label, Values values, std::size_t width) {
    const std::size_t size = std::visit([](const auto& numbers) { return numbers.size(); }, values);
    if (size != width && size != rows * width) {
      throw InputError(name, fmt::format("{} must have {}", quote(label), counted(rows, "row")));
    }
    headings.emplace_back(label);
    columns_.emplace_back(std::move(values), width);
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    if (columns_[column].second != width) {
      throw InputError(name, fmt::format("{} must have {} in each row", quote(headings[column]),
                                         counted(width, "number")));
    }
    const auto read_from = [&](const auto& numbers) {
      const auto* const data = numbers.data();
      if (numbers.size() != width) {
        return std::vector<double>(data + first * width, data + (first + count) * width);
      }
      std::vector<double> values(count * width);
      for (std::size_t row = 0; row < count; ++row) std::copy_n(data, width, &values[row * width]);
      return values;
    };
    return std::visit(read_from, columns_[column].first);
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override {
    names = materials;
    return read(column, 1, 0, rows);
  }

  std::vector<std::string> materials;  ///< the column "material" holds indices of these

 private:
  std::vector<std::pair<Values, std::size_t>> columns_;  ///< with their widths
};

}  // namespace aktis::python
