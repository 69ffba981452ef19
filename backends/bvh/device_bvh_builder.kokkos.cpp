#include "backends/bvh/device_bvh_builder.hpp"

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/staging_uploader.hpp"
#include "backends/device/runtime/helper_thread.hpp"
#include "geometry/bvh/collapse.hpp"
#include "geometry/bvh/executor.hpp"
#include "geometry/bvh/ploc.hpp"
#include "geometry/bvh/reinsertion.hpp"

namespace aktis {
namespace {

constexpr int reinsertion_rounds = 3;

template <class Pass>
struct BvhScan {
  using value_type = std::uint32_t;

  Pass pass;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& offset, bool final) const {
    const std::uint32_t size = pass.size(i);
    if (final) pass.write(i, offset);
    offset += size;
  }
};

/// The Executor of geometry/bvh/executor.hpp on a Kokkos execution space.
template <class Space>
class KokkosExecutor {
 public:
  /// `bytes` is about the size of the largest upload.
  KokkosExecutor(const Space& space, std::size_t bytes) : space_(space), uploader_(bytes) {}

  template <class T>
  ExecutorArray<T> make_array(std::size_t size) const {
    if constexpr (on_host) {
      return HostExecutor::make_array<T>(size);
    } else {
      const auto buffer = std::make_shared<Buffer<char, Space>>("bvh");
      return {buffer, reinterpret_cast<T*>(buffer->reserve(size * sizeof(T)))};
    }
  }

  template <class T>
  ExecutorArray<const T> upload(const T* values, std::size_t size) {
    const auto buffer = std::make_shared<Buffer<char, Space>>("bvh input");
    const char* bytes =
        uploader_.send(space_, reinterpret_cast<const char*>(values), size * sizeof(T), *buffer);
    space_.fence();
    return {buffer, reinterpret_cast<const T*>(bytes)};
  }

  template <class T>
  void copy_to_host(const T* values, std::size_t size, T* host) {
    if constexpr (on_host) {
      HostExecutor::copy_to_host(values, size, host);
    } else {
      copy_from_device(reinterpret_cast<const char*>(values), size * sizeof(T),
                       reinterpret_cast<char*>(host));
    }
  }

  template <class T>
  ExecutorArray<T> download(ExecutorArray<T> values, std::size_t size) {
    if constexpr (on_host) {
      return values;
    } else {
      ExecutorArray<T> host = HostExecutor::make_array<T>(size);
      copy_to_host(values.get(), size, host.get());
      return host;
    }
  }

  /// Waits for the kernel, since the pass's arrays may be freed at once.
  template <class Pass>
  void for_each(std::uint32_t count, const Pass& pass) const {
    Kokkos::parallel_for("aktis::bvh pass", range_policy(space_, count), pass);
    space_.fence();
  }

  template <class Pass>
  std::uint32_t scan(std::uint32_t count, const Pass& pass) const {
    std::uint32_t total = 0;
    Kokkos::parallel_scan("aktis::bvh scan", range_policy(space_, count), BvhScan<Pass>{pass},
                          total);
    space_.fence();
    return total;
  }

  AKTIS_FUNCTION static void atomic_max(std::uint64_t& word, std::uint64_t value) {
    Kokkos::atomic_fetch_max(&word, value);
  }

 private:
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

  /// Page faults make fresh host memory slower to fill than the transfer, so several threads do it.
  void copy_from_device(const char* from, std::size_t bytes, char* to) const {
    const std::size_t chunk = std::min(bytes, std::size_t{1} << 26U);
    const auto pinned = allocate<Kokkos::View<char*, PinnedSpace>>("pinned buffer", chunk);
    for (std::size_t at = 0; at < bytes; at += chunk) {
      const std::size_t size = std::min(chunk, bytes - at);
      Kokkos::deep_copy(space_, Bytes<PinnedSpace>(pinned.data(), size),
                        Bytes<typename Space::memory_space>(const_cast<char*>(from) + at, size));
      space_.fence();
      copy_with_threads(to + at, pinned.data(), size);
    }
  }

  Space space_;
  StagingUploader<Space> uploader_;
};

template <class Work>
auto with_executor(const std::string& backend, std::size_t leaves, const Work& work) {
  return with_space(backend, [&](auto space) {
    KokkosExecutor<decltype(space)> executor(space, 2 * leaves * sizeof(BinaryBvh::Node));
    return work(executor);
  });
}

}  // namespace

BinaryBvh DeviceBvhBuilder::build(const std::vector<Bounds>& items) const {
  if (items.size() < min_leaves_) return BvhBuilder::build(items);
  return with_executor(backend_, items.size(), [&](auto& executor) {
    const ExecutorArray<const Bounds> boxes = executor.upload(items.data(), items.size());
    EditableBvh editable =
        build_ploc(executor, boxes.get(), static_cast<std::uint32_t>(items.size()));
    reinsert(executor, editable, reinsertion_rounds);
    return finalise(executor, std::move(editable), boxes.get());
  });
}

BinaryBvh DeviceBvhBuilder::refit(const BinaryBvh& bvh, const std::vector<Bounds>& items) const {
  if (bvh.leaves() < min_leaves_) return BvhBuilder::refit(bvh, items);
  return with_executor(backend_, bvh.leaves(),
                       [&](auto& executor) { return refit_bvh(executor, bvh, items); });
}

WideBvh DeviceBvhBuilder::collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                                   const std::vector<BvhLink>& leaves,
                                   std::vector<BvhNode>& nodes) const {
  if (bvh.leaves() < min_leaves_) return BvhBuilder::collapse(bvh, frame, leaves, nodes);
  return with_executor(backend_, bvh.leaves(), [&](auto& executor) {
    return collapse_bvh(executor, bvh, frame, leaves, nodes);
  });
}

}  // namespace aktis
