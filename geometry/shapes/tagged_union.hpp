// A std::variant for device code, of trivially copyable types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/base/assert.hpp"
#include "core/base/portability.hpp"

namespace aktis {

template <class... Types>
union UnionOf {
  template <class T>
  static constexpr std::uint32_t index_of = 0;
};

template <class First, class... Rest>
union UnionOf<First, Rest...> {
  First first;
  UnionOf<Rest...> rest;

  explicit UnionOf(const First& value) : first(value) {}
  template <class Other>
  explicit UnionOf(const Other& value) : rest(value) {}

  template <class T>
  static constexpr std::uint32_t index_of =
      std::is_same_v<T, First> ? 0 : 1 + UnionOf<Rest...>::template index_of<T>;

  template <class Function>
  AKTIS_FUNCTION auto visit(std::uint32_t index, const Function& function) const {
    if constexpr (sizeof...(Rest) > 0) {
      if (index != 0) return rest.visit(index - 1, function);
    }
    AKTIS_ASSERT(index == 0);
    return function(first);
  }
};

template <class... Types>
class TaggedUnion {
 public:
  static_assert((std::is_trivially_copyable_v<Types> && ...));

  template <class T, class = std::enable_if_t<(std::is_same_v<T, Types> || ...)>>
  TaggedUnion(const T& value) : value_(value), index_(Storage::template index_of<T>) {}

  template <class T>
  AKTIS_FUNCTION bool holds() const {
    return index_ == Storage::template index_of<T>;
  }

  template <class T>
  const T& get() const {
    AKTIS_EXPECT(holds<T>());
    const void* address = &value_;  // that of each member
    return *static_cast<const T*>(address);
  }

  /// Calls `function` with the value. There is no default: it must compile for every type.
  template <class Function>
  AKTIS_FUNCTION auto visit(const Function& function) const {
    return value_.visit(index_, function);
  }

 private:
  using Storage = UnionOf<Types...>;

  Storage value_;
  std::uint32_t index_;
};

}  // namespace aktis
