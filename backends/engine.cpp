#include "backends/kokkos_engine.hpp"

namespace aktis {

std::unique_ptr<Engine> make_engine(const std::string& backend, const Load& load) {
#ifdef KOKKOS_ENABLE_CUDA
  if (backend == "cuda") return std::make_unique<KokkosEngine<Kokkos::Cuda>>(load);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == "openmp") return std::make_unique<KokkosEngine<Kokkos::OpenMP>>(load);
#endif
  if (backend == "serial") return std::make_unique<KokkosEngine<Kokkos::Serial>>(load);
  throw InputError("--backend", "\"" + backend + "\" is not in this build");
}

}  // namespace aktis
