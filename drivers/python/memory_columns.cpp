#include "drivers/python/memory_columns.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/python/array_photons.hpp"

namespace aktis::python {

ArrayColumn ArrayColumn::copied() const {
  const auto copy = [this](const auto* from) {
    using Numbers = std::vector<std::decay_t<decltype(*from)>>;
    const auto own = std::make_shared<const Numbers>(from, from + rows * width);
    return ArrayColumn{own, own->data(), rows, width};
  };
  return std::visit(copy, data);
}

void MemoryColumns::add(const std::string& label, ArrayColumn column) {
  if (column.rows != 1 && column.rows != rows) {
    throw InputError(name, fmt::format("{} must have {}", quote(label), counted(rows, "row")));
  }
  headings.emplace_back(label);
  columns_.push_back(std::move(column));
}

const ArrayColumn* MemoryColumns::find(const std::string& label, std::size_t width) const {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (headings[i] == label && columns_[i].width == width) return &columns_[i];
  }
  return nullptr;
}

std::vector<double> MemoryColumns::read(std::size_t column, std::size_t width, std::size_t first,
                                        std::size_t count) const {
  if (columns_[column].width != width) {
    throw InputError(name, fmt::format("{} must have {} in each row", quote(headings[column]),
                                       counted(width, "number")));
  }
  std::vector<double> values(count * width);
  columns_[column].read(first, count, values.data());
  return values;
}

std::vector<double> MemoryColumns::read_names(std::size_t column,
                                              std::vector<std::string>& names) const {
  names = materials;
  return read(column, 1, 0, rows);
}

std::shared_ptr<const PhotonRows> MemoryColumns::photons_in_place() const {
  return array_photons(shared_from_this());
}

}  // namespace aktis::python
