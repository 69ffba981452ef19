// The Engine, for any Kokkos execution space.
#pragma once

#include <chrono>
#include <deque>

#include "backends/transport/engine.hpp"
#include "backends/transport/kernel.hpp"

namespace aktis {

template <class Space>
class KokkosEngine final : public Engine {
 public:
  explicit KokkosEngine(const EngineConfig& load)
      : load_(load),
        model_{load.geometry, load.optics},
        layout_{load.channels, load.channels + load.materials,
                load.channels + load.materials + load.surfaces},
        room_(Settings::batch(space_)),
        detected_(space_, load.channels),
        absorbed_(space_, load.materials + load.surfaces + 1),
        weights_(space_, load.optics.weighted ? load.channels : 0) {
    // Loads the kernel and allocates the counters' copy, so that the first batch pays for neither.
    transport({}, {}, 0, for_generation(prepare({}), 0, 0));
    counters_.download(space_, 1);
  }

  std::uint64_t preferred_batch() const override { return load_.multiplies ? room_ / 4 : room_; }

  Launch launch(Emitter& emitter, const Job& job) override {
    model_.seed = job.seed;
    model_.max_steps = job.max_steps;
    const TransportOutput ledger = prepare(job);
    for_generation(ledger, 0, job.count);

    Launch result;
    const auto start = std::chrono::steady_clock::now();
    const PrimaryBatch births = emitter.emit(job.first, job.count);
    std::vector<HitSlots> generations;
    Counters counters;
    result.status = run_generations(births, job.count, ledger, generations, counters);
    if (result.status != Launch::Status::done) return result;
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    result.sums = add_up(ledger, generations);
    result.secondaries = generations.size() > 1 ? family_.secondaries() : 0;
    result.first_lost = counters.first_lost;
    result.first_step_limit = counters.first_step_limit;

    Batch& batch = result.batch;
    batch.first = job.first;
    batch.count = job.count;
    if (job.keep.hits || job.device_hits) {
      const HitSlots slots =
          generations.size() > 1 ? family_.sort(space_, generations) : generations.front();
      result.device_hits = hit_columns_.gather(
          space_, slots, births,
          result.sums.word[IntegerSums::fates + static_cast<int>(Process::detected)]);
    }
    if (job.keep.hits) batch.hits = hit_columns_.download(space_);
    batch.initial = initial_.download(space_, job.keep.states ? job.count : 0);
    batch.final = final_.download(space_, job.keep.states ? job.count : 0);
    batch.points = points_.download(space_, job.keep.tracks ? job.first_points.back() : 0);
    return result;
  }

  Totals take_counts() override {
    const std::vector<std::uint64_t> absorbed = absorbed_.download();
    Totals totals;
    totals.detected_by_channel = detected_.download();
    totals.absorbed_by_material.assign(absorbed.begin(), absorbed.begin() + load_.materials);
    totals.absorbed_by_surface.assign(absorbed.begin() + load_.materials, absorbed.end());
    totals.weight_by_channel = weights_.download();
    clear_counts();
    return totals;
  }

  void clear_counts() override {
    for (auto* counts : {&detected_, &absorbed_, &weights_}) counts->clear();
  }

 private:
  using Settings = LaunchSettings<Space>;
  using DeviceWord =
      Kokkos::View<std::uint32_t*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;

  static constexpr std::uint32_t team_size = Settings::lanes * Settings::groups;

  /// What each generation keeps until its batch is done.
  struct GenerationBuffers {
    Buffer<ThreadTally, Space> tallies{"thread tallies"};
    Buffer<Hit, Space> hits{"hit slots"};
    Buffer<FateRecord, Space> endings{"endings"};
    Buffer<Ancestry, Space> kin{"kin"};
  };

  std::uint32_t teams(std::uint32_t photons) const {
    return std::min(static_cast<std::uint32_t>(space_.concurrency()) / team_size,
                    photons / std::max(Settings::pool, Settings::chunk) + 1);
  }
  std::uint32_t threads(std::uint32_t photons) const { return teams(photons) * team_size; }

  TransportOutput prepare(const Job& job) {
    const Counters fresh;
    TransportOutput ledger{layout_, counters_.upload(space_, &fresh, 1)};
    ledger.long_histories = job.long_histories;
    if (job.keep.states) {
      ledger.initial = initial_.reserve(job.count);
      ledger.final = final_.reserve(job.count);
    }
    if (job.keep.tracks) {
      ledger.points = points_.reserve(job.first_points.back());
      ledger.first_point = first_points_.upload(space_, job.first_points.data(), job.count);
    }
    return ledger;
  }

  GenerationBuffers& buffers(std::size_t generation) {
    return generation < buffers_.size() ? buffers_[generation] : buffers_.emplace_back();
  }

  TransportOutput for_generation(TransportOutput ledger, std::size_t generation,
                                 std::uint32_t count) {
    GenerationBuffers& own = buffers(generation);
    ledger.tallies = own.tallies.reserve(threads(count));
    ledger.hits = own.hits.reserve(count);
    ledger.endings = own.endings.reserve(count);
    return ledger;
  }

  Launch::Status run_generations(const PrimaryBatch& births, std::uint32_t count,
                                 TransportOutput common, std::vector<HitSlots>& done,
                                 Counters& counters) {
    if (load_.multiplies) family_.begin(space_, count);
    Generation generation;
    for (std::uint64_t descendants = 0;;) {
      const TransportOutput ledger = for_generation(common, done.size(), count);
      transport(births, generation, count, ledger);
      counters = counters_.download(space_, 1)[0];
      if (counters.abandoned != 0) return Launch::Status::too_many_long_histories;
      done.push_back({ledger.endings, ledger.hits, generation.kin, count});
      const std::uint64_t next =
          load_.multiplies ? family_.count_offspring(space_, done.back()) : 0;
      if (next == 0) return Launch::Status::done;
      descendants += next;
      if (descendants > std::max(room_, least_room)) return Launch::Status::too_many_secondaries;
      common.long_histories.count += common.long_histories.share * static_cast<float>(count);
      count = static_cast<std::uint32_t>(next);
      generation = family_.breed(space_, done.back(), buffers(done.size()).kin.reserve(count));
      Kokkos::deep_copy(space_, DeviceWord(&common.counters->next_photon, 1), 0U);
    }
  }

  IntegerSums add_up(const TransportOutput& common, const std::vector<HitSlots>& generations) {
    IntegerSums sums;
    for (std::size_t i = 0; i < generations.size(); ++i) {
      const std::uint32_t count = generations[i].count;
      IntegerSums own;
      Kokkos::parallel_reduce(
          "aktis::add up", range_policy<Space, WideReductionBounds>(space_, threads(count)),
          AddUp{IntegerSums::size, for_generation(common, i, count), threads(count), count,
                detected_.view(), absorbed_.view(), weights_.view()},
          HostWords(own.word, IntegerSums::size));
      space_.fence();
      for (int word = 0; word < IntegerSums::size; ++word) sums.word[word] += own.word[word];
    }
    return sums;
  }

  void transport(const PrimaryBatch& births, const Generation& generation, std::uint32_t count,
                 const TransportOutput& ledger) {
    SecondarySource* litters = load_.multiplies ? family_.litter_slots(count) : nullptr;
    const Work work{model_, births, generation, count, ledger, litters};
    if (ledger.initial != nullptr) return run<Kernel::recording>(work);
    if (load_.full_optics) return run<Kernel::full_optics>(work);
    if (load_.primitives) return run<Kernel::primitives>(work);
    run<Kernel::meshes>(work);
  }

  template <Kernel Level>
  void run(const Work& work) const {
    if constexpr (Settings::lanes == 1 || Level == Kernel::recording) {
      start<Transport<Settings, Level, Takes::any>>(work);
    } else if (work.births.from_voxels()) {
      start<Transport<Settings, Level, Takes::bursts>>(work);
    } else {
      start<Transport<Settings, Level, Takes::no_bursts>>(work);
    }
  }

  template <class Functor>
  void start(const Work& work) const {
    Kokkos::TeamPolicy<Space, typename Settings::Bounds> policy(space_, teams(work.count),
                                                                team_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(Functor::scratch_bytes));
    allocating([&] { Kokkos::parallel_for("aktis::transport", policy, Functor{work}); });
  }

  static constexpr std::uint64_t least_room = 1 << 20;

  Space space_;
  EngineConfig load_;
  TransportParams model_;  ///< with the seed and the step limit of the latest job
  CounterLayout layout_;
  std::uint64_t room_;  ///< for photons in a batch, and again for their descendants

  Buffer<Counters, Space> counters_{"counters"};
  std::deque<GenerationBuffers> buffers_;
  SecondaryBank<Space> family_;
  Buffer<PhotonState, Space> initial_{"initial states"}, final_{"final states"}, points_{"points"};
  Buffer<std::uint32_t, Space> first_points_{"first points"};
  ReplicatedCounters<Space> detected_, absorbed_, weights_;
  HitColumns<Space> hit_columns_;
};

}  // namespace aktis
