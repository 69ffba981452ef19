// The Engine for any Kokkos execution space: the buffers of a batch, and the order of its kernels.
#pragma once

#include <chrono>
#include <deque>

#include "backends/device/wide_team.hpp"
#include "backends/transport/engine.hpp"
#include "backends/transport/kernel.hpp"
#include "backends/transport/scoring/hit_gather.hpp"
#include "backends/transport/scoring/totals_kernel.hpp"

namespace aktis {

/// With `OneKernel`, only the kernel that can do everything is compiled, which is quicker for
/// tests.
template <class Settings, class Scorers, bool OneKernel = false>
class KokkosEngine final : public Engine {
 public:
  explicit KokkosEngine(const EngineConfig& config)
      : config_(config),
        capacity_(Settings::batch(space_)),
        detected_(space_, config.channels),
        absorbed_(space_, config.materials + config.surfaces + 1),
        weights_(space_, config.optics.weighted ? config.channels : 0) {
    // An empty launch loads the kernel and allocates the counters, so the first batch need not.
    LaunchArguments empty = arguments_for({});
    reserve_output(empty, 0);
    transport(empty, nullptr);
    counters_.download(space_, 1);
  }

  std::uint64_t preferred_batch() const override {
    return config_.secondaries ? capacity_ / 4 : capacity_;
  }

  BatchResult run(Emitter& emitter, const BatchRequest& request) override {
    LaunchArguments first = arguments_for(request);
    reserve_output(first, 0);
    Hooks hooks;
    for (Scorer* scorer : request.scorers) hooks.begin_batch(*scorer, request.count);

    BatchResult result;
    const auto start = std::chrono::steady_clock::now();
    first.primaries = emitter.emit(request.first, request.count);
    std::vector<LaunchArguments> launches{first};
    run_generations(launches, request.scorers.empty() ? nullptr : &hooks, result);
    if (result.status != BatchResult::Status::done) return result;
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    std::vector<HitSlots> generations;
    for (const LaunchArguments& launch : launches) {
      add_totals(launch, !request.scorers.empty(), result.sums);
      generations.push_back(slots_of(launch));
    }
    result.secondaries = launches.size() > 1 ? bank_.descendants() : 0;
    result.batch.first = request.first;
    result.batch.count = request.count;
    if (request.host_hits || request.device_hits) {
      result.device_hits = hit_columns_.gather(
          space_, launches.size() > 1 ? bank_.merge(space_, generations) : generations.front(),
          first.primaries, result.sums.count(Process::detected));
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
  using DeviceWord =
      Kokkos::View<std::uint32_t*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;

  /// For all kernels but that for meshes.
  using Wide = typename WideSettings<Settings>::Type;

  /// A batch may have this many descendants, however small it is.
  static constexpr std::uint64_t least_capacity = 1 << 20;

  /// What each generation keeps until its batch is done.
  struct GenerationBuffers {
    Buffer<ThreadSums, Space> thread_sums{"thread sums"};
    Buffer<HitSlot, Space> hits{"hit slots"};
    Buffer<FateRecord, Space> fates{"fates"};
    Buffer<Ancestry, Space> ancestry{"ancestry"};
  };

  GenerationBuffers& buffers(std::size_t generation) {
    return generation < buffers_.size() ? buffers_[generation] : buffers_.emplace_back();
  }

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

  /// Whether a run without scorers can use the kernel for meshes.
  bool has_only_meshes() const {
    return !OneKernel && !config_.full_optics && !config_.primitives && !config_.patches;
  }

  LaunchArguments arguments_for(const BatchRequest& request) {
    const std::uint32_t first_surface = config_.channels + config_.materials;
    const LaunchCounters fresh;
    LaunchArguments arguments;
    arguments.params = {config_.geometry, config_.optics, request.seed, request.max_steps};
    arguments.count = request.count;
    arguments.output = {{config_.channels, first_surface, first_surface + config_.surfaces},
                        counters_.upload(space_, &fresh, 1),
                        request.long_histories};
    return arguments;
  }

  void reserve_output(LaunchArguments& launch, std::size_t generation) {
    GenerationBuffers& own = buffers(generation);
    launch.output.thread_sums = own.thread_sums.reserve(
        std::max(threads<Settings>(launch.count), threads<Wide>(launch.count)));
    launch.output.hits = own.hits.reserve(launch.count);
    launch.output.fates = own.fates.reserve(launch.count);
    if (config_.secondaries) launch.secondary_sources = bank_.source_slots(launch.count);
  }

  static HitSlots slots_of(const LaunchArguments& launch) {
    return {launch.output.fates, launch.output.hits, launch.generation.ancestry, launch.count};
  }

  /// Runs the launch of primaries in `launches`, and appends one for each generation of
  /// secondaries.
  void run_generations(std::vector<LaunchArguments>& launches, const Hooks* hooks,
                       BatchResult& result) {
    using Status = BatchResult::Status;
    if (config_.secondaries) bank_.begin_batch(space_, launches.front().count);
    for (std::uint64_t all_secondaries = 0;;) {
      LaunchArguments launch = launches.back();
      transport(launch, hooks);
      const LaunchCounters counters = counters_.download(space_, 1)[0];
      result.first_lost = counters.first_lost;
      result.first_step_limit = counters.first_step_limit;
      if (counters.abandoned != 0) result.status = Status::too_many_long_histories;
      if (counters.abandoned != 0 || !config_.secondaries) return;

      const HitSlots parents = slots_of(launch);
      const std::uint64_t secondaries = bank_.count_secondaries(space_, parents);
      all_secondaries += secondaries;
      if (all_secondaries > std::max(capacity_, least_capacity)) {
        result.status = Status::too_many_secondaries;
      }
      if (secondaries == 0 || result.status != Status::done) return;

      LongHistoryLimit& limit = launch.output.long_histories;
      limit.count += limit.share * static_cast<float>(launch.count);
      launch.count = static_cast<std::uint32_t>(secondaries);
      launch.generation = bank_.next_generation(
          space_, parents, buffers(launches.size()).ancestry.reserve(launch.count));
      reserve_output(launch, launches.size());
      Kokkos::deep_copy(space_, DeviceWord(&launch.output.counters->next_photon, 1), 0U);
      launches.push_back(launch);
    }
  }

  void add_totals(const LaunchArguments& launch, bool scored, IntegerSums& sums) {
    const std::uint32_t count = has_only_meshes() && !scored ? threads<Settings>(launch.count)
                                                             : threads<Wide>(launch.count);
    IntegerSums own;
    Kokkos::parallel_reduce("aktis::sum totals",
                            range_policy<Space, WideReductionBounds>(space_, count),
                            SumTotals{IntegerSums::size, launch.output, count, launch.count,
                                      detected_.view(), absorbed_.view(), weights_.view()},
                            HostWords(own.word, IntegerSums::size));
    space_.fence();
    for (int word = 0; word < IntegerSums::size; ++word) sums.word[word] += own.word[word];
  }

  /// Launches the smallest kernel that can do the work. `hooks` is null without scorers.
  void transport(const LaunchArguments& arguments, const Hooks* hooks) const {
    if constexpr (!OneKernel) {
      if (hooks == nullptr) {
        if (has_only_meshes()) return transport<KernelLevel::meshes>(arguments);
        if (config_.full_optics) return transport<KernelLevel::full_optics>(arguments);
        return transport<KernelLevel::primitives>(arguments);
      }
    }
    using Scoring = History<KernelLevel::scoring, PrimaryKinds::all, Scorers>;
    launch(Scoring{arguments, hooks != nullptr ? *hooks : Hooks{}});
  }

  template <KernelLevel Level>
  void transport(const LaunchArguments& arguments) const {
    if constexpr (Settings::warp_size == 1) {
      launch(History<Level, PrimaryKinds::all, ScorerList<>>{arguments, {}});
    } else if (config_.patches) {
      transport_on_gpu<Level, Level != KernelLevel::meshes>(arguments);
    } else {
      transport_on_gpu<Level, false>(arguments);
    }
  }

  template <KernelLevel Level, bool Patches>
  void transport_on_gpu(const LaunchArguments& arguments) const {
    if (arguments.primaries.from_voxels()) {
      launch(History<Level, PrimaryKinds::voxels, ScorerList<>, Patches>{arguments, {}});
    } else {
      launch(History<Level, PrimaryKinds::no_voxels, ScorerList<>, Patches>{arguments, {}});
    }
  }

  template <class Physics>
  void launch(const Physics& history) const {
    using Team = std::conditional_t<Physics::primitives, Wide, Settings>;
    TeamLauncher<Team>::launch("aktis::transport", space_, teams<Team>(history.count),
                               TransportKernel<Team, Physics>{history});
  }

  Space space_;
  EngineConfig config_;
  std::uint64_t capacity_;  ///< in photons: for a batch, and again for its descendants

  Buffer<LaunchCounters, Space> counters_{"launch counters"};
  std::deque<GenerationBuffers> buffers_;
  SecondaryBank<Space> bank_;
  ReplicatedCounters<Space> detected_, absorbed_, weights_;
  HitColumns<Space> hit_columns_;
};

}  // namespace aktis
