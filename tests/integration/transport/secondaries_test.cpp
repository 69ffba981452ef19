// Photons that multiply, and photons with weights, as a Simulation counts them.
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "tests/support/experiment.hpp"

namespace aktis::test {
namespace {

/// A shifter of the band from `absorbed` to 50 nm above it, into one that starts at `emitted`.
Reemission shifter(double absorbed, double emitted, double mean) {
  Reemission component{{{absorbed - 1, absorbed, absorbed + 50, absorbed + 51}, {0, 1, 1, 0}},
                       Curve::constant(1),
                       {{emitted + 10, emitted + 40}, {1, 1}},
                       2};
  component.absorption_length.coefficient = true;
  component.mean_photons = mean;
  return component;
}

/// A ball so large that all light is shifted as often as it can be. It detects all that is left.
Experiment cascade(const std::vector<Reemission>& shifters, std::uint64_t photons) {
  Material liquid = clear(1);
  liquid.reemission = shifters;
  Experiment e;
  e.place(Sphere{1000}, e.add(liquid), {}, e.add(coating(1)));
  e.sources = {point(photons)};
  e.sources[0].wavelength = UniformWavelength{320, 320};
  return e;
}

TEST(Secondaries, OfTwoShiftersHaveTheMeanAndVarianceOfABranchingProcess) {
  constexpr double a = 1.5, b = 2.5, n = 20'000;
  const Result result =
      cascade({shifter(300, 400, a), shifter(400, 500, b)}, n).run({true, false, false});
  const Totals& totals = result.totals;
  EXPECT_EQ(std::accumulate(totals.fates.begin(), totals.fates.end(), std::uint64_t{0}),
            totals.photons + totals.secondaries);
  ASSERT_EQ(result.hits.size(), result.count(Process::detected));

  std::vector<double> hits(n);
  for (const Hit& hit : result.hits) ++hits[hit.photon];
  const double mean = std::accumulate(hits.begin(), hits.end(), 0.0) / n;
  const double variance =
      std::inner_product(hits.begin(), hits.end(), hits.begin(), 0.0) / n - mean * mean;
  const double expected_variance = a * b * (1 + b);
  EXPECT_NEAR(mean, a * b, 4 * std::sqrt(expected_variance / n));
  EXPECT_NEAR(variance / expected_variance, 1, 0.06);
  // A Poisson number is 0 with the probability exp(-mean).
  const double absorbed = n * (std::exp(-a) + a * std::exp(-b));
  EXPECT_NEAR(result.count(Process::bulk_absorbed), absorbed, 5 * std::sqrt(absorbed));
  // Each absorption is one step, and so is each flight to the wall.
  EXPECT_NEAR(totals.steps, n * (1 + a + a * b), 4 * std::sqrt(2 * expected_variance * n));
}

TEST(Secondaries, AreSortedDistinctAndTheSameInAnyBatch) {
  Experiment e = cascade({shifter(300, 400, 3), shifter(400, 500, 2)}, 101);
  e.settings.events = 3;
  const Result whole = e.run(keep_all);
  const auto key = [](const Hit& h) { return std::tuple(h.event, h.photon, h.secondary); };
  std::set<float> wavelengths;
  for (std::size_t i = 1; i < whole.hits.size(); ++i) {
    ASSERT_LT(key(whole.hits[i - 1]), key(whole.hits[i]));
    wavelengths.insert(whole.hits[i].wavelength);
  }
  EXPECT_GT(wavelengths.size(), 0.99 * whole.hits.size());
  for (const std::uint64_t batch : {1, 37}) {
    e.settings.batch = batch;
    const Result parts = e.run(keep_all);
    expect_same(parts.totals, whole.totals);
    EXPECT_TRUE(parts.hits == whole.hits);
    EXPECT_TRUE(same(parts.points, whole.points));
  }
}

TEST(Secondaries, LeaveTheTrackToThePhotonItself) {
  const Result result = cascade({shifter(300, 400, 4)}, 200).run(keep_all);
  std::size_t first = 0, detected = 0;
  for (const PhotonState& end : result.final) {
    EXPECT_EQ(result.points[first].process, Process::emitted);
    if (end.process == Process::detected) {
      ++detected;
      ASSERT_EQ(end.steps, 2);
      EXPECT_EQ(result.points[first + 1].process, Process::reemitted);
      EXPECT_EQ(result.points[first + 1].wavelength, end.wavelength);
    }
    first += end.steps + 1;
  }
  EXPECT_EQ(detected, std::count_if(result.hits.begin(), result.hits.end(),
                                    [](const Hit& hit) { return hit.secondary == 0; }));
  EXPECT_GT(detected, 180);
}

TEST(Secondaries, WithoutEndAreRefused) {
  const Experiment e = cascade({shifter(300, 300, 50)}, 1);
  const auto run = [&] {
    Warnings warnings;
    const Scene scene(e.detector, e.sources, warnings);
    Simulation("serial", scene, e.sources, e.settings, warnings).run();
  };
  EXPECT_THROW(run(), InputError);
}

TEST(Weights, AddUpToTheShareThatIsNotAbsorbed) {
  Material liquid = clear(1);
  liquid.absorption_length = Curve::constant(500);
  Experiment e;
  e.place(Sphere{1000}, e.add(liquid), {}, e.add(coating(1)));
  e.sources = {point(1000)};
  e.settings.weighted = true;
  const Result result = e.run({true, false, false});
  ASSERT_EQ(result.hits.size(), 1000);
  EXPECT_NEAR(result.hits[0].weight, std::exp(-2), 1e-6);
  EXPECT_NEAR(result.totals.weight, 1000 * std::exp(-2), 1e-3);
  EXPECT_NEAR(result.totals.weight_squared, 1000 * std::exp(-4), 1e-3);
  EXPECT_DOUBLE_EQ(result.totals.weight_by_channel.at(0) * 0x1p-24, result.totals.weight);
  EXPECT_NEAR(result.totals.time_mean, 1000 / speed_of_light, 1e-4);
}

TEST(Absorption, IsCountedByMaterialAndBySurface) {
  Material liquid = clear(1);
  liquid.absorption_length = Curve::constant(1000);
  Experiment e;
  e.add(coating(1));
  e.place(Sphere{1000}, e.add(liquid), {}, e.add(coating(0.5, 0.5)));
  e.sources = {point(1000)};
  const Result result = e.run();
  using Counts = std::vector<std::uint64_t>;
  EXPECT_GT(result.count(Process::surface_absorbed), 100);
  EXPECT_EQ(result.totals.absorbed_by_material, (Counts{0, result.count(Process::bulk_absorbed)}));
  EXPECT_EQ(result.totals.absorbed_by_surface,
            (Counts{0, result.count(Process::surface_absorbed), 0}));
}

}  // namespace
}  // namespace aktis::test
