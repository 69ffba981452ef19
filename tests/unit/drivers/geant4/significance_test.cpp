#include "drivers/geant4/compare/significance.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "drivers/geant4/compare/comparison.hpp"
#include "drivers/geant4/compare/versions.hpp"

namespace aktis::compare {
namespace {

constexpr int detected = static_cast<int>(Process::detected);

TEST(Versions, BringAWarningWhereTheirPhysicsDiffers) {
  const auto tells = [](int version, const char* words) {
    const Warnings all = version_differences(version);
    return std::any_of(all.begin(), all.end(), [&](const Diagnostic& warning) {
      return warning.message.find(words) != std::string::npos;
    });
  };
  EXPECT_TRUE(tells(1121, "TRANSMITTANCE"));
  EXPECT_FALSE(tells(1122, "TRANSMITTANCE"));
  EXPECT_TRUE(tells(1132, "Geant4 11.3.2 differs from 11.4, which Aktis follows. A wavelength"));
  EXPECT_TRUE(version_differences(1142).empty());
  EXPECT_TRUE(tells(1150, "is newer"));
}

TEST(Significance, MatchesTheNormalLimitForManyCounts) {
  EXPECT_NEAR(binomial_sigmas({300000, 1e6}, {302000, 1e6}),
              0.002 / std::sqrt(0.301 * 0.699 * 2e-6), 1e-3);
  EXPECT_NEAR(poisson_sigmas({2004000, 1e6}, {2000000, 1e6}, 4), -4000 / std::sqrt(4 * 4004000.0),
              1e-3);
  EXPECT_EQ(binomial_sigmas({0, 10}, {0, 1e9}), 0);
  EXPECT_EQ(binomial_sigmas({10, 10}, {1e9, 1e9}), 0);
  EXPECT_NEAR(sigma_limit(1, 0.05), 1.959964, 1e-6);
  EXPECT_NEAR(sigma_limit(100, 5.733031e-5), 5, 1e-6);
}

TEST(Significance, DoesNotOverrateOneCountInASmallSample) {
  // It has a chance of 1%, which the normal limit would put at 10 sigmas.
  EXPECT_NEAR(binomial_sigmas({1, 1e4}, {1000, 1e9}), -2.69, 0.01);
}

TEST(Significance, IgnoresOnlyDifferencesWithinTheResolution) {
  const std::vector<double> ones(1000, 1.0);
  const TwoSamples rounded(ones, std::vector<double>(1000, 1 + 1e-6), 1, 1e-5);
  EXPECT_NEAR(rounded.means().sigmas, 0.1, 1e-6);
  EXPECT_EQ(rounded.standard_deviations().sigmas, 0);
  EXPECT_EQ(rounded.distributions().sigmas, 0);
  const TwoSamples shifted(ones, std::vector<double>(1000, 1.001), 1, 1e-5);
  EXPECT_NEAR(shifted.means().sigmas, 100, 1e-6);
  EXPECT_LT(shifted.distributions().sigmas, -40);
}

TEST(Significance, HasUnitVarianceForSamplesOfOneDistribution) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  const auto sample = [&](std::size_t size) {
    std::vector<double> values(size);
    for (double& value : values) value = std::exponential_distribution<>()(random);
    return values;
  };
  constexpr int trials = 1000;
  double means = 0, deviations = 0, distributions = 0;
  for (int i = 0; i < trials; ++i) {
    const TwoSamples samples(sample(600), sample(1500), 1, 0);
    means += std::pow(samples.means().sigmas, 2);
    deviations += std::pow(samples.standard_deviations().sigmas, 2);
    distributions += std::pow(samples.distributions().sigmas, 2);
  }
  const double tolerance = 4.5 * std::sqrt(2.0 / trials);
  EXPECT_NEAR(means / trials, 1, tolerance);
  EXPECT_NEAR(deviations / trials, 1, tolerance);
  EXPECT_NEAR(distributions / trials, 1, tolerance);
}

TEST(FateCounts, SecondariesRaiseTheDispersion) {
  CorrelatedCount count;
  count.add(1);
  count.add(1, 2);
  count.add(5);
  EXPECT_EQ(count.sum(), 4U);
  EXPECT_EQ(count.dispersion(), (9 + 1) / 4.0);
}

TEST(FateCounts, KeepsAnEvenSampleOfManyHits) {
  HitSample sample;
  for (int i = 0; i < 5'000'000; ++i) sample.add({static_cast<double>(i), 0, {}, {}});
  ASSERT_EQ(sample.hits().size(), 1'250'000U);
  for (std::size_t i = 0; i < sample.hits().size(); i += 997) {
    ASSERT_EQ(sample.hits()[i].time, 4.0 * static_cast<double>(i));
  }
}

TEST(Comparison, FindsHitsInAVolumeThatOneProgramLacks) {
  FateCounts geant4, aktis;
  geant4.photons = aktis.photons = 1000;
  geant4.fates[detected] = aktis.fates[detected] = CorrelatedCount::of(1000);
  geant4.detected_by_volume["left"] = aktis.detected_by_volume["left"] = CorrelatedCount::of(1000);
  EXPECT_EQ(compare_fate_counts(geant4, aktis, 0).differences(), 0U);
  aktis.detected_by_volume = {{"left", CorrelatedCount::of(950)},
                              {"right", CorrelatedCount::of(50)}};
  EXPECT_EQ(compare_fate_counts(geant4, aktis, 0).differences(), 2U);
}

}  // namespace
}  // namespace aktis::compare
