#include "backends/maps/predict/sparse_product.hpp"
#include "core/base/error.hpp"

namespace aktis {

std::unique_ptr<SparseProduct> make_product(const std::string& /*backend*/,
                                            const SparseRows<double>& /*right*/,
                                            std::uint32_t /*columns*/) {
  throw InputError("predict",
                   "this build has no Kokkos Kernels; configure with "
                   "-DAKTIS_ENABLE_KOKKOS_KERNELS=ON");
}

}  // namespace aktis
