#include "backends/maps/predict/sparse_product.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "core/base/error.hpp"

// AddressSanitizer aborts where an allocation fails.
#if defined(AKTIS_ENABLE_KOKKOS_KERNELS) && !defined(__SANITIZE_ADDRESS__)

namespace aktis::test {
namespace {

/// While it lives, the process can map only `bytes` more.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(rlim_t bytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit limit{pages * static_cast<rlim_t>(getpagesize()) + bytes, before_.rlim_max};
    setrlimit(RLIMIT_AS, &limit);
  }
  ~AddressSpaceLimit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST(SparseProduct, ReportsExhaustedMemory) {
  constexpr std::uint32_t size = 6000;  // their outer product takes 430 MB
  SparseRows<double> column, row;
  for (std::uint32_t i = 0; i < size; ++i) {
    column.add(0, 1);
    column.end_row();
    row.add(i, 1);
  }
  row.end_row();
  const auto product = make_product("serial", row, size);
  const SparseRows<double> large{
      {0, 1U << 24U}, std::vector<std::uint32_t>(1U << 24U), std::vector<double>(1U << 24U)};
  const AddressSpaceLimit limit(32 << 20);
  EXPECT_THROW(product->of(column), OutOfMemory);
  EXPECT_THROW(make_product("serial", large, 1), OutOfMemory);
}

}  // namespace
}  // namespace aktis::test

#endif
