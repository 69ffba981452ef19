// A table of results in device memory, with a Buffer for each column that core/model/columns.hpp
// declares.
#pragma once

#include <string_view>

#include "backends/device/memory/buffers.hpp"

namespace aktis {

template <template <template <class> class> class Table, class Space>
class DeviceTable {
 public:
  /// Makes room for `rows`, and returns where a kernel writes them.
  Table<PointerColumn> reserve(std::size_t rows) {
    return map<PointerColumn>(
        [&](auto& buffer, const ColumnInfo&) { return buffer.reserve(rows); });
  }

  Table<Column> on_device(std::size_t rows) {
    return map<Column>([&](auto& buffer, const ColumnInfo&) { return buffer.on_device(rows); });
  }

  /// The first `rows` on the host. The column named `unused` stays empty.
  Table<Column> download(const Space& space, std::size_t rows, std::string_view unused = "") {
    return map<Column>([&](auto& buffer, const ColumnInfo& column) {
      return buffer.download(space, column.name == unused ? 0 : rows);
    });
  }

 private:
  template <class T>
  struct ColumnBuffer : Buffer<T, Space> {
    ColumnBuffer() : Buffer<T, Space>(Table<Column>::group) {}
  };

  template <template <class> class Storage, class Function>
  Table<Storage> map(const Function& function) {
    Table<Storage> result;
    Table<Column>::for_each_column(
        [&](const ColumnInfo& column, auto& to, auto& buffer) { to = function(buffer, column); },
        result, buffers_);
    return result;
  }

  Table<ColumnBuffer> buffers_;
};

}  // namespace aktis
