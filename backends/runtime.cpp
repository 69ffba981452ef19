#include "backends/runtime.hpp"

#include <algorithm>
#include <fstream>

#include "backends/kokkos_ext.hpp"
#include "core/error.hpp"

namespace aktis {
namespace {

Device host_processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.rfind("model name", 0) == 0 && colon != std::string::npos) {
      return {line.substr(colon + 2)};
    }
  }
  return {"CPU"};
}

#ifdef KOKKOS_ENABLE_CUDA
BackendInfo cuda_backend() {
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
#endif

bool is_gpu(const BackendInfo& backend) {
  return backend.name != "serial" && backend.name != "openmp";
}

BackendInfo choose(const std::vector<BackendInfo>& built, const std::optional<std::string>& name) {
  const auto chosen = std::find_if(built.begin(), built.end(), [&](const BackendInfo& backend) {
    return name ? backend.name == *name : !backend.devices.empty();
  });
  if (chosen == built.end()) {
    std::string names;
    for (const BackendInfo& backend : built) names += (names.empty() ? "" : ", ") + backend.name;
    throw InputError("--backend", "\"" + *name + "\" is not in this build, which has: " + names);
  }
  if (chosen->devices.empty()) {
    throw InputError("--backend", *name + " has no device here: " + chosen->problem);
  }
  return *chosen;
}

}  // namespace

std::vector<BackendInfo> list_backends() {
  std::vector<BackendInfo> backends;
#ifdef KOKKOS_ENABLE_CUDA
  backends.push_back(cuda_backend());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  backends.push_back({"openmp", {host_processor()}, {}});
#endif
  backends.push_back({"serial", {host_processor()}, {}});
  return backends;
}

std::string kokkos_version() {
  const auto two_digits = [](int n) { return (n < 10 ? "0" : "") + std::to_string(n); };
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + two_digits(KOKKOS_VERSION % 100);
}

Runtime::Runtime(const std::optional<std::string>& backend, std::optional<int> device) {
  const std::vector<BackendInfo> built = list_backends();
  const BackendInfo chosen = choose(built, backend);
  const int index = device.value_or(0);
  if (index < 0 || index >= static_cast<int>(chosen.devices.size())) {
    throw InputError("--device", chosen.name + " has no device " + std::to_string(index) +
                                     "; its last is " + std::to_string(chosen.devices.size() - 1));
  }
  backend_ = chosen.name;
  device_ = chosen.devices[index];
  if (Kokkos::is_initialized()) return;
  if (!can_start_without_gpu && built.front().devices.empty()) {
    throw std::runtime_error("Kokkos " + kokkos_version() + " with " + built.front().name +
                             " cannot start without a GPU (" + built.front().problem +
                             "); use a CPU build on this machine");
  }
  start_kokkos(is_gpu(chosen) ? index : no_device);
  owns_kokkos_ = true;
}

Runtime::~Runtime() {
  if (owns_kokkos_) stop_kokkos();
}

}  // namespace aktis
