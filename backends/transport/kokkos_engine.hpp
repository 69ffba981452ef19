// The Engine for any Kokkos execution space: the buffers of a batch, and the order of its kernels.
#pragma once

#include <chrono>

#include "backends/device/wide_team.hpp"
#include "backends/transport/engine.hpp"
#include "backends/transport/kernel.hpp"
#include "backends/transport/scoring/hit_gather.hpp"
#include "backends/transport/scoring/totals_kernel.hpp"
#include "backends/transport/secondary_bank.hpp"

namespace aktis {

/// With `OneKernel`, only the kernel that can do everything is compiled, which is quicker for
/// tests.
template <class Settings, class Scorers, bool OneKernel = false>
class KokkosEngine final : public Engine {
 public:
  explicit KokkosEngine(const EngineConfig& config)
      : config_(config),
        capacity_(Settings::batch(space_)),
        bank_(capacity_),
        detected_(space_, config.channels),
        absorbed_(space_, config.materials + config.surfaces + 1),
        weights_(space_, config.optics.weighted ? config.channels : 0) {
    // An empty launch loads the kernel and allocates the counters, so the first batch need not.
    transport(arguments_for({}), nullptr);
    counters_.download(space_, 1);
  }

  std::uint64_t preferred_batch() const override { return capacity_; }

  BatchResult run(Emitter& emitter, const BatchRequest& request) override {
    BatchResult result;
    LaunchArguments launch = arguments_for(request);
    const auto start = std::chrono::steady_clock::now();
    const PrimaryBatch primaries = emitter.emit(request.first, request.count);
    std::uint32_t threads = 0;
    for (;; launch = arguments_for(request)) {
      Hooks hooks;
      for (Scorer* scorer : request.scorers) hooks.begin_batch(*scorer, request.count);
      launch.primaries = primaries;
      threads = transport(launch, request.scorers.empty() ? nullptr : &hooks);
      read_counters(launch, result);
      if (result.status != Status::too_many_secondaries || !bank_.grow()) break;
    }
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (result.status != Status::done) return result;

    if (config_.secondaries) bank_.note_use(result.secondaries);
    const HitSlots slots{launch.output.fates, launch.output.hits, nullptr,
                         request.count + static_cast<std::uint32_t>(result.secondaries)};
    result.sums = sum_totals(launch.output, threads, slots.count);
    result.batch.first = request.first;
    result.batch.count = request.count;
    if (request.host_hits || request.device_hits) {
      result.device_hits = hit_columns_.gather(
          space_, result.secondaries > 0 ? bank_.in_order(space_, slots) : slots, primaries,
          result.sums.count(Process::detected));
    }
    if (request.host_hits) result.batch.hits = hit_columns_.download(space_);
    for (Scorer* scorer : request.scorers) scorer->end_batch(result.batch);
    return result;
  }

  Totals take_counts() override {
    const std::vector<std::uint64_t> absorbed = absorbed_.download();
    Totals totals;
    totals.detected_by_channel = detected_.download();
    totals.absorbed_by_material.assign(absorbed.begin(), absorbed.begin() + config_.materials);
    totals.absorbed_by_surface.assign(absorbed.begin() + config_.materials, absorbed.end());
    totals.weight_by_channel = weights_.download();
    clear_counts();
    return totals;
  }

  void clear_counts() override {
    for (auto* counts : {&detected_, &absorbed_, &weights_}) counts->clear();
  }

 private:
  using Space = typename Settings::Space;
  using Hooks = ScorerHooks<Scorers>;
  using Status = BatchResult::Status;

  /// For all kernels but that for meshes.
  using Wide = typename WideSettings<Settings>::Type;

  template <class Team>
  std::uint32_t teams(std::uint32_t photons) const {
    const auto resident =
        static_cast<std::uint32_t>(space_.concurrency()) / (Team::warp_size * Team::warps);
    return std::min(std::max(resident, 1U),
                    photons / std::max(Team::pool_size, Team::claim_size) + 1);
  }

  template <class Team>
  std::uint32_t threads(std::uint32_t photons) const {
    return teams<Team>(photons) * Team::warp_size * Team::warps;
  }

  /// All but the primaries.
  LaunchArguments arguments_for(const BatchRequest& request) {
    const std::uint32_t first_surface = config_.channels + config_.materials, count = request.count;
    const LaunchCounters fresh;
    LaunchArguments arguments;
    arguments.params = {config_.geometry, config_.optics, request.seed, request.max_steps};
    arguments.count = arguments.secondaries.primaries = count;
    if (config_.secondaries) arguments.secondaries = bank_.begin_launch(space_, count);
    const std::size_t slots = std::size_t{count} + arguments.secondaries.capacity;
    arguments.output = {
        {config_.channels, first_surface, first_surface + config_.surfaces},
        counters_.upload(space_, &fresh, 1),
        request.long_histories,
        thread_sums_.reserve(std::max(threads<Settings>(count), threads<Wide>(count))),
        hits_.reserve(slots),
        fates_.reserve(slots)};
    return arguments;
  }

  /// Waits for the launch to end.
  void read_counters(const LaunchArguments& launch, BatchResult& result) {
    const LaunchCounters counters = counters_.download(space_, 1)[0];
    result.first_lost = counters.first_lost;
    result.first_step_limit = counters.first_step_limit;
    result.secondaries = counters.secondaries;
    const bool has_room = counters.secondaries <= launch.secondaries.capacity;
    result.status = counters.endless_secondaries != 0 ? Status::endless_secondaries
                    : counters.abandoned != 0         ? Status::too_many_long_histories
                    : has_room                        ? Status::done
                                                      : Status::too_many_secondaries;
  }

  IntegerSums sum_totals(const TransportOutput& output, std::uint32_t threads,
                         std::uint32_t photons) {
    IntegerSums sums;
    Kokkos::parallel_reduce("aktis::sum totals",
                            range_policy<Space, WideReductionBounds>(space_, threads),
                            SumTotals{IntegerSums::size, output, threads, photons, detected_.view(),
                                      absorbed_.view(), weights_.view()},
                            HostWords(sums.word, IntegerSums::size));
    space_.fence();
    return sums;
  }

  /// Launches the smallest kernel that can do the work, and returns the number of its threads.
  /// `hooks` is null without scorers.
  std::uint32_t transport(const LaunchArguments& arguments, const Hooks* hooks) const {
    if constexpr (!OneKernel) {
      if (hooks == nullptr) {
        if (config_.full_optics) return transport<KernelLevel::full_optics>(arguments);
        if (config_.primitives || config_.patches)
          return transport<KernelLevel::primitives>(arguments);
        return transport<KernelLevel::meshes>(arguments);
      }
    }
    using Scoring = History<KernelLevel::scoring, PrimaryKinds::all, Scorers>;
    return launch(Scoring{arguments, hooks != nullptr ? *hooks : Hooks{}});
  }

  template <KernelLevel Level>
  std::uint32_t transport(const LaunchArguments& arguments) const {
    if constexpr (Settings::warp_size == 1) {
      return launch(History<Level, PrimaryKinds::all, ScorerList<>>{arguments, {}});
    } else {
      return config_.patches ? transport_on_gpu<Level, Level != KernelLevel::meshes>(arguments)
                             : transport_on_gpu<Level, false>(arguments);
    }
  }

  template <KernelLevel Level, bool Patches>
  std::uint32_t transport_on_gpu(const LaunchArguments& arguments) const {
    return arguments.primaries.from_voxels()
               ? launch(History<Level, PrimaryKinds::voxels, ScorerList<>, Patches>{arguments, {}})
               : launch(
                     History<Level, PrimaryKinds::no_voxels, ScorerList<>, Patches>{arguments, {}});
  }

  template <class Physics>
  std::uint32_t launch(const Physics& history) const {
    using Team = std::conditional_t<Physics::primitives, Wide, Settings>;
    TeamLauncher<Team>::launch("aktis::transport", space_, teams<Team>(history.count),
                               TransportKernel<Team, Physics>{history});
    return threads<Team>(history.count);
  }

  Space space_;
  EngineConfig config_;
  std::uint64_t capacity_;  ///< in photons: for a batch, and again for its descendants

  Buffer<LaunchCounters, Space> counters_{"launch counters"};
  Buffer<ThreadSums, Space> thread_sums_{"thread sums"};
  Buffer<HitSlot, Space> hits_{"hit slots"};
  Buffer<FateRecord, Space> fates_{"fates"};
  SecondaryBank<Space> bank_;
  ReplicatedCounters<Space> detected_, absorbed_, weights_;
  HitColumns<Space> hit_columns_;
};

}  // namespace aktis
