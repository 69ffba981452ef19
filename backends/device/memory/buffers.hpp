// Device memory.
#pragma once

#include <Kokkos_Core.hpp>

#include <string>

#include "backends/device/kokkos_ext.hpp"
#include "core/model/results.hpp"

namespace aktis {

/// An array that only grows, and forgets its contents when it does.
template <class T, class Space>
class Buffer {
 public:
  explicit Buffer(std::string label) : label_(std::move(label)) {}

  T* reserve(std::size_t size) {
    if (view_.size() < size) {
      view_ = {};
      view_ = allocate<View>(label_, size);
    }
    return view_.data();
  }

  T* data() const { return view_.data(); }

  Column<T> on_device(std::size_t size) const { return {data(), size}; }

  T* upload(const Space& space, const T* values, std::size_t size) {
    reserve(size);
    if (size > 0) Kokkos::deep_copy(space, first(view_, size), HostValues(values, size));
    space.fence();
    return data();
  }

  void zero(const Space& space, std::size_t size) {
    if (size > 0) Kokkos::deep_copy(space, first(view_, size), T{});
  }

  /// The first `size` values on the host: the buffer itself if it is there already.
  Column<T> download(const Space& space, std::size_t size) {
    if (size == 0) return {};
    if constexpr (std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>) {
      space.fence();
      return {data(), size};
    } else {
      if (host_.size() < size) {
        host_ = {};
        host_ = allocate<HostView>(label_, size + size / 8);
      }
      Kokkos::deep_copy(space, first(host_, size), first(view_, size));
      space.fence();
      return {host_.data(), size};
    }
  }

 private:
  using View = Kokkos::View<T*, typename Space::memory_space>;
  using HostView = Kokkos::View<T*, PinnedSpace>;
  using HostValues = Kokkos::View<const T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  template <class AnyView>
  static auto first(const AnyView& view, std::size_t size) {
    return Kokkos::subview(view, std::pair<std::size_t, std::size_t>(0, size));
  }

  std::string label_;
  View view_;
  HostView host_;
};

}  // namespace aktis
