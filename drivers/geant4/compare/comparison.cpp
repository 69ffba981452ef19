#include "drivers/geant4/compare/comparison.hpp"

#include "core/base/assert.hpp"
#include "drivers/geant4/compare/significance.hpp"

namespace aktis::compare {
namespace {

/// Aktis keeps directions and optical tables in single precision.
constexpr double relative_resolution = 1e-5;

struct Comparer {
  const FateCounts& geant4;
  const FateCounts& aktis;

  Section fates() const {
    Section section{"fates", "Fates, per photon"};
    for (int fate = 0; fate < fate_count; ++fate) {
      section.figures.push_back(rate(process_names[fate], geant4.fates[fate], aktis.fates[fate]));
    }
    if (has_secondaries()) {
      section.figures.push_back(rate("secondaries", geant4.secondaries, aktis.secondaries));
    }
    return section;
  }

  Section volumes() const {
    std::map<std::string, std::pair<CorrelatedCount, CorrelatedCount>> both;
    for (const auto& [name, count] : geant4.detected_by_volume) both[name].first = count;
    for (const auto& [name, count] : aktis.detected_by_volume) both[name].second = count;
    Section section{"detected_by_solid", "Hits by volume, per photon"};
    for (const auto& [name, counts] : both) {
      if (counts.first.sum() + counts.second.sum() == 0) continue;
      section.figures.push_back(rate(name, counts.first, counts.second));
    }
    return section;
  }

  /// The moments of the hits' quantities, and the shapes of their distributions.
  std::pair<Section, Section> hits(double first_emission) const {
    Section moments{"hits", "Hits, in ns and nm"};
    Section shapes{"distributions", "Share of hits, up to the widest gap"};
    if (std::min(geant4.sample.hits().size(), aktis.sample.hits().size()) < fewest_hits) {
      return {moments, shapes};
    }
    const auto add = [](Section& to, const std::string& name, const TwoSamples::Result& result) {
      to.figures.push_back({name, result.a, result.b, result.sigmas});
    };
    const TwoSamples time = samples([](const HitPoint& hit) { return hit.time; },
                                    [&](const HitPoint& hit) { return hit.time - first_emission; });
    add(moments, "time_mean", time.means());
    add(moments, "time_stddev", time.standard_deviations());
    add(shapes, "time", time.distributions());
    const auto wavelength_of = [](const HitPoint& hit) { return hit.wavelength; };
    const TwoSamples wavelength = samples(wavelength_of, wavelength_of);
    add(moments, "wavelength_mean", wavelength.means());
    add(moments, "wavelength_stddev", wavelength.standard_deviations());
    add(shapes, "wavelength", wavelength.distributions());
    for (const auto& [name, member] : {std::pair{"position_", &HitPoint::position},
                                       std::pair{"direction_", &HitPoint::direction}}) {
      const auto vector = member;
      for (int axis = 0; axis < 3; ++axis) {
        const TwoSamples part = samples([&](const HitPoint& hit) { return (hit.*vector)[axis]; },
                                        [&](const HitPoint& hit) { return norm(hit.*vector); });
        add(shapes, std::string(name) + "xyz"[axis], part.distributions());
      }
    }
    return {moments, shapes};
  }

  bool has_secondaries() const { return geant4.secondaries.sum() + aktis.secondaries.sum() > 0; }

  Figure rate(const std::string& name, const CorrelatedCount& in_geant4,
              const CorrelatedCount& in_aktis) const {
    const Proportion a{static_cast<double>(in_geant4.sum()), static_cast<double>(geant4.photons)};
    const Proportion b{static_cast<double>(in_aktis.sum()), static_cast<double>(aktis.photons)};
    const double dispersion = std::max(in_geant4.dispersion(), in_aktis.dispersion());
    return {name, a.count / a.trials, b.count / b.trials,
            has_secondaries() ? poisson_sigmas(a, b, dispersion) : binomial_sigmas(a, b)};
  }

  /// `size` gives the magnitude to which a value's rounding is in proportion.
  template <class Value, class Size>
  TwoSamples samples(const Value& value, const Size& size) const {
    const auto column = [&](const FateCounts& counts) {
      std::vector<double> values;
      values.reserve(counts.sample.hits().size());
      for (const HitPoint& hit : counts.sample.hits()) values.push_back(value(hit));
      return values;
    };
    double sum = 0;
    for (const HitPoint& hit : geant4.sample.hits()) sum += std::abs(size(hit));
    const double scale = sum / static_cast<double>(geant4.sample.hits().size());
    return {column(geant4), column(aktis),
            geant4.fates[static_cast<int>(Process::detected)].dispersion(),
            relative_resolution * scale};
  }
};

}  // namespace

std::size_t Comparison::differences() const {
  std::size_t count = 0;
  for (const Section& section : sections) {
    for (const Figure& figure : section.figures) count += significant(figure) ? 1 : 0;
  }
  return count;
}

Comparison compare_fate_counts(const FateCounts& geant4, const FateCounts& aktis,
                               double first_emission) {
  AKTIS_EXPECT(geant4.photons > 0 && aktis.photons > 0);
  const Comparer comparer{geant4, aktis};
  const auto [moments, shapes] = comparer.hits(first_emission);
  Comparison comparison{{comparer.fates(), comparer.volumes(), moments, shapes}};
  std::size_t figures = 0;
  for (const Section& section : comparison.sections) figures += section.figures.size();
  comparison.limit = sigma_limit(figures, false_alarm_rate);
  return comparison;
}

}  // namespace aktis::compare
