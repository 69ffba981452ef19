// Small kernels that show how a backend rounds, and how its threads work together.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aktis::test {

template <class Real>
struct Operands {
  Real a, b, c;
};

template <class Real>
struct Outcome {
  Real quotient;  ///< a / b
  Real root;      ///< of |a|
  Real unfused;   ///< a * b + c
  Real fused;
};

template <class Real>
std::vector<Outcome<Real>> calculate(const std::string& backend,
                                     const std::vector<Operands<Real>>& operands);

/// What one thread asks of the functions in backends/device/warp.hpp, and what they tell it.
struct WarpProbe {
  static constexpr unsigned choices = 2;  ///< a higher choice increments no counter

  std::uint32_t chooses = 0;
  bool wants_extra = false;

  std::uint32_t index = 0, chosen = 0, extra = 0;
  std::uint32_t count_of_none = 0, count_of_all = 0, count_of_extras = 0;
};

struct TeamShape {
  std::uint32_t lanes, warps;
};

/// The shape of the transport kernel's teams.
TeamShape team_shape(const std::string& backend);

/// Runs one team, with a probe for each of its threads. Returns them answered.
std::vector<WarpProbe> probe_team(const std::string& backend, const std::vector<WarpProbe>& probes);

/// What the transport kernel asks of a GPU, in a CUDA build for one compute capability.
struct CudaLaunch {
  std::size_t scratch_bytes;
  std::uint32_t team_threads, bound_threads, bound_blocks;
};

CudaLaunch cuda_launch(int capability);

/// Asks the backend for this much memory.
void allocate_bytes(const std::string& backend, std::size_t bytes);

}  // namespace aktis::test
