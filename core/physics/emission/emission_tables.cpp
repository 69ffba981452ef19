#include "core/physics/emission/emission_tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/birks.hpp"

namespace aktis {
namespace {

struct IndexKnot {
  double energy, m;  ///< m = 1 / n^2
};

/// The table's points, and as many between them as keep m linear in the energy to about 1e-5.
std::vector<IndexKnot> index_knots(const Curve& index) {
  const auto knot = [&](double x, double n) {
    return IndexKnot{index.axis == Axis::energy ? x : hc / x, 1 / (n * n)};
  };
  std::vector<IndexKnot> knots{knot(index.x[0], index.y[0])};
  for (std::size_t i = 1; i < index.x.size(); ++i) {
    const double x = index.x[i - 1], dx = index.x[i] - x;
    const double n = index.y[i - 1], dn = index.y[i] - n;
    const double wanted = dn == 0 ? 1 : std::max(std::abs(dn) / 2e-3, dx / x / 0.02);
    const int parts = static_cast<int>(std::clamp(std::ceil(wanted), 1.0, 256.0));
    for (int k = 1; k <= parts; ++k) knots.push_back(knot(x + dx * k / parts, n + dn * k / parts));
  }
  return knots;
}

/// A kind of particle without a yield table takes the electrons' table, if there is one.
const ParticleYield* particle_yield(const Scintillation& scintillation, Particle particle) {
  for (const Particle wanted : {particle, Particle::electron}) {
    for (const ParticleYield& table : scintillation.by_particle) {
      if (table.particle == wanted) return &table;
    }
  }
  return nullptr;
}

/// Tabulates Birks' law by deposit, so densely that linear interpolation is good to 0.2%.
void add_quenched_light(const Scintillation& given, const std::vector<double>& energy,
                        const std::vector<double>& range, std::vector<YieldPoint>& points) {
  const auto add = [&](double deposit, double length) {
    points.push_back({deposit, given.yield * deposit / (1 + given.birks * deposit / length)});
  };
  for (std::size_t i = 1; i < energy.size(); ++i) {
    const double ratio = energy[i] / energy[i - 1];
    const int parts = 1 + static_cast<int>(std::log(ratio) / 0.1);
    for (int k = 0; k < parts; ++k) {
      const double f = static_cast<double>(k) / parts;
      add(energy[i - 1] * std::pow(ratio, f), range[i - 1] * std::pow(range[i] / range[i - 1], f));
    }
  }
  add(energy.back(), range.back());
}

}  // namespace

CherenkovTables::CherenkovTables(const std::vector<Material>& materials) {
  for (const Material& material : materials)
    radiators_.push_back(add_radiator(material.refractive_index));
}

Radiator CherenkovTables::add_radiator(const Curve& index) {
  Radiator radiator{static_cast<std::uint32_t>(bins_.size()), 0,
                    1 / (index.maximum() * index.maximum())};
  if (index.x.size() < 2) return radiator;
  const std::vector<IndexKnot> knots = index_knots(index);
  for (std::size_t i = 1; i < knots.size(); ++i) {
    const auto [low, high] = std::minmax(
        knots[i - 1], knots[i], [](const IndexKnot& a, const IndexKnot& b) { return a.m < b.m; });
    const double width = high.energy - low.energy;
    bins_.push_back({static_cast<float>(low.energy), static_cast<float>(width),
                     static_cast<float>(std::max(low.m - radiator.threshold, 0.0)),
                     static_cast<float>(high.m - low.m)});
    radiator.spread = std::max(radiator.spread, high.m - radiator.threshold);
    radiator.width += std::abs(width);
    radiator.moment += std::abs(width) * (low.m + high.m) / 2;
    ++radiator.bins;
  }
  std::stable_sort(bins_.begin() + radiator.first, bins_.end(),
                   [](const CherenkovBin& a, const CherenkovBin& b) { return a.least < b.least; });
  double width = 0, moment = 0;
  for (std::size_t i = radiator.first; i < bins_.size(); ++i) {
    width += std::abs(bins_[i].width);
    moment += std::abs(double{bins_[i].width}) * bins_[i].least;
    sums_.push_back({static_cast<float>(width), static_cast<float>(moment)});
  }
  return radiator;
}

ScintillationTables::ScintillationTables(const std::vector<Material>& materials,
                                         OpticsTables& spectra) {
  for (const Material& material : materials) {
    if (!material.scintillation) {
      scintillators_.resize(scintillators_.size() + particle_kinds);
      continue;
    }
    const Scintillation& given = *material.scintillation;
    std::vector<SpectrumRef> refs;
    refs.reserve(given.components.size());
    for (const ScintillationComponent& component : given.components) {
      refs.push_back(spectra.add_spectrum(component.spectrum, given.binned));
    }
    const auto first_neutral = static_cast<std::uint32_t>(points_.size());
    if (given.birks > 0) {
      const ParticleRanges& ranges = material.ranges ? *material.ranges : polystyrene_ranges();
      add_quenched_light(given, ranges.energy, ranges.electron, points_);
      add_quenched_light(given, ranges.energy, ranges.recoil, points_);
    }
    const auto neutral_points = static_cast<std::uint32_t>(points_.size() - first_neutral) / 2;
    for (std::uint32_t kind = 0; kind < particle_kinds; ++kind) {
      Scintillator& added = scintillators_.emplace_back(
          add(given, particle_yield(given, static_cast<Particle>(kind)), refs));
      added.first_neutral = first_neutral;
      added.neutral_points = neutral_points;
    }
  }
}

Scintillator ScintillationTables::add(const Scintillation& given, const ParticleYield* own,
                                      const std::vector<SpectrumRef>& spectra) {
  const std::size_t points = own != nullptr ? own->energy.size() : 0;
  const Scintillator result{given.yield,
                            given.birks,
                            given.resolution_scale,
                            static_cast<std::uint32_t>(components_.size()),
                            static_cast<std::uint32_t>(spectra.size()),
                            static_cast<std::uint32_t>(points_.size()),
                            static_cast<std::uint32_t>(points)};
  std::vector<double> fractions, decays;
  for (const ScintillationComponent& component : given.components) {
    fractions.push_back(component.fraction);
    decays.push_back(component.decay_time);
  }
  if (own != nullptr) {
    for (std::size_t i = 0; i < points; ++i) points_.push_back({own->energy[i], own->photons[i]});
    if (!own->fractions.empty()) fractions = own->fractions;
    if (!own->decay_times.empty()) decays = own->decay_times;
  }
  std::partial_sum(fractions.begin(), fractions.end(), fractions.begin());
  for (std::size_t i = 0; i < spectra.size(); ++i) {
    const double rise = given.components[i].rise_time;
    const double onset = rise > 0 ? rise * decays[i] / (rise + decays[i]) : 0;
    components_.push_back({spectra[i], static_cast<float>(decays[i]), static_cast<float>(onset),
                           static_cast<float>(fractions[i] / fractions.back())});
  }
  return result;
}

}  // namespace aktis
