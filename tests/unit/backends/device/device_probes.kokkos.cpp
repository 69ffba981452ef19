#include "tests/unit/backends/device/device_probes.hpp"

#include <map>

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "backends/device/memory/device_scene.hpp"
#include "backends/device/warp.hpp"
#include "backends/transport/photon_pool.hpp"

namespace aktis::test {

template <class Real>
struct Calculate {
  const Operands<Real>* operands;
  Outcome<Real>* outcomes;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const Real a = operands[i].a, b = operands[i].b, c = operands[i].c;
    outcomes[i] = {a / b, std::sqrt(std::fabs(a)), a * b + c, std::fma(a, b, c)};
  }
};

template <class Space>
struct ProbeTeam {
  static constexpr std::size_t scratch_bytes = warp::width * sizeof(std::uint32_t);

  WarpProbe* probes;

  AKTIS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const std::size_t bytes = scratch_bytes;
    auto* counters = static_cast<std::uint32_t*>(team.team_shmem().get_shmem(bytes));
    if (team.team_rank() == 0) {
      for (std::uint32_t i = 0; i < warp::width; ++i) counters[i] = 0;
    }
    team.team_barrier();
    WarpProbe probe = probes[team.team_rank()];
    const warp::OldValues old_values =
        warp::increment<8, 0, 1>(probe.chooses, probe.wants_extra, counters);
    probe.index = warp::lane();
    probe.chosen = old_values.chosen;
    probe.extra = old_values.extra;
    probe.count_of_none = warp::count(false);
    probe.count_of_all = warp::count(true);
    probe.count_of_extras = warp::count(probe.wants_extra);
    probes[team.team_rank()] = probe;
  }
};

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it cannot follow a View's owners

template <class Real>
std::vector<Outcome<Real>> calculate(const std::string& backend,
                                     const std::vector<Operands<Real>>& operands) {
  return with_space(backend, [&](auto space) {
    using Space = decltype(space);
    DeviceTables uploads(backend_name<Space>());
    Buffer<Outcome<Real>, Space> room("outcomes");
    Kokkos::parallel_for(
        "calculate", range_policy(space, operands.size()),
        Calculate<Real>{uploads("operands", operands), room.reserve(operands.size())});
    const auto outcomes = room.download(space, operands.size());
    return std::vector<Outcome<Real>>(outcomes.begin(), outcomes.end());
  });
}

template std::vector<Outcome<float>> calculate(const std::string&,
                                               const std::vector<Operands<float>>&);
template std::vector<Outcome<double>> calculate(const std::string&,
                                                const std::vector<Operands<double>>&);

TeamShape team_shape(const std::string& backend) {
  return with_space(backend, [](auto space) {
    using Settings = LaunchSettings<decltype(space)>;
    return TeamShape{Settings::warp_size, Settings::warps};
  });
}

std::vector<WarpProbe> probe_team(const std::string& backend,
                                  const std::vector<WarpProbe>& probes) {
  return with_space(backend, [&](auto space) {
    using Space = decltype(space);
    Buffer<WarpProbe, Space> buffer("probes");
    Kokkos::TeamPolicy<Space> policy(space, 1, static_cast<int>(probes.size()));
    policy.set_scratch_size(0, Kokkos::PerTeam(2 * ProbeTeam<Space>::scratch_bytes));
    Kokkos::parallel_for("probe", policy,
                         ProbeTeam<Space>{buffer.upload(space, probes.data(), probes.size())});
    const auto answers = buffer.download(space, probes.size());
    return std::vector<WarpProbe>(answers.begin(), answers.end());
  });
}

namespace {

template <class Settings>
constexpr CudaLaunch launch_of{pool_bytes<Settings>, Settings::warp_size* Settings::warps,
                               Settings::bound_threads, Settings::bound_blocks};

template <int... Capabilities>
CudaLaunch launch_among(int capability) {
  return std::map<int, CudaLaunch>{{Capabilities, launch_of<CudaSettings<Capabilities>>}...}.at(
      capability);
}

}  // namespace

void allocate_bytes(const std::string& backend, std::size_t bytes) {
  with_space(backend, [&](auto space) { Buffer<char, decltype(space)>("bytes").reserve(bytes); });
}

CudaLaunch cuda_launch(int capability) {
  return launch_among<60, 61, 70, 75, 80, 86, 87, 89, 90, 100, 103, 120, 121>(capability);
}

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace aktis::test
