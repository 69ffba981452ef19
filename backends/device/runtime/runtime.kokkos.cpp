#include "backends/device/runtime/runtime.hpp"

#include <algorithm>
#include <fstream>

#include "backends/device/kokkos_ext.hpp"
#include "core/base/error.hpp"
#include "core/base/format.hpp"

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

bool is_gpu(const BackendInfo& backend) {
  return backend.name != "serial" && backend.name != "openmp";
}

BackendInfo choose_backend(const std::vector<BackendInfo>& built,
                           const std::optional<std::string>& name) {
  const auto chosen = std::find_if(built.begin(), built.end(), [&](const BackendInfo& backend) {
    return name ? backend.name == *name : !backend.devices.empty();
  });
  if (chosen == built.end()) {
    Words names;
    for (const BackendInfo& backend : built) names.push_back(backend.name);
    throw ArgumentError("backend",
                        quote(*name) + " is not in this build, which has: " + join(names));
  }
  if (chosen->devices.empty()) {
    throw ArgumentError("backend", *name + " has no device here: " + chosen->problem);
  }
  return *chosen;
}

/// The device with which a Runtime has started Kokkos, while that runs.
std::optional<int> own_device;

/// The device of the running Kokkos, whoever has started it.
int running_device() {
#if KOKKOS_VERSION >= 30700
  return own_device ? *own_device : Kokkos::device_id();
#else
  return own_device.value_or(0);
#endif
}

/// Kokkos has one GPU for a whole process.
int running_gpu(const BackendInfo& backend, std::optional<int> wanted) {
  const int running = running_device();
  if (running == no_device) {
    throw ArgumentError("backend", "Kokkos runs in this process already, without " + backend.name);
  }
  if (wanted.value_or(running) != running) {
    throw ArgumentError("device", "Kokkos runs in this process already, on device " +
                                      std::to_string(running) + ", and cannot take another");
  }
  return running;
}

void require_startable(const BackendInfo& fastest) {
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) {
    throw std::logic_error("Kokkos has been finalised, and cannot start again in this process");
  }
#endif
  if (!can_start_without_gpu && fastest.devices.empty()) {
    throw std::runtime_error("Kokkos " + kokkos_version() + " with " + fastest.name +
                             " cannot start without a GPU (" + fastest.problem +
                             "); use a CPU build on this machine");
  }
}

}  // namespace

bool kokkos_is_running() { return Kokkos::is_initialized(); }

void before_kokkos_ends(void (*hook)()) { Kokkos::push_finalize_hook(hook); }

std::vector<BackendInfo> list_backends() {
  std::vector<BackendInfo> backends;
  if (const auto gpu = gpu_backend()) backends.push_back(*gpu);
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
  const BackendInfo chosen = choose_backend(built, backend);
  const bool joins = kokkos_is_running();
  if (device && (*device < 0 || *device >= static_cast<int>(chosen.devices.size()))) {
    throw ArgumentError("device", chosen.name + " has no device " + std::to_string(*device) +
                                      "; its last is " + std::to_string(chosen.devices.size() - 1));
  }
  const int index = joins && is_gpu(chosen) ? running_gpu(chosen, device) : device.value_or(0);
  backend_ = chosen.name;
  device_ = chosen.devices.at(index);
  if (joins) return;
  require_startable(built.front());
  own_device = is_gpu(chosen) ? index : no_device;
  allocating([] { start_kokkos(*own_device); });
  owns_kokkos_ = true;
}

Runtime::~Runtime() {
  if (!owns_kokkos_) return;
  stop_kokkos();
  own_device.reset();
}

}  // namespace aktis
