// Runs kernels in a second stream, so that they overlap the next launch of transport.
#pragma once

#include <future>
#include <utility>

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/runtime/helper_thread.hpp"

namespace aktis {

/// Where a device has no second stream, the work is done at once.
template <class Space>
class SideStream {
 public:
  /// Calls `work(space)`, after all that was sent to the device before. The work that was started
  /// last must be done.
  template <class Work>
  auto start(Work work) const {
    auto result = std::async(std::launch::deferred, std::move(work), Space());
    result.wait();
    return result;
  }
};

#ifdef AKTIS_CUDA_FROM_THREADS
/// A helper thread feeds a stream of its own. Its kernels find room when the last histories of a
/// launch leave most of the GPU idle.
template <>
class SideStream<Kokkos::Cuda> {
 public:
  template <class Work>
  auto start(Work work) const {
    Kokkos::Cuda().fence();
    return in_helper_thread([this, work = std::move(work)] {
      cudaSetDevice(stream_.cuda_device());  // a new thread begins with device 0
      return work(stream_);
    });
  }

 private:
  Kokkos::Cuda stream_ = Kokkos::Experimental::partition_space(Kokkos::Cuda(), 1, 1)[0];
};
#endif

}  // namespace aktis
