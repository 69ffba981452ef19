// Arrays that NumPy can take over without a copy. This header does not depend on Python.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/math/transform.hpp"
#include "core/model/results.hpp"

namespace aktis::python {

struct Array {
  enum class Kind { floating, signed_integer, unsigned_integer };

  std::shared_ptr<const void> owner;
  const void* data = nullptr;
  Kind kind = Kind::floating;
  std::size_t scalar_bytes = 0;
  std::vector<std::size_t> shape;  ///< the rows come first
  std::size_t stride = 0;          ///< bytes from row to row; each row is contiguous
  bool writable = true;
};

/// By their paths in the output files, such as "hits/time".
using Arrays = std::map<std::string, Array>;

/// Sets the array's scalar type for rows of T, and appends the axes of a T to its shape.
template <class T>
void describe(Array& array) {
  if constexpr (std::is_arithmetic_v<T>) {
    array.kind = std::is_floating_point_v<T> ? Array::Kind::floating
                 : std::is_signed_v<T>       ? Array::Kind::signed_integer
                                             : Array::Kind::unsigned_integer;
    array.scalar_bytes = sizeof(T);
  } else if constexpr (std::is_enum_v<T>) {
    describe<std::underlying_type_t<T>>(array);
  } else {  // a vector or a rotation
    array.shape.push_back(3);
    describe<decltype(T::x)>(array);
  }
}

/// Rows that live as long as any array of them does.
template <class Row>
struct SharedRows {
  std::shared_ptr<const void> owner;
  const Row* first = nullptr;  ///< never null
  std::size_t count = 0;

  Array whole() const { return at(first); }

  /// One member of each row.
  template <class T, class Class>
  Array operator()(T Class::*member) const {
    return at(&(first->*member));
  }

  template <class T>
  Array at(const T* in_first_row) const {
    Array array{owner, in_first_row, {}, 0, {count}, sizeof(Row)};
    describe<T>(array);
    return array;
  }
};

/// `rows` belong to `owner`.
template <class Row>
SharedRows<Row> shared(std::shared_ptr<const void> owner, const std::vector<Row>& rows) {
  static const Row no_row{};
  return {std::move(owner), rows.empty() ? &no_row : rows.data(), rows.size()};
}

template <class Row>
SharedRows<Row> shared(std::vector<Row> rows) {
  const auto owner = std::make_shared<const std::vector<Row>>(std::move(rows));
  return shared(owner, *owner);
}

/// Rows that grow through realloc, which moves large blocks without copying them.
template <class Row>
class GrowingArray {
 public:
  static_assert(std::is_trivially_copyable_v<Row>);

  /// Adds `count` rows, which the caller must fill.
  Row* extend(std::size_t count) {
    if (size_ + count > capacity_) reserve(std::max(size_ + count, capacity_ + capacity_ / 2));
    return rows_.get() + std::exchange(size_, size_ + count);
  }
  void repeat(const Row& row, std::size_t count) {
    std::uninitialized_fill_n(extend(count), count, row);
  }

  /// Hands the rows over, and leaves this array empty.
  SharedRows<Row> take() {
    reserve(std::max<std::size_t>(size_, 1));
    const Row* const first = rows_.get();
    capacity_ = 0;
    return {std::shared_ptr<const void>(std::move(rows_)), first, std::exchange(size_, 0)};
  }

 private:
  struct Free {
    void operator()(Row* rows) const { std::free(rows); }
  };

  void reserve(std::size_t capacity) {
    Row* const old = rows_.release();
    void* const moved = std::realloc(old, capacity * sizeof(Row));
    rows_.reset(moved != nullptr ? static_cast<Row*>(moved) : old);
    if (moved == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  std::unique_ptr<Row, Free> rows_;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace aktis::python
