#include "tests/integration/transport/test_engines.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "backends/transport/kokkos_engine.hpp"
#include "backends/transport/scoring/scorers.hpp"

namespace aktis {
namespace {

struct PooledSettings : LaunchSettings<Kokkos::Serial> {
  static constexpr std::uint32_t warps = 3, pool_size = 8, queue_capacity = 8, claim_size = 4;
  static constexpr int node_rounds = 3;
  static constexpr bool is_wide = true;
};

/// Runs the threads of a team one at a time, in turn, each up to its next barrier. So the counters
/// of a pool need no atomics, as in every CPU build.
class RoundRobin {
 public:
  explicit RoundRobin(int threads) : turns_(threads) {}

  int size() const { return static_cast<int>(turns_.size()); }

  void wait_for_turn(int rank) {
    std::unique_lock lock(mutex_);
    turns_[rank].wait(lock, [&] { return running_ == rank; });
  }

  void end_turn() {
    const std::scoped_lock lock(mutex_);
    running_ = (running_ + 1) % size();
    turns_[running_].notify_one();
  }

 private:
  std::mutex mutex_;
  std::vector<std::condition_variable> turns_;
  int running_ = 0;
};

/// As much of Kokkos's team handle as the transport kernel uses.
struct TeamMember {
  RoundRobin* team;
  void* scratch;
  int rank, size;
  std::size_t bytes;

  AKTIS_FUNCTION std::size_t scratch_bytes() const { return bytes; }
  AKTIS_FUNCTION int league_rank() const { return 0; }
  AKTIS_FUNCTION int team_rank() const { return rank; }
  AKTIS_FUNCTION int team_size() const { return size; }
  AKTIS_FUNCTION const TeamMember& team_shmem() const { return *this; }
  AKTIS_FUNCTION void* get_shmem_aligned(std::size_t /*size*/, std::size_t /*alignment*/) const {
    return scratch;
  }

  AKTIS_FUNCTION void team_barrier() const {
#ifndef AKTIS_ON_DEVICE
    team->end_turn();
    team->wait_for_turn(rank);
#endif
  }
};

}  // namespace

template <>
struct TeamLauncher<PooledSettings> {
  template <class Kernel>
  static void launch(const char* /*label*/, const Kokkos::Serial& /*space*/,
                     std::uint32_t /*teams*/, const Kernel& kernel) {
    const auto pool = std::make_unique<typename Kernel::Pool>();
    const std::size_t bytes = sizeof(*pool) - sizeof(PhotonSlot) / 2;  // one slot too few
    RoundRobin team(PooledSettings::warps);
    std::vector<std::thread> threads;
    threads.reserve(team.size());
    for (int rank = 0; rank < team.size(); ++rank) {
      threads.emplace_back([&, rank] {
        team.wait_for_turn(rank);
        kernel(TeamMember{&team, pool.get(), rank, team.size(), bytes});
        team.end_turn();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
};

namespace test {

Simulation::EngineFactory path_length_engine(const std::string& backend) {
  return [backend](const EngineConfig& config) {
    return with_space(backend, [&](auto space) -> std::unique_ptr<Engine> {
      using Settings = LaunchSettings<decltype(space)>;
      using Scorers = ScorerList<StateScorer, PathLengthScorer>;
      return std::make_unique<KokkosEngine<Settings, Scorers, true>>(config);
    });
  };
}

Simulation::EngineFactory pooled_engine() {
  return [](const EngineConfig& config) {
    return std::make_unique<KokkosEngine<PooledSettings, AllScorers, true>>(config);
  };
}

}  // namespace test
}  // namespace aktis
