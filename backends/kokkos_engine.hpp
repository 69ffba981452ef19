// The Engine, for any Kokkos execution space.
#pragma once

#include <chrono>

#include "backends/collect.hpp"
#include "backends/engine.hpp"

namespace aktis {

template <class Space>
class KokkosEngine final : public Engine {
 public:
  explicit KokkosEngine(const Load& load)
      : model_{load.geometry.view(uploads_),
               load.optics.view(uploads_),
               {uploads_("sources", load.sources), static_cast<std::uint32_t>(load.sources.size())},
               load.settings.seed,
               load.settings.max_steps},
        per_event_(load.sources.empty() ? 0 : load.sources.back().end),
        has_primitives_(!load.geometry.primitives.empty()),
        channels_(load.channels) {
    channel_counts_.reserve(channels_);
    channel_counts_.zero(space_, channels_);
    // Loads the kernel, so that the first batch does not pay for it.
    transport(PhotonRange{}, prepare(0, {}, {}), false);
    space_.fence();
  }

  std::uint64_t preferred_batch() const override { return Settings::batch(space_); }

  Launch launch(std::uint64_t first, std::uint32_t count, const Keep& keep,
                const std::vector<std::uint32_t>& first_points) override {
    const PhotonRange range{
        {first % per_event_, static_cast<std::uint32_t>(first / per_event_)}, per_event_, count};
    const Ledger ledger = prepare(count, keep, first_points);

    Launch result;
    const auto start = std::chrono::steady_clock::now();
    detected_.zero(space_, count);
    transport(range, ledger, keep.states);
    space_.fence();
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    using SumsView = Kokkos::View<std::uint64_t*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
    Kokkos::parallel_reduce(
        "aktis::add up", over(space_, threads(count)),
        AddUp{Sums::size, ledger, threads(count), count, channel_counts_.data()},
        SumsView(result.sums.word, Sums::size));
    const Counters counters = counters_.download(space_, 1)[0];
    result.first_lost = counters.first_lost;
    result.first_step_limit = counters.first_step_limit;

    const std::uint64_t hits = result.sums.word[Sums::fates + static_cast<int>(Process::detected)];
    const std::size_t states = keep.states ? count : 0;
    result.batch = {first,
                    count,
                    per_event_,
                    hit_columns_.gather(space_, ledger, range, keep.hits ? hits : 0),
                    initial_.download(space_, states),
                    final_.download(space_, states),
                    points_.download(space_, keep.tracks ? first_points.back() : 0)};
    return result;
  }

  std::vector<std::uint64_t> take_channel_counts() override {
    const Column<std::uint64_t> column = channel_counts_.download(space_, channels_);
    std::vector<std::uint64_t> counts(column.begin(), column.end());
    channel_counts_.zero(space_, channels_);
    return counts;
  }

 private:
  using Settings = LaunchSettings<Space>;

  static constexpr std::uint32_t team_size = Settings::lanes * Settings::groups;

  std::uint32_t teams(std::uint32_t photons) const {
    return std::min(static_cast<std::uint32_t>(space_.concurrency()) / team_size,
                    photons / (Settings::groups * Settings::claim) + 1);
  }
  std::uint32_t threads(std::uint32_t photons) const { return teams(photons) * team_size; }

  Ledger prepare(std::uint32_t count, const Keep& keep,
                 const std::vector<std::uint32_t>& first_points) {
    const Counters fresh;
    Ledger ledger{counters_.upload(space_, &fresh, 1), tallies_.reserve(threads(count)),
                  hits_.reserve(count), detected_.reserve(count)};
    if (keep.states) {
      ledger.initial = initial_.reserve(count);
      ledger.final = final_.reserve(count);
    }
    if (keep.tracks) {
      ledger.points = points_.reserve(first_points.back());
      ledger.first_point = first_points_.upload(space_, first_points.data(), count);
    }
    return ledger;
  }

  void transport(const PhotonRange& range, const Ledger& ledger, bool recording) const {
    if (recording) return run<Transport<Settings, true, true>>(range, ledger);
    if (has_primitives_) return run<Transport<Settings, true, false>>(range, ledger);
    run<Transport<Settings, false, false>>(range, ledger);
  }

  template <class Kernel>
  void run(const PhotonRange& range, const Ledger& ledger) const {
    Kokkos::TeamPolicy<Space, typename Settings::Bounds> policy(space_, teams(range.count),
                                                                team_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
    Kokkos::parallel_for("aktis::transport", policy, Kernel{model_, range, ledger});
  }

  Space space_;
  Uploads<Space> uploads_{space_};
  Model model_;
  std::uint64_t per_event_;
  bool has_primitives_;
  std::size_t channels_;

  Buffer<Counters, Space> counters_{"counters"};
  Buffer<ThreadTally, Space> tallies_{"thread tallies"};
  Buffer<Hit, Space> hits_{"hit slots"};
  Buffer<std::uint8_t, Space> detected_{"detected"};
  Buffer<PhotonState, Space> initial_{"initial states"}, final_{"final states"}, points_{"points"};
  Buffer<std::uint32_t, Space> first_points_{"first points"};
  Buffer<std::uint64_t, Space> channel_counts_{"channel counts"};
  HitColumns<Space> hit_columns_;
};

}  // namespace aktis
