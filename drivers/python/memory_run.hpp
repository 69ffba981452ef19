// A run whose columns Python holds, for pictures.
#pragma once

#include <algorithm>
#include <map>

#include "io/results/event_light.hpp"

namespace aktis::python {

struct MemoryRun final : RunColumns {
  std::map<std::string, std::vector<double>> number_columns;
  std::map<std::string, std::vector<Vec3d>> vector_columns;

  bool has(const std::string& path) const override { return number_columns.count(path) > 0; }

  Rows rows_of(const std::string& group, const EventChoice& chosen) const override {
    const std::vector<double>& event = number_columns.at(group + "/event");
    if (!chosen) return {0, event.size()};
    const auto [first, end] =
        std::equal_range(event.begin(), event.end(), static_cast<double>(*chosen));
    return {static_cast<std::uint64_t>(first - event.begin()),
            static_cast<std::size_t>(end - first)};
  }

  Rows points_of(std::uint64_t photon_row) const override {
    const std::vector<double> ends = numbers("tracks/indptr", {photon_row, 2});
    return {static_cast<std::uint64_t>(ends[0]), static_cast<std::size_t>(ends[1] - ends[0])};
  }

  std::vector<double> numbers(const std::string& path, const Rows& rows) const override {
    return slice(number_columns.at(path), rows);
  }
  std::vector<Vec3d> vectors(const std::string& path, const Rows& rows) const override {
    return slice(vector_columns.at(path), rows);
  }

 private:
  /// The user can write to a Run's arrays, so their indices are checked.
  template <class T>
  std::vector<T> slice(const std::vector<T>& column, const Rows& rows) const {
    if (rows.first > column.size() || rows.count > column.size() - rows.first) {
      fail("its columns do not agree with each other");
    }
    return {column.data() + rows.first, column.data() + rows.first + rows.count};
  }
};

}  // namespace aktis::python
