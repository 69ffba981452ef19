// Sparse products on the device, through Kokkos Kernels. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <string>

#include "core/model/light_map.hpp"

namespace aktis {

/// Multiplies matrices by one that stays on the device. The order of a sum is the library's, so a
/// result is the same on all backends only if each sum is exact: whole numbers up to 2^53.
class SparseProduct {
 public:
  virtual ~SparseProduct() = default;

  /// `left` has as many columns as the resident matrix has rows.
  virtual SparseRows<double> of(const SparseRows<double>& left) = 0;
};

/// Throws InputError in a build without Kokkos Kernels.
std::unique_ptr<SparseProduct> make_product(const std::string& backend,
                                            const SparseRows<double>& right, std::uint32_t columns);

}  // namespace aktis
