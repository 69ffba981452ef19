// Device memory for a result table of core/model/columns.hpp.
#pragma once

#include "backends/device/buffers.hpp"

namespace aktis {

/// A Buffer for each column of `Table`.
template <template <template <class> class> class Table, class Space>
class TableBuffer {
 public:
  Table<PointerColumn> reserve(std::size_t rows) {
    return map<PointerColumn>([&](auto& buffer) { return buffer.reserve(rows); });
  }
  Table<Column> on_device(std::size_t rows) {
    return map<Column>([&](auto& buffer) { return buffer.on_device(rows); });
  }
  Table<Column> download(const Space& space, std::size_t rows) {
    return map<Column>([&](auto& buffer) { return buffer.download(space, rows); });
  }

 private:
  template <class T>
  struct ColumnBuffer : Buffer<T, Space> {
    ColumnBuffer() : Buffer<T, Space>(Table<Column>::group) {}
  };

  template <template <class> class Storage, class Function>
  Table<Storage> map(const Function& function) {
    Table<Storage> result;
    Table<Storage>::for_each_column(
        [&](const ColumnInfo&, auto& to, auto& from) { to = function(from); }, result, buffers_);
    return result;
  }

  Table<ColumnBuffer> buffers_;
};

}  // namespace aktis
