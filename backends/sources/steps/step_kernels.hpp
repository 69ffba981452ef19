// The kernels that turn steps into photons, in the order in which they run.
#pragma once

#include "backends/sources/generator.hpp"
#include "backends/sources/segment_index.hpp"
#include "backends/sources/steps/material_usage.hpp"
#include "backends/sources/steps/step_plan.hpp"
#include "backends/sources/steps/substep.hpp"

namespace aktis {

struct StepGeometry {
  GeometryView geometry;
  LocatorGrid locator_grid;
  StepPhysics physics;
  const ParticleStep* rows;
  std::uint64_t* firsts;  ///< by row: the index of its first sub-step, or at first their count
};

/// Consecutive rows, whose sub-steps are held in memory together.
struct StepChunk {
  std::uint32_t first_row, rows;
  std::uint64_t first_substep, substeps;
};

struct CountSubSteps : StepGeometry {
  AKTIS_FUNCTION void operator()(std::uint32_t row) const {
    const ParticleStep step = rows[row];
    std::uint64_t count = 0;
    if (physics.may_emit(step, cherenkov_light) || physics.may_emit(step, scintillation_light)) {
      cut_step(geometry, locator_grid, step, [&](const StepCut& /*cut*/) { ++count; });
    }
    firsts[row] = count;
  }
};

/// Cuts the rows of a chunk into sub-steps, with one thread for each row.
struct MakeSubSteps : StepGeometry {
  StepChunk chunk;
  double delay;
  SubStep* substeps;      ///< of the chunk
  double* means;          ///< by entry of the chunk; null once the counts are drawn
  MaterialUsage* usages;  ///< by material

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t row = chunk.first_row + i;
    if (firsts[row + 1] == firsts[row]) return;
    const ParticleStep step = rows[row];
    std::uint64_t next = firsts[row] - chunk.first_substep;
    float from = 0;
    cut_step(geometry, locator_grid, step, [&](const StepCut& cut) {
      const SubStep substep = make_substep(physics, step, cut, from,
                                           locator_grid.start_volume(geometry, cut.start), delay);
      if (means != nullptr) {
        for (std::uint32_t kind = 0; kind < light_kinds; ++kind) {
          means[light_kinds * next + kind] = physics.mean(step, substep, kind);
        }
        if (substep.material != none) record_usage(step, substep, means + light_kinds * next);
      }
      substeps[next++] = substep;
      from = cut.to;
    });
  }

  AKTIS_FUNCTION void record_usage(const ParticleStep& step, const SubStep& substep,
                                   const double* own_means) const {
    const float beta = max(substep.local_beta().first, substep.local_beta().last);
    std::uint32_t flags = 0;
    const bool drawn_here = step.scintillation_photons == none;
    if (drawn_here && physics.may_emit(step, scintillation_light)) flags |= MaterialUsage::deposit;
    if (own_means[scintillation_light] > 0) {
      const Scintillator& medium = physics.scintillation.of(substep.material, step.particle);
      flags |= MaterialUsage::scintillates;
      if (drawn_here && medium.quenches_by_range(step)) flags |= MaterialUsage::neutral_quenched;
    }
    // The flags and the speed only grow, so a plain read spares nearly all threads the atomic.
    MaterialUsage& usage = usages[substep.material];
    if ((usage.flags & flags) != flags) Kokkos::atomic_fetch_or(&usage.flags, flags);
    const std::uint32_t speed = own_means[cherenkov_light] > 0 ? bit_cast<std::uint32_t>(beta) : 0;
    if (usage.fastest < speed) Kokkos::atomic_fetch_max(&usage.fastest, speed);
    const std::uint64_t omitted = MaterialUsage::ticks(physics.omitted_cherenkov(step, substep));
    if (omitted > 0) Kokkos::atomic_fetch_add(&usage.omitted_ticks, omitted);
  }
};

/// Draws the photon count of each entry (a sub-step and a kind of light) of a chunk. There is one
/// thread for each row, and for each event if the rows are repeated in all events.
struct DrawCounts {
  ScintillationView scintillation;
  bool wanted[light_kinds];
  const ParticleStep* rows;
  std::uint32_t row_count;
  StepChunk chunk;
  CountsView rows_by_event;  ///< empty if the rows are repeated
  const std::uint64_t* first_substeps;
  const SubStep* substeps;  ///< of the chunk
  const double* means;      ///< by entry of the chunk
  std::uint64_t seed;
  std::uint32_t source;
  std::uint64_t max_count;  ///< the limit for one entry
  std::uint64_t* counts;
  StepProblems* problems;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t row = chunk.first_row + i % chunk.rows, repeat = i / chunk.rows;
    const ParticleStep& step = rows[row];
    const std::uint64_t first = first_substeps[row] - chunk.first_substep;
    const std::uint64_t end = first_substeps[row + 1] - chunk.first_substep;
    std::uint64_t* own =
        counts + light_kinds * (first_substeps[row_count] * repeat + chunk.first_substep);
    const auto in_event = static_cast<std::uint32_t>(row - rows_by_event.before(step.event));
    const auto draws = [&](std::uint64_t entry) {
      const PhiloxWords counter{in_event, step.event + repeat,
                                static_cast<std::uint32_t>(entry - light_kinds * first),
                                source << 8U};
      const std::uint64_t key = seed ^ 0x5354455053ULL;  // a key that no photon's history uses
      return [counter, key](std::uint32_t draw) {
        return uniforms(philox({counter.a, counter.b, counter.c, counter.d | draw}, key));
      };
    };
    for (std::uint32_t kind = 0; kind < light_kinds && first < end; ++kind) {
      const std::uint32_t given = wanted[kind] ? StepPhysics::given_count(step, kind) : 0;
      if (given != none) {
        const float u = draws(light_kinds * first + kind)(0U).a;
        if (!distribute(given, first, end, kind, u, own))
          Kokkos::atomic_fetch_min(&problems->without_light, row);
        continue;
      }
      for (std::uint64_t k = first; k < end; ++k) {
        const std::uint64_t entry = light_kinds * k + kind;
        const double mean = min(means[entry], 0x1p60);
        own[entry] =
            kind == cherenkov_light || mean == 0
                ? poisson_number(mean, draws(entry))
                : scintillation_number(
                      mean, scintillation.of(substeps[k].material, step.particle).resolution_scale,
                      draws(entry));
        if (own[entry] > max_count) Kokkos::atomic_fetch_min(&problems->too_many_photons, row);
      }
    }
  }

  /// Shares a given count among the sub-steps [first, end) of a step, in proportion to their means.
  /// Returns false if none of them makes this kind of light.
  AKTIS_FUNCTION bool distribute(std::uint32_t photons, std::uint64_t first, std::uint64_t end,
                                 std::uint32_t kind, float u, std::uint64_t* own) const {
    double total = 0, sum = 0;
    for (std::uint64_t k = first; k < end; ++k) total += means[light_kinds * k + kind];
    std::uint64_t placed = 0;
    for (std::uint64_t k = first; k < end; ++k) {
      sum += means[light_kinds * k + kind];
      const auto so_far = static_cast<std::uint64_t>(
          total > 0 ? min(photons * (sum / total) + u, 1.0 * photons) : 0);
      own[light_kinds * k + kind] = so_far - placed;
      placed = so_far;
    }
    return placed == photons;
  }
};

/// Finds the index of each event's first photon.
struct GatherEvents {
  CountsView rows_by_event;
  std::uint64_t repeated_entries;  ///< in each event; 0 if rows name their events
  const std::uint64_t* first_substeps;
  const std::uint64_t* first_photons;
  std::uint64_t* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    sums[i] =
        first_photons[repeated_entries > 0 ? i * repeated_entries
                                           : light_kinds * first_substeps[rows_by_event.sums[i]]];
  }
};

/// Replaces each index by the value there.
struct LookUp {
  const std::uint64_t* values;
  std::uint64_t* indices;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { indices[i] = values[indices[i]]; }
};

/// Makes photons whose sub-steps all lie in one chunk.
struct EmitSteps {
  StepPhysics physics;
  std::uint64_t seed;
  const SubStep* substeps;  ///< of the chunk
  std::uint32_t first_substep;
  std::uint32_t repeated_entries;
  SegmentIndex batch;
  CountsView own;
  PrimaryWriter writer;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t entry = batch.segment_of(i);
    const std::uint32_t repeat = repeated_entries > 0 ? entry / repeated_entries : 0;
    const SubStep substep =
        load(substeps[(entry - repeat * repeated_entries) / light_kinds - first_substep]);
    const std::uint32_t event = substep.event + repeat;
    const PhotonId id = writer.id(event, batch.first + i - own.before(event));
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    Primary primary{{}, 0, {}, 0, substep.volume, substep.medium, id.event, id.photon};
    float along = 0;
    if (entry % light_kinds == cherenkov_light) {
      const CherenkovPhoton photon = physics.cherenkov.sample(
          load(physics.cherenkov.radiators[substep.material]), substep.local_beta(),
          substep.direction, u.a,
          [&](std::uint32_t draw) { return draw_uniforms(seed, id, 0, 1 + draw); });
      along = photon.along;
      primary.light = photon.light;
      primary.wavelength = photon.wavelength;
    } else {
      const Uniforms more = draw_uniforms(seed, id, 0, 1);
      const DecayComponent component =
          physics.scintillation.pick_component(substep.first_component, substep.components, more.a);
      along = more.b;
      primary.light = isotropic(u.a, u.b, u.c);
      primary.wavelength = physics.spectra.sample(component.spectrum, u.d);
      primary.time = double{component.decay} * exponential(more.open);
      if (component.onset > 0) primary.time += component.onset * exponential(1 - more.c);
    }
    primary.position = substep.position_at(along);
    primary.time += substep.time_at(along);
    writer.put(primary, substep.track);
  }
};

}  // namespace aktis
