// Kokkos in a process that is not ours.
#pragma once

namespace aktis {

bool kokkos_is_running();

/// `hook` is called when anyone finalises the running Kokkos, while it can still free memory.
void before_kokkos_ends(void (*hook)());

}  // namespace aktis
