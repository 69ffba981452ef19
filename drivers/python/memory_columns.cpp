#include "drivers/python/memory_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/format.hpp"

namespace aktis::python {

void MemoryColumns::add(const std::string& label, Values values, std::size_t width) {
  const std::size_t size = std::visit([](const auto& numbers) { return numbers.size(); }, values);
  if (size != width && size != rows * width) {
    throw InputError(name, fmt::format("{} must have {}", quote(label), counted(rows, "row")));
  }
  headings.push_back({label, ""});
  columns_.emplace_back(std::move(values), width);
}

std::vector<double> MemoryColumns::read(std::size_t column, std::size_t width, std::size_t first,
                                        std::size_t count) const {
  if (columns_[column].second != width) {
    throw InputError(name, fmt::format("{} must have {} in each row", quote(headings[column].label),
                                       counted(width, "number")));
  }
  const auto read_from = [&](const auto& numbers) {
    if (numbers.size() != width) {
      return std::vector<double>(numbers.data() + first * width,
                                 numbers.data() + (first + count) * width);
    }
    std::vector<double> values(count * width);
    for (std::size_t row = 0; row < count; ++row) {
      std::copy_n(numbers.data(), width, values.data() + row * width);
    }
    return values;
  };
  return std::visit(read_from, columns_[column].first);
}

std::vector<double> MemoryColumns::read_names(std::size_t column,
                                              std::vector<std::string>& names) const {
  names = materials;
  return read(column, 1, 0, rows);
}

}  // namespace aktis::python
