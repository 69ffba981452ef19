#include "tests/unit/backends/device/device_probes.hpp"

#include <map>

#include "backends/device/buffers.hpp"
#include "backends/device/device_scene.hpp"
#include "backends/device/kokkos_ext.hpp"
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
struct PollTeam {
  static constexpr std::size_t scratch_bytes = warp::width * sizeof(std::uint32_t);

  Poll* polls;

  AKTIS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const std::size_t bytes = scratch_bytes;
    auto* counters = static_cast<std::uint32_t*>(team.team_shmem().get_shmem(bytes));
    if (team.team_rank() == 0) {
      for (std::uint32_t i = 0; i < warp::width; ++i) counters[i] = 0;
    }
    team.team_barrier();
    Poll poll = polls[team.team_rank()];
    const warp::Tickets tickets = warp::tickets<8, 0, 1>(poll.chooses, poll.wants_extra, counters);
    poll.index = warp::index();
    poll.chosen = tickets.chosen;
    poll.extra = tickets.extra;
    poll.count_of_none = warp::count(false);
    poll.count_of_all = warp::count(true);
    poll.count_of_extras = warp::count(poll.wants_extra);
    polls[team.team_rank()] = poll;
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
    return TeamShape{Settings::lanes, Settings::groups};
  });
}

std::vector<Poll> poll_team(const std::string& backend, const std::vector<Poll>& polls) {
  return with_space(backend, [&](auto space) {
    using Space = decltype(space);
    Buffer<Poll, Space> buffer("polls");
    Kokkos::TeamPolicy<Space> policy(space, 1, static_cast<int>(polls.size()));
    policy.set_scratch_size(0, Kokkos::PerTeam(2 * PollTeam<Space>::scratch_bytes));
    Kokkos::parallel_for("poll", policy,
                         PollTeam<Space>{buffer.upload(space, polls.data(), polls.size())});
    const auto answers = buffer.download(space, polls.size());
    return std::vector<Poll>(answers.begin(), answers.end());
  });
}

namespace {

template <class Settings>
constexpr CudaLaunch launch_of{pool_bytes<Settings>, Settings::lanes* Settings::groups,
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
