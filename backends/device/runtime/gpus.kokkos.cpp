#include "backends/device/runtime/runtime.hpp"

#include <Kokkos_Core.hpp>

namespace aktis {

#if defined(KOKKOS_ENABLE_CUDA)

std::optional<BackendInfo> gpu_backend() {
  BackendInfo backend{"cuda", {}, {}};
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) backend.problem = cudaGetErrorString(status);
  for (int i = 0; i < count && status == cudaSuccess; ++i) {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, i);
    backend.devices.push_back({properties.name, properties.totalGlobalMem});
  }
  return backend;
}

#elif defined(KOKKOS_ENABLE_HIP)

std::optional<BackendInfo> gpu_backend() {
  BackendInfo backend{"hip", {}, {}};
  int count = 0;
  hipError_t status = hipGetDeviceCount(&count);
  for (int i = 0; i < count && status == hipSuccess; ++i) {
    hipDeviceProp_t properties{};
    status = hipGetDeviceProperties(&properties, i);
    // Older runtimes know some cards only by their architecture.
    const char* name = properties.name[0] != '\0' ? properties.name : properties.gcnArchName;
    backend.devices.push_back({name, properties.totalGlobalMem});
  }
  if (status == hipSuccess && count == 0) status = hipErrorNoDevice;
  if (status != hipSuccess) return BackendInfo{"hip", {}, hipGetErrorString(status)};
  return backend;
}

#elif defined(KOKKOS_ENABLE_SYCL)

std::optional<BackendInfo> gpu_backend() {
  BackendInfo backend{"sycl", {}, {}};
  try {
    // Kokkos numbers only the devices that suit the architecture for which it was built.
    for (const sycl::device& device : Kokkos::Impl::get_sycl_devices()) {
      const std::uint64_t memory = device.get_info<sycl::info::device::global_mem_size>();
      backend.devices.push_back(
          {device.get_info<sycl::info::device::name>(), device.is_cpu() ? 0 : memory});
    }
  } catch (const sycl::exception& error) {
    return BackendInfo{"sycl", {}, error.what()};
  }
  if (backend.devices.empty()) backend.problem = "the SYCL runtime finds none that suits Kokkos";
  return backend;
}

#else

std::optional<BackendInfo> gpu_backend() { return std::nullopt; }

#endif

}  // namespace aktis
