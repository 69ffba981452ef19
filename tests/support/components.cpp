#include "tests/support/components.hpp"

namespace aktis::test {

const bool has_assimp = AKTIS_HAS_ASSIMP, has_geant4 = AKTIS_HAS_GEANT4;
const bool has_kokkos_kernels = AKTIS_HAS_KOKKOS_KERNELS, has_mpi = AKTIS_HAS_MPI;
const bool has_nlopt = AKTIS_HAS_NLOPT;

}  // namespace aktis::test
