// For a library in a host program that may start and finalise Kokkos itself.
#pragma once

namespace aktis {

bool kokkos_is_running();

/// `hook` is called when anyone finalises the running Kokkos, while it can still free memory.
void before_kokkos_ends(void (*hook)());

}  // namespace aktis
