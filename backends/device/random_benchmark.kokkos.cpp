#include "backends/device/random_benchmark.hpp"

#include "backends/device/kokkos_ext.hpp"
#include "core/math/random.hpp"

namespace aktis {
namespace {

struct SumDraws {
  using value_type = std::uint64_t;

  std::uint32_t steps;

  AKTIS_FUNCTION void operator()(std::uint32_t photon, std::uint64_t& sum) const {
    for (std::uint32_t step = 0; step < steps; ++step) {
      const Uniforms u = draw_uniforms(1, {photon}, step, 0);
      sum += bit_cast<std::uint32_t>(u.a + u.b + u.c + u.d + u.open);
    }
  }
};

}  // namespace

std::uint64_t sum_of_draws(const std::string& backend, std::uint32_t photons, std::uint32_t steps) {
  return with_space(backend, [&](auto space) {
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce("aktis::draws", range_policy(space, photons), SumDraws{steps}, sum);
    return sum;
  });
}

}  // namespace aktis
