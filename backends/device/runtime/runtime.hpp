// The backends in this build, and starting them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aktis {

struct Device {
  std::string name;
  std::uint64_t memory = 0;  ///< bytes; 0 for the host
};

struct BackendInfo {
  std::string name;  ///< serial, openmp, cuda, hip or sycl
  std::vector<Device> devices;
  std::string problem;  ///< why it has no device
};

/// The backends that are built, fastest first. It starts none of them.
std::vector<BackendInfo> list_backends();

std::string kokkos_version();

/// Keeps Kokkos running. A process makes one, before any Simulation, and keeps it until the last is
/// gone.
class Runtime {
 public:
  /// Starts `backend`, or else the fastest that has a device, and Serial beside it. Throws
  /// ArgumentError for a backend that is unknown or not built, or a device that does not exist.
  explicit Runtime(const std::optional<std::string>& backend = {}, std::optional<int> device = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  const std::string& backend() const { return backend_; }
  const Device& device() const { return device_; }

 private:
  std::string backend_;
  Device device_;
  bool owns_kokkos_ = false;
};

/// For a library in a host program that may start and finalise Kokkos itself.
bool kokkos_is_running();
/// `hook` is called when anyone finalises the running Kokkos, while it can still free memory.
void before_kokkos_ends(void (*hook)());

/// The cuda, hip or sycl backend, of which a Kokkos has at most one. It does not start Kokkos.
std::optional<BackendInfo> gpu_backend();

}  // namespace aktis
