// Mie scattering, Geant4's wavelength shifting and weights, against closed forms.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/math/sampling.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

constexpr std::uint64_t many = 40'000;
constexpr Keep keep_hits{true, false, false};

/// A beam of 400 nm along z, from the middle of a ball whose face detects all light.
Experiment ball_of(const Material& material, double radius = 1000) {
  Experiment e;
  e.place(Sphere{radius}, e.add(material), {}, e.add(coating(1)));
  e.sources = {beam(many, {}, {0, 0, 1}, Vec3d{1, 0, 0})};
  return e;
}

std::vector<PhotonState> first_steps(const Material& material) {
  Experiment e = ball_of(material);
  e.settings.max_steps = 1;
  return e.run().final;
}

/// A wavelength shifter that absorbs light below 440 nm at once, and is clear for the rest.
Material shifter(const Curve& spectrum) {
  Material material = clear(1);
  material.reemission = {
      {{{440, 441}, {1e4, 0}, Axis::wavelength, true}, Curve::constant(1), spectrum}};
  return material;
}

TEST(Elementary, ExponentialAndArcCosineAreAccurate) {
  for (int i = 0; i <= 100'000; ++i) {
    const float x = static_cast<float>(i) * 1e-5F;
    const float power = 174 * x - 87;
    ASSERT_NEAR(natural_exp(power) / std::exp(double{power}), 1, 0x1p-22) << power;
    ASSERT_NEAR(arc_cosine(x), std::acos(double{x}), 5e-7) << x;
  }
  EXPECT_EQ(natural_exp(0), 1);
  EXPECT_EQ(natural_exp(-1e30F), 0);
}

TEST(Mie, HasTwoHenyeyGreensteinLobes) {
  Material cloud = clear(1);
  cloud.mie = {Curve::constant(2), 0.9, 0.5, 0.7};
  const auto below = [](double g, double cosine) {
    return (1 - g * g) / (2 * g) * (1 / std::sqrt(1 + g * g - 2 * g * cosine) - 1 / (1 + g));
  };
  Samples paths, cosines, azimuths;
  for (const PhotonState& s : first_steps(cloud)) {
    paths.push_back(std::exp(-s.position.z / 2));
    cosines.push_back(0.7 * below(0.9, s.direction.z) + 0.3 * below(-0.5, s.direction.z));
    azimuths.push_back(0.5 + std::atan2(s.direction.y, s.direction.x) / (2 * pi));
    ASSERT_NE(s.flags & flag(Process::mie), 0U);
    ASSERT_NEAR(std::pow(s.polarization.x, 2), 1 - std::pow(s.direction.x, 2), 1e-5);
  }
  EXPECT_TRUE(uniform({paths, cosines, azimuths}));
}

TEST(Shifter, IsCutOffAndUniformWithinBinsOnEitherAxis) {
  const double absorbed = hc / 400;
  Material by_energy = shifter({{2, 2.5, 3.5, 4}, {0, 2, 6, 0}, Axis::energy});
  by_energy.reemission[0].binned = by_energy.reemission[0].cut_off = true;
  EXPECT_TRUE(uniform({each(first_steps(by_energy), [&](const PhotonState& s) {
    const auto area = [](double e) { return e < 2.5 ? e - 2 : 0.5 + 4 * (e - 2.5); };
    return area(hc / s.wavelength) / area(absorbed);
  })}));

  Material ramp = shifter({{300, 450, 600}, {0, 1, 2}});
  ramp.reemission[0].cut_off = true;
  EXPECT_TRUE(uniform({each(first_steps(ramp), [](const PhotonState& s) {
    return (std::pow(s.wavelength - 300, 2) - 1e4) / 8e4;
  })}));
}

TEST(Shifter, WithNoLightBeyondTheCutTakesTheTablesEndOrAbsorbs) {
  Material material = shifter({{300, 350, 480}, {1, 0, 0}});
  material.reemission[0].cut_off = true;
  EXPECT_EQ(first_steps(material).at(0).wavelength, 480);
  material.reemission[0].spectrum.x[2] = 390;
  EXPECT_EQ(first_steps(material).at(0).process, Process::bulk_absorbed);
}

TEST(Shifter, ASecondShifterHasItsOwnDelay) {
  Material material = shifter({{450, 460}, {1, 1}});
  material.reemission[0].decay_time = 5;
  material.reemission[0].delay = Delay::fixed;
  material.reemission.push_back({{{445, 450, 470, 480}, {0, 1e4, 1e4, 0}, Axis::wavelength, true},
                                 Curve::constant(1),
                                 {{500, 600}, {1, 1}},
                                 2});
  const Result result = ball_of(material, speed_of_light).run(keep_hits);
  ASSERT_EQ(result.hits.size(), many);
  EXPECT_TRUE(
      uniform({each(result.hits, [](const Hit& hit) { return std::exp((6 - hit.time) / 2); })}));
}

TEST(Shifter, GivesAPoissonNumberOfIndependentPhotons) {
  constexpr double mean = 2.5;
  Material material = shifter({{450, 550}, {1, 1}});
  material.reemission[0].mean_photons = mean;
  const Result result = ball_of(material).run(keep_hits);
  std::vector<int> descendants(many);
  Samples first, second;
  for (std::size_t i = 0; i < result.hits.size(); ++i) {
    if (++descendants.at(result.hits[i].photon) != 2) continue;
    first.push_back((result.hits[i - 1].wavelength - 450) / 100);
    second.push_back((result.hits[i].wavelength - 450) / 100);
  }
  for (int n = 0; n < 8; ++n) {
    EXPECT_TRUE(binomial(std::count(descendants.begin(), descendants.end(), n), many,
                         std::exp(-mean) * std::pow(mean, n) / std::tgamma(n + 1)))
        << n;
  }
  EXPECT_TRUE(uniform({first, second}));
  EXPECT_EQ(result.count(Process::detected) + result.count(Process::bulk_absorbed),
            many + result.totals.secondaries);
}

TEST(GroupVelocity, CanBeGiven) {
  Material material = clear(1.5);
  material.group_velocity = {{300, 500}, {100, 150}};
  EXPECT_NEAR(first_steps(material).at(0).time, 1000. / 125, 1e-4);
}

TEST(Weights, FollowBeerLambertDownToTheRouletteAndBeyond) {
  for (const double depth : {3, 6}) {
    Material material = clear(1);
    material.absorption_length = Curve::constant(1000 / depth);
    Experiment e = ball_of(material);
    e.settings.weighted = true;
    const Result result = e.run(keep_hits);
    const double light = std::exp(-depth);
    EXPECT_TRUE(binomial(result.hits.size(), many, std::min(light / 0.01, 1.0)));
    for (const Hit& hit : result.hits) ASSERT_NEAR(hit.weight, std::max(light, 0.01), 1e-6);
  }
}

// No closed form is known for this one, so the run without weights is the reference.
TEST(Weights, AreUnbiasedThroughScatteringAndMultiplication) {
  Material material = shifter({{420, 550}, {1, 1}});
  material.reemission[0].probability = Curve::constant(0.7);
  material.reemission[0].mean_photons = 1.3;
  material.absorption_length = Curve::constant(400);
  material.rayleigh_length = Curve::constant(700);
  material.mie = {Curve::constant(500), 0.8};
  Experiment e = ball_of(material);
  Samples difference(many);
  for (const Hit& hit : e.run(keep_hits).hits) difference.at(hit.photon) += 1;
  e.settings.weighted = true;
  e.settings.seed = 2;
  for (const Hit& hit : e.run(keep_hits).hits) difference.at(hit.photon) -= hit.weight;
  EXPECT_TRUE(has_mean(difference, 0));
}

TEST(FullOptics, GivesTheBitsOfBasicOptics) {
  Material liquid = shifter({{420, 550}, {1, 2}});
  liquid.refractive_index = {{300, 600}, {1.6, 1.4}};
  liquid.reemission[0].probability = Curve::constant(0.8);
  liquid.reemission[0].decay_time = 3;
  liquid.absorption_length = liquid.rayleigh_length = Curve::constant(300);
  Experiment e;
  e.place(Box{{200, 200, 200}}, e.add(liquid), {}, e.add(coating(0.1, 0.1, 0.2, 0.2)));
  e.place(Sphere{30}, e.add(clear(1.2)), at({50, 0, 0}));
  e.place(Sphere{30}, 1, at({-50, 0, 0}));
  e.sources = {point(many)};
  const Totals basic = e.run({}).totals;
  Material unused;  // selects the kernel with FullOptics
  unused.has_index = false;
  e.add(unused);
  EXPECT_EQ(e.run({}).totals.digest, basic.digest);
}

}  // namespace
}  // namespace aktis::test
