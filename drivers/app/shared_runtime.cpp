#include "drivers/app/shared_runtime.hpp"

#include <cstdlib>
#include <set>
#include <stdexcept>

#include "backends/device/lifetime.hpp"

namespace aktis::app {
namespace {

struct Process {
  std::recursive_mutex mutex;
  std::optional<Runtime> own_kokkos;
  std::set<const std::function<void()>*> releases;
  bool watches_kokkos = false, kokkos_ended = false;
};

/// It is never destroyed, since a detector in a static variable may need it at the very end.
Process& process() {
  static auto* const instance = new Process;
  return *instance;
}

void release_devices() {
  const ProcessLock lock = lock_process();
  Process& shared = process();
  while (!shared.releases.empty()) (*shared.releases.extract(shared.releases.begin()).value())();
  shared.kokkos_ended = true;
}

void end_own_kokkos() {
  const ProcessLock lock(process().mutex, std::try_to_lock);
  if (!lock) return;  // another thread is still in a run
  release_devices();
  if (kokkos_is_running()) process().own_kokkos.reset();
}

/// A GPU is started even for a host backend, since Kokkos could not add it for a later detector.
void start_own_kokkos(const std::optional<std::string>& backend, std::optional<int> device) {
  if (backend == "serial" || backend == "openmp") {
    process().own_kokkos.emplace();
  } else {
    process().own_kokkos.emplace(backend, device);
  }
  // Handlers run in reverse order, so this one comes before those of Kokkos and the GPU's runtime.
  std::atexit(end_own_kokkos);
}

}  // namespace

ProcessLock lock_process() { return ProcessLock(process().mutex); }

SharedRuntime::SharedRuntime(const std::optional<std::string>& backend, std::optional<int> device,
                             std::function<void()> release)
    : release_(std::move(release)) {
  const ProcessLock held = lock();
  if (!kokkos_is_running()) start_own_kokkos(backend, device);
  runtime_.emplace(backend, device);
  Process& shared = process();
  if (!shared.watches_kokkos) before_kokkos_ends(release_devices);
  shared.watches_kokkos = true;
  shared.releases.insert(&release_);
}

SharedRuntime::~SharedRuntime() {
  const ProcessLock held = lock_process();
  process().releases.erase(&release_);
}

ProcessLock SharedRuntime::lock() {
  ProcessLock held = lock_process();
  if (process().kokkos_ended) {
    throw std::logic_error("Kokkos has been finalised, so Aktis can no longer run in this process");
  }
  return held;
}

}  // namespace aktis::app
