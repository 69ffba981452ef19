// Sparse matrix products on the device, by Kokkos Kernels. This header does not include Kokkos.
#pragma once

#include <memory>
#include <string>

#include "core/model/light_map.hpp"

namespace aktis {

/// Multiplies matrices from the right by one that stays on the device. Kokkos Kernels chooses the
/// order of each sum, so all backends agree only if the sums are exact: whole numbers up to 2^53.
class SparseProduct {
 public:
  virtual ~SparseProduct() = default;

  /// `left` has as many columns as the resident matrix has rows. Throws OutOfMemory.
  virtual SparseRows<double> of(const SparseRows<double>& left) = 0;
};

/// Throws OutOfMemory, or InputError in a build without Kokkos Kernels.
std::unique_ptr<SparseProduct> make_product(const std::string& backend,
                                            const SparseRows<double>& right, std::uint32_t columns);

}  // namespace aktis
