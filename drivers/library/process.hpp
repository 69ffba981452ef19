// What the detectors of one process share: Kokkos, and the lock on it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "backends/runtime.hpp"

namespace aktis::library {

/// Hold it while using a device, Geant4 or HDF5. A thread may take it several times.
using Turn = std::unique_lock<std::recursive_mutex>;
Turn take_turn();

/// A claim on Kokkos. The first starts it, unless the host program has, and it then runs until the
/// process exits or the host finalises it.
class DeviceUse {
 public:
  /// `release` frees all that its owner has on the device. It is called if Kokkos ends first.
  /// Throws InputError for a backend or a device that cannot be had.
  DeviceUse(const std::optional<std::string>& backend, std::optional<int> device,
            std::function<void()> release);
  DeviceUse(const DeviceUse&) = delete;
  DeviceUse& operator=(const DeviceUse&) = delete;
  ~DeviceUse();

  const Runtime& runtime() const { return *runtime_; }
  /// As take_turn, but throws if Kokkos has ended.
  static Turn turn();

 private:
  std::optional<Runtime> runtime_;
  std::function<void()> release_;
};

}  // namespace aktis::library
