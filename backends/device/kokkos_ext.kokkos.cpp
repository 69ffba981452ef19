#include "backends/device/kokkos_ext.hpp"

namespace aktis {

#if KOKKOS_VERSION < 30700

void start_kokkos(int device) {
  Kokkos::InitArguments arguments;
  arguments.device_id = device;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
}

void stop_kokkos() { Kokkos::finalize(); }

#else

// Kokkos::initialize starts every backend, and aborts on a machine without a GPU. The host backends
// can be started alone, but only through calls that Kokkos does not promise to keep.
#if (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)) && \
    KOKKOS_VERSION >= 40300 && KOKKOS_VERSION < 50100
#define AKTIS_HOST_ALONE
namespace {
bool host_alone = false;
}
#endif

void start_kokkos(int device) {
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (device != no_device) settings.set_device_id(device);
#ifdef AKTIS_HOST_ALONE
  host_alone = device == no_device;
  if (host_alone) {
    Kokkos::Impl::pre_initialize(settings);
#ifdef KOKKOS_ENABLE_OPENMP
    Kokkos::OpenMP::impl_initialize(settings);
#endif
    Kokkos::Serial::impl_initialize(settings);
    return Kokkos::Impl::post_initialize(settings);
  }
#endif
  Kokkos::initialize(settings);
}

void stop_kokkos() {
#ifdef AKTIS_HOST_ALONE
  if (host_alone) {
    Kokkos::Impl::pre_finalize();
    Kokkos::Serial::impl_finalize();
#ifdef KOKKOS_ENABLE_OPENMP
    Kokkos::OpenMP::impl_finalize();
#endif
    return Kokkos::Impl::post_finalize();
  }
#endif
  Kokkos::finalize();
}

#endif

}  // namespace aktis
