// The generator of the Cherenkov and scintillation light of steps and tracks.
#pragma once

#include <algorithm>

#include "backends/sources/steps/step_kernels.hpp"
#include "core/physics/emission/emission_tables.hpp"

namespace aktis {

/// A sub-step takes about as much memory as its step, so only the sub-steps of one chunk of steps
/// are held. If there are several chunks, each is cut again when its photons are due.
template <class Space>
class StepGenerator final : public PrimaryGenerator {
 public:
  /// `number` is the source's index, which gives its photon counts random numbers of their own.
  StepGenerator(const DeviceScene& device, const Source& source, std::uint32_t number,
                const Steps& steps, std::uint64_t events, Warnings& warnings)
      : PrimaryGenerator(device), delay_(source.time), rows_(steps.rows) {
    has_tracks_ = std::holds_alternative<Steps>(source.kind);
    const Detector& detector = device.scene->detector();
    const std::vector<Material>& materials = detector.materials;
    const StepPlan plan(source, steps, events, materials);
    if (plan.rows == 0) return;
    OpticsTables spectra;
    const ScintillationView scintillation = ScintillationTables(materials, spectra).view(tables_);
    steps_.geometry = device.geometry;
    steps_.physics = {CherenkovTables(materials).view(tables_),
                      scintillation,
                      spectra.view(tables_),
                      {steps.cherenkov, steps.scintillation}};
    // A host backend reads the steps where they are.
    constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;
    steps_.rows = on_host ? rows_->data() : device_rows_.upload(space_, rows_->data(), plan.rows);
    steps_.locator_grid = build_locator(plan.bounds, static_cast<double>(plan.rows));
    const std::uint64_t substeps = divide_into_chunks(plan);
    DeviceArray<MaterialUsage> device_usages(device.backend, "material usage");
    MaterialUsage* const zeros = device_usages.zeros(materials.size());
    const StepProblems problems =
        substeps > 0 ? draw_counts(plan, number, substeps, zeros) : StepProblems{};
    const Column<MaterialUsage> downloaded = device_usages.download(materials.size());
    const std::vector<MaterialUsage> usages(downloaded.begin(), downloaded.end());
    check_materials(source, detector, usages, warnings);
    plan.report(problems, warnings);
    if (substeps > 0) number_photons(plan, substeps);
    own_ = counts_.view(tables_);
    const auto photons = static_cast<double>(counts_.host_view().before(events));
    check_plain_indices(source, materials, usages, photons / static_cast<double>(plan.repeats),
                        warnings);
    if (photons == 0) plan.warn_of_no_light(warnings);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    for (const std::uint64_t end = first + count; first < end;) {
      const auto next = std::upper_bound(chunk_ends_.begin(), chunk_ends_.end(), first);
      AKTIS_ASSERT(next != chunk_ends_.end());
      const StepChunk& chunk = chunks_[(next - chunk_ends_.begin()) % chunks_.size()];
      const auto size = static_cast<std::uint32_t>(std::min(end, *next) - first);
      if (&chunk != held_) make_substeps(chunk, nullptr, nullptr);
      Kokkos::parallel_for(
          "aktis::emit from steps", range_policy(space_, size),
          EmitSteps{steps_.physics, device_.seed, substeps_.data(),
                    static_cast<std::uint32_t>(chunk.first_substep), repeated_entries_,
                    index_segments(space_, first_photons_.data(), entries_, first, size, guide_),
                    own_, writer});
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

  /// Counts the sub-steps of each row, forms the chunks, and returns the number of sub-steps.
  std::uint64_t divide_into_chunks(const StepPlan& plan) {
    steps_.firsts = first_substeps_.reserve(plan.rows + 1);
    Kokkos::parallel_for("aktis::count sub-steps", range_policy(space_, plan.rows),
                         CountSubSteps{steps_});
    const std::uint64_t count = prefix_sum(space_, steps_.firsts, plan.rows);
    plan.check_size(count);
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

  void make_substeps(const StepChunk& chunk, double* means, MaterialUsage* usages) {
    held_ = nullptr;
    Kokkos::parallel_for(
        "aktis::make sub-steps", range_policy(space_, chunk.rows),
        MakeSubSteps{steps_, chunk, delay_, substeps_.reserve(chunk.substeps), means, usages});
    held_ = &chunk;
  }

  /// Puts the photon count of each entry (a sub-step and a kind of light) into first_photons_.
  StepProblems draw_counts(const StepPlan& plan, std::uint32_t number, std::uint64_t substeps,
                           MaterialUsage* usages) {
    entries_ = light_kinds * substeps * plan.repeats;
    rows_by_event_ = plan.rows_by_event.view(tables_);
    Buffer<double, Space> means("mean photons");
    DeviceArray<StepProblems> problems(device_.backend, "step problems");
    StepProblems* const first_problems = problems.upload({StepProblems{}});
    const StepPhysics& physics = steps_.physics;
    // Backwards, so that the chunk that stays in memory is the one that is needed first.
    for (auto chunk = chunks_.rbegin(); chunk != chunks_.rend(); ++chunk) {
      make_substeps(*chunk, means.reserve(light_kinds * chunk->substeps), usages);
      Kokkos::parallel_for(
          "aktis::draw counts", range_policy(space_, chunk->rows * plan.repeats),
          DrawCounts{physics.scintillation,
                     {physics.wanted[0], physics.wanted[1]},
                     steps_.rows,
                     static_cast<std::uint32_t>(plan.rows),
                     *chunk,
                     rows_by_event_,
                     steps_.firsts,
                     substeps_.data(),
                     means.data(),
                     device_.seed,
                     number,
                     std::min(limits::photons / entries_, limits::photons_per_event),
                     first_photons_.reserve(entries_ + 1),
                     first_problems});
      space_.fence();
    }
    return problems.download(1)[0];
  }

  /// Turns the counts in first_photons_ into prefix sums, and finds those of chunks and events.
  void number_photons(const StepPlan& plan, std::uint64_t substeps) {
    chunk_ends_ = {prefix_sum(space_, first_photons_.data(), entries_)};
    if (chunks_.size() > 1) {
      std::vector<std::uint64_t> entries;
      for (std::uint64_t repeat = 0; repeat < plan.repeats; ++repeat) {
        for (const StepChunk& chunk : chunks_) {
          entries.push_back(light_kinds *
                            (repeat * substeps + chunk.first_substep + chunk.substeps));
        }
      }
      chunk_ends_ = look_up(first_photons_.data(), entries);
    }

    const bool repeated = plan.rows_by_event.sums.empty();
    repeated_entries_ = repeated ? static_cast<std::uint32_t>(light_kinds * substeps) : 0;
    const std::size_t size = repeated ? plan.repeats + 1 : plan.rows_by_event.sums.size();
    Buffer<std::uint64_t, Space> sums("photons by event");
    Kokkos::parallel_for("aktis::gather events", range_policy(space_, size),
                         GatherEvents{rows_by_event_, repeated_entries_, steps_.firsts,
                                      first_photons_.data(), sums.reserve(size)});
    const Column<std::uint64_t> column = sums.download(space_, size);
    counts_ = {0, plan.rows_by_event.first_event, {column.begin(), column.end()}};
  }

  Space space_;
  double delay_;
  std::shared_ptr<const std::vector<ParticleStep>> rows_;
  StepGeometry steps_{};
  Buffer<ParticleStep, Space> device_rows_{"steps"};
  Buffer<std::uint64_t, Space> first_substeps_{"first sub-steps"};
  CountsView rows_by_event_;
  std::vector<StepChunk> chunks_;
  /// The index after each chunk's last photon. If several chunks are repeated in every event, there
  /// is one for each event and chunk.
  std::vector<std::uint64_t> chunk_ends_;
  const StepChunk* held_ = nullptr;
  Buffer<SubStep, Space> substeps_{"sub-steps"};                 ///< of the chunk that is held
  Buffer<std::uint64_t, Space> first_photons_{"first photons"};  ///< by entry
  std::size_t entries_ = 0;
  std::uint32_t repeated_entries_ = 0;  ///< in each event, if all have the same rows
  Buffer<std::uint32_t, Space> guide_{"segment guide"};
  CountsView own_;
};

}  // namespace aktis
