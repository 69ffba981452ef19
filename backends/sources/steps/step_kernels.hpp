// The kernels that turn steps into photons, in the order in which they run.
#pragma once

#include "backends/sources/generator.hpp"
#include "backends/sources/segment_index.hpp"
#include "backends/sources/steps/material_usage.hpp"
#include "backends/sources/steps/substep.hpp"

namespace aktis {

/// The first row with each kind of trouble.
struct StepTrouble {
  std::uint32_t too_bright = none;
  std::uint32_t dark = none;  ///< its number of photons is given, but its material gives no light
};

struct StepGeometry {
  GeometryView geometry;
  LocatorGrid locator_grid;
  StepPhysics physics;
  const ParticleStep* rows;
  std::uint64_t* firsts;  ///< by row: its first stretch; before that is known, their number
};

/// Consecutive rows, whose stretches are held in memory together.
struct StepChunk {
  std::uint32_t first_row, rows;
  std::uint64_t first_stretch, stretches;
};

struct CountStretches : StepGeometry {
  AKTIS_FUNCTION void operator()(std::uint32_t row) const {
    const ParticleStep step = rows[row];
    std::uint64_t count = 0;
    if (physics.may_give(step, cherenkov_light) || physics.may_give(step, scintillation_light)) {
      cut_step(geometry, locator_grid, step, [&](const Cut& /*cut*/) { ++count; });
    }
    firsts[row] = count;
  }
};

/// One thread for each row of a chunk.
struct MakeStretches : StepGeometry {
  StepChunk chunk;
  double delay;
  Stretch* stretches;  ///< the chunk's
  double* means;       ///< likewise; null once the counts are drawn
  MediumUse* uses;     ///< by material

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t row = chunk.first_row + i;
    if (firsts[row + 1] == firsts[row]) return;
    const ParticleStep step = rows[row];
    std::uint64_t next = firsts[row] - chunk.first_stretch;
    float from = 0;
    cut_step(geometry, locator_grid, step, [&](const Cut& cut) {
      const Stretch stretch = make_stretch(physics, step, cut, from,
                                           locator_grid.start_volume(geometry, cut.start), delay);
      if (means != nullptr) {
        for (std::uint32_t kind = 0; kind < radiations; ++kind) {
          means[radiations * next + kind] = physics.mean(step, stretch, kind);
        }
        if (stretch.material != none) note_use(step, stretch, means + radiations * next);
      }
      stretches[next++] = stretch;
      from = cut.to;
    });
  }

  AKTIS_FUNCTION void note_use(const ParticleStep& step, const Stretch& stretch,
                               const double* own_means) const {
    const Radiator& radiator = physics.cherenkov.radiators[stretch.material];
    const float beta = max(stretch.own_beta().first, stretch.own_beta().last);
    std::uint32_t flags = 0;
    if (physics.may_give(step, cherenkov_light) && radiator.bins == 0 &&
        double{beta} * beta > radiator.threshold) {
      flags |= MediumUse::without_range;
    }
    const bool drawn_here = step.scintillation_photons == none;
    if (drawn_here && physics.may_give(step, scintillation_light)) flags |= MediumUse::deposit;
    if (own_means[scintillation_light] > 0) {
      const Scintillator& medium = physics.scintillation.of(stretch.material, step.particle);
      flags |= MediumUse::scintillates;
      if (drawn_here && medium.quenches_by_range(step)) flags |= MediumUse::neutral_quenched;
    }
    // Both members only grow, so a plain read spares nearly all threads the atomic operation.
    MediumUse& use = uses[stretch.material];
    if ((use.flags & flags) != flags) Kokkos::atomic_fetch_or(&use.flags, flags);
    const std::uint32_t speed = own_means[cherenkov_light] > 0 ? bit_cast<std::uint32_t>(beta) : 0;
    if (use.fastest < speed) Kokkos::atomic_fetch_max(&use.fastest, speed);
  }
};

/// One thread for each row of a chunk, and for each event if the rows are repeated in all.
struct DrawCounts {
  ScintillationView scintillation;
  bool wanted[radiations];
  const ParticleStep* rows;
  std::uint32_t row_count;
  StepChunk chunk;
  CountsView rows_by_event;  ///< none, if they are repeated
  const std::uint64_t* first_stretches;
  const Stretch* stretches;  ///< the chunk's
  const double* means;       ///< likewise
  std::uint64_t seed;
  std::uint32_t source;
  std::uint64_t most;  ///< photons in one entry
  std::uint64_t* counts;
  StepTrouble* trouble;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t row = chunk.first_row + i % chunk.rows, repeat = i / chunk.rows;
    const ParticleStep& step = rows[row];
    const std::uint64_t first = first_stretches[row] - chunk.first_stretch;
    const std::uint64_t end = first_stretches[row + 1] - chunk.first_stretch;
    std::uint64_t* own =
        counts + radiations * (first_stretches[row_count] * repeat + chunk.first_stretch);
    const auto in_event = static_cast<std::uint32_t>(row - rows_by_event.before(step.event));
    const auto draws = [&](std::uint64_t entry) {
      const PhiloxWords counter{in_event, step.event + repeat,
                                static_cast<std::uint32_t>(entry - radiations * first),
                                source << 8U};
      const std::uint64_t key = seed ^ 0x5354455053ULL;  // apart from the photons' numbers
      return [counter, key](std::uint32_t draw) {
        return uniforms(philox({counter.a, counter.b, counter.c, counter.d | draw}, key));
      };
    };
    for (std::uint32_t kind = 0; kind < radiations && first < end; ++kind) {
      const std::uint32_t given = wanted[kind] ? StepPhysics::given_count(step, kind) : 0;
      if (given != none) {
        const float u = draws(radiations * first + kind)(0U).a;
        if (!share_out(given, first, end, kind, u, own))
          Kokkos::atomic_fetch_min(&trouble->dark, row);
        continue;
      }
      for (std::uint64_t k = first; k < end; ++k) {
        const std::uint64_t entry = radiations * k + kind;
        const double mean = min(means[entry], 0x1p60);
        own[entry] =
            kind == cherenkov_light || mean == 0
                ? poisson_number(mean, draws(entry))
                : scintillation_number(
                      mean, scintillation.of(stretches[k].material, step.particle).resolution_scale,
                      draws(entry));
        if (own[entry] > most) Kokkos::atomic_fetch_min(&trouble->too_bright, row);
      }
    }
  }

  /// Among a step's stretches, in proportion to their means. False if none can take any.
  AKTIS_FUNCTION bool share_out(std::uint32_t photons, std::uint64_t first, std::uint64_t end,
                                std::uint32_t kind, float u, std::uint64_t* own) const {
    double total = 0, sum = 0;
    for (std::uint64_t k = first; k < end; ++k) total += means[radiations * k + kind];
    std::uint64_t placed = 0;
    for (std::uint64_t k = first; k < end; ++k) {
      sum += means[radiations * k + kind];
      const auto so_far = static_cast<std::uint64_t>(
          total > 0 ? min(photons * (sum / total) + u, 1.0 * photons) : 0);
      own[radiations * k + kind] = so_far - placed;
      placed = so_far;
    }
    return placed == photons;
  }
};

/// The number of each event's first photon.
struct GatherEvents {
  CountsView rows_by_event;
  std::uint64_t repeated_entries;  ///< in each event; 0 if rows name their events
  const std::uint64_t* first_stretches;
  const std::uint64_t* first_photons;
  std::uint64_t* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    sums[i] =
        first_photons[repeated_entries > 0 ? i * repeated_entries
                                           : radiations * first_stretches[rows_by_event.sums[i]]];
  }
};

/// Replaces each index by the value there.
struct LookUp {
  const std::uint64_t* values;
  std::uint64_t* indices;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { indices[i] = values[indices[i]]; }
};

/// For photons of one chunk.
struct EmitSteps {
  StepPhysics physics;
  std::uint64_t seed;
  const Stretch* stretches;  ///< the chunk's
  std::uint32_t first_stretch;
  std::uint32_t repeated_entries;
  RaggedBatch batch;
  CountsView own;
  Outlet outlet;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t entry = batch.entry_of(i);
    const std::uint32_t repeat = repeated_entries > 0 ? entry / repeated_entries : 0;
    const Stretch stretch =
        load(stretches[(entry - repeat * repeated_entries) / radiations - first_stretch]);
    const std::uint32_t event = stretch.event + repeat;
    const PhotonId id = outlet.id(event, batch.first + i - own.before(event));
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    Primary birth{{}, 0, {}, 0, stretch.volume, stretch.medium, id.event, id.photon};
    float along = 0;
    if (entry % radiations == cherenkov_light) {
      const CherenkovPhoton photon = physics.cherenkov.sample(
          load(physics.cherenkov.radiators[stretch.material]), stretch.own_beta(),
          stretch.direction, u.a,
          [&](std::uint32_t draw) { return draw_uniforms(seed, id, 0, 1 + draw); });
      along = photon.along;
      birth.light = photon.light;
      birth.wavelength = photon.wavelength;
    } else {
      const Uniforms more = draw_uniforms(seed, id, 0, 1);
      const DecayComponent fluor =
          physics.scintillation.pick_component(stretch.first_component, stretch.components, more.a);
      along = more.b;
      birth.light = isotropic(u.a, u.b, u.c);
      birth.wavelength = physics.spectra.sample(fluor.spectrum, u.d);
      birth.time = double{fluor.decay} * exponential(more.open);
      if (fluor.onset > 0) birth.time += fluor.onset * exponential(1 - more.c);
    }
    birth.position = stretch.position_at(along);
    birth.time += stretch.time_at(along);
    outlet.put(birth, stretch.track);
  }
};

}  // namespace aktis
