// Asks the vendor's runtime for its devices.
#pragma once

#include <optional>

#include "backends/device/runtime/runtime.hpp"

namespace aktis {

/// The cuda, hip or sycl backend, of which a Kokkos has at most one. It does not start Kokkos.
std::optional<BackendInfo> gpu_backend();

}  // namespace aktis
