// What all detectors in a host program's process share: Kokkos, and the lock that guards it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "backends/device/runtime.hpp"

namespace aktis::app {

/// Hold it while using a device, Geant4 or HDF5. A thread may take it several times.
using ProcessLock = std::unique_lock<std::recursive_mutex>;
ProcessLock lock_process();

/// One detector's use of Kokkos. The first starts Kokkos, unless the host program has, and it then
/// runs until the process exits or the host finalises it.
class SharedRuntime {
 public:
  /// `release` frees all that the detector has on the device. It is called if Kokkos ends first.
  /// Throws ArgumentError for a backend or a device that cannot be had.
  SharedRuntime(const std::optional<std::string>& backend, std::optional<int> device,
                std::function<void()> release);
  SharedRuntime(const SharedRuntime&) = delete;
  SharedRuntime& operator=(const SharedRuntime&) = delete;
  ~SharedRuntime();

  const Runtime& runtime() const { return *runtime_; }
  /// As lock_process, but throws if Kokkos has ended.
  static ProcessLock lock();

 private:
  std::optional<Runtime> runtime_;
  std::function<void()> release_;
};

}  // namespace aktis::app
