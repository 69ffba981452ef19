// Cherenkov and scintillation light of steps and tracks.
#pragma once

#include <algorithm>

#include "backends/device/device_scene.hpp"
#include "backends/sources/locator_kernel.hpp"
#include "backends/sources/source_records.hpp"
#include "backends/sources/steps/step_kernels.hpp"
#include "backends/sources/steps/step_plan.hpp"
#include "core/physics/emission/emission_tables.hpp"

namespace aktis {

/// A stretch takes about as much memory as its step, so only those of one chunk of steps are held.
/// A source of several chunks has each cut again when its photons are due.
template <class Space>
class StepLight final : public LightPart {
 public:
  /// `number` is the source's place among all, which keeps its counts apart from theirs.
  StepLight(const DeviceScene& stage, const Source& source, std::uint32_t number,
            const Steps& steps, std::uint64_t events, Warnings& warnings)
      : seed_(stage.seed),
        delay_(source.time),
        rows_(steps.rows),
        has_tracks_(std::holds_alternative<Steps>(source.kind)) {
    const Detector& detector = stage.scene->detector();
    const std::vector<Material>& materials = detector.materials;
    const StepPlan plan(source, steps, events, materials);
    if (plan.rows == 0) return;
    OpticsTables spectra = empty_spectrum_tables();
    const ScintillationView scintillation = ScintillationTables(materials, spectra).view(uploads_);
    steps_.geometry = stage.geometry;
    steps_.physics = {CherenkovTables(materials).view(uploads_),
                      scintillation,
                      spectra.view(uploads_),
                      {steps.cherenkov, steps.scintillation}};
    // A host backend reads the steps where they are.
    constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;
    steps_.rows = on_host ? rows_->data() : device_rows_.upload(space_, rows_->data(), plan.rows);
    steps_.locator_grid =
        survey(space_, stage, plan.bounds, static_cast<double>(plan.rows), cells_);
    const std::uint64_t stretches = divide_into_chunks(plan);
    Buffer<MediumUse, Space> device_uses("uses of materials");
    device_uses.reserve(materials.size());
    device_uses.zero(space_, materials.size());
    const StepTrouble trouble =
        stretches > 0 ? draw_counts(plan, number, stretches, device_uses.data()) : StepTrouble{};
    const Column<MediumUse> downloaded = device_uses.download(space_, materials.size());
    const std::vector<MediumUse> uses(downloaded.begin(), downloaded.end());
    review_media(source, detector, uses, warnings);
    const bool explained = warn_of_plain_indices(source, detector, uses, warnings);
    plan.report(trouble.too_bright, trouble.dark, warnings);
    if (stretches > 0) number_photons(plan, stretches);
    own_ = counts_.view(uploads_);
    if (counts_.most() == 0 && !explained) plan.warn_of_no_light(warnings);
  }

  const EventCounts& counts() const override { return counts_; }
  bool has_tracks() const override { return has_tracks_; }

  void emit(std::uint64_t first, std::uint32_t count, const Outlet& outlet) override {
    for (const std::uint64_t end = first + count; first < end;) {
      const auto next = std::upper_bound(chunk_ends_.begin(), chunk_ends_.end(), first);
      const StepChunk& chunk = chunks_[(next - chunk_ends_.begin()) % chunks_.size()];
      const auto size = static_cast<std::uint32_t>(std::min(end, *next) - first);
      if (&chunk != held_) make_stretches(chunk, nullptr, nullptr);
      Kokkos::parallel_for(
          "aktis::emit from steps", range_policy(space_, size),
          EmitSteps{steps_.physics, seed_, stretches_.data(),
                    static_cast<std::uint32_t>(chunk.first_stretch), repeated_entries_,
                    guide_.lay(space_, first_photons_.data(), entries_, first, size), own_,
                    outlet});
      first += size;
    }
  }

 private:
  static constexpr std::uint64_t chunk_rows = 1U << 18U;

  std::vector<std::uint64_t> look_up(const std::uint64_t* values,
                                     const std::vector<std::uint64_t>& indices) const {
    Buffer<std::uint64_t, Space> buffer("looked up");
    Kokkos::parallel_for("aktis::look up", range_policy(space_, indices.size()),
                         LookUp{values, buffer.upload(space_, indices.data(), indices.size())});
    const Column<std::uint64_t> found = buffer.download(space_, indices.size());
    return {found.begin(), found.end()};
  }

  /// Returns the number of stretches.
  std::uint64_t divide_into_chunks(const StepPlan& plan) {
    steps_.firsts = first_stretches_.reserve(plan.rows + 1);
    Kokkos::parallel_for("aktis::count stretches", range_policy(space_, plan.rows),
                         CountStretches{steps_});
    const std::uint64_t count = sum_up(space_, steps_.firsts, plan.rows);
    plan.require_room(count);
    std::vector<std::uint64_t> rows;
    for (std::uint64_t row = 0; row < plan.rows; row += chunk_rows) rows.push_back(row);
    std::vector<std::uint64_t> firsts = rows.size() > 1 ? look_up(steps_.firsts, rows) : rows;
    rows.push_back(plan.rows);
    firsts.push_back(count);
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
      chunks_.push_back({static_cast<std::uint32_t>(rows[i]),
                         static_cast<std::uint32_t>(rows[i + 1] - rows[i]), firsts[i],
                         firsts[i + 1] - firsts[i]});
    }
    return count;
  }

  void make_stretches(const StepChunk& chunk, double* means, MediumUse* uses) {
    held_ = nullptr;
    Kokkos::parallel_for(
        "aktis::make stretches", range_policy(space_, chunk.rows),
        MakeStretches{steps_, chunk, delay_, stretches_.reserve(chunk.stretches), means, uses});
    held_ = &chunk;
  }

  /// Puts each entry's number of photons into first_photons_.
  StepTrouble draw_counts(const StepPlan& plan, std::uint32_t number, std::uint64_t stretches,
                          MediumUse* uses) {
    entries_ = radiations * stretches * plan.repeats;
    rows_by_event_ = plan.rows_by_event.view(uploads_);
    Buffer<double, Space> means("mean photons");
    Buffer<StepTrouble, Space> trouble("trouble with steps");
    const StepTrouble no_trouble;
    trouble.upload(space_, &no_trouble, 1);
    const StepPhysics& physics = steps_.physics;
    // Backwards, so that the chunk of the first photons is the one that stays.
    for (auto chunk = chunks_.rbegin(); chunk != chunks_.rend(); ++chunk) {
      make_stretches(*chunk, means.reserve(radiations * chunk->stretches), uses);
      Kokkos::parallel_for(
          "aktis::draw counts", range_policy(space_, chunk->rows * plan.repeats),
          DrawCounts{physics.scintillation,
                     {physics.wanted[0], physics.wanted[1]},
                     steps_.rows,
                     static_cast<std::uint32_t>(plan.rows),
                     *chunk,
                     rows_by_event_,
                     steps_.firsts,
                     stretches_.data(),
                     means.data(),
                     seed_,
                     number,
                     std::min(limits::photons / entries_, limits::photons_per_event),
                     first_photons_.reserve(entries_ + 1),
                     trouble.data()});
      space_.fence();
    }
    return trouble.download(space_, 1)[0];
  }

  void number_photons(const StepPlan& plan, std::uint64_t stretches) {
    chunk_ends_ = {sum_up(space_, first_photons_.data(), entries_)};
    if (chunks_.size() > 1) {
      std::vector<std::uint64_t> entries;
      for (std::uint64_t repeat = 0; repeat < plan.repeats; ++repeat) {
        for (const StepChunk& chunk : chunks_) {
          entries.push_back(radiations *
                            (repeat * stretches + chunk.first_stretch + chunk.stretches));
        }
      }
      chunk_ends_ = look_up(first_photons_.data(), entries);
    }

    const bool repeated = plan.rows_by_event.sums.empty();
    repeated_entries_ = repeated ? static_cast<std::uint32_t>(radiations * stretches) : 0;
    const std::size_t size = repeated ? plan.repeats + 1 : plan.rows_by_event.sums.size();
    Buffer<std::uint64_t, Space> sums("photons by event");
    Kokkos::parallel_for("aktis::gather events", range_policy(space_, size),
                         GatherEvents{rows_by_event_, repeated_entries_, steps_.firsts,
                                      first_photons_.data(), sums.reserve(size)});
    const Column<std::uint64_t> column = sums.download(space_, size);
    counts_ = {0, plan.rows_by_event.first_event, {column.begin(), column.end()}};
  }

  Space space_;
  DeviceTables uploads_{backend_name<Space>()};
  std::uint64_t seed_;
  double delay_;
  std::shared_ptr<const std::vector<ParticleStep>> rows_;
  bool has_tracks_;
  StepGeometry steps_{};
  Buffer<ParticleStep, Space> device_rows_{"steps"};
  Buffer<LocatorCell, Space> cells_{"atlas"};
  Buffer<std::uint64_t, Space> first_stretches_{"first stretches"};
  CountsView rows_by_event_;
  std::vector<StepChunk> chunks_;
  /// The photon after each chunk's last. Several chunks that are repeated have one for each event.
  std::vector<std::uint64_t> chunk_ends_;
  const StepChunk* held_ = nullptr;
  Buffer<Stretch, Space> stretches_{"stretches"};                ///< of the chunk that is held
  Buffer<std::uint64_t, Space> first_photons_{"first photons"};  ///< by entry
  std::size_t entries_ = 0;
  std::uint32_t repeated_entries_ = 0;  ///< in each event, if all have the same rows
  RaggedGuide<Space> guide_;
  EventCounts counts_;
  CountsView own_;
};

}  // namespace aktis
