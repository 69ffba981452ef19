// Cherenkov light and scintillation against closed forms, and the numbering of their photons.
#include <functional>
#include <numeric>

#include "core/physics/emission/emission_tables.hpp"
#include "tests/integration/sources/support.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

constexpr double photons_per_ev_mm = 36.981;

Material radiator(Curve index) {
  Material material;
  material.refractive_index = std::move(index);
  return material;
}

Material flat(double n) { return radiator({{2, 4}, {n, n}, Axis::energy}); }

/// Its index rises, falls and rises again, and is linear in the wavelength.
const Curve wavy{{300, 380, 450, 600}, {1.45, 1.36, 1.39, 1.30}};

Material scintillator(double yield, std::vector<ScintillationComponent> components = {
                                        {{{400, 500}, {1, 1}}, 1, 0, 0}}) {
  Material material = clear(1);
  material.scintillation.emplace().yield = yield;
  material.scintillation->components = std::move(components);
  return material;
}

/// Along z, from the origin.
ParticleStep step(double length, float first_beta, float last_beta, float energy = 0) {
  return {{}, {0, 0, length}, 0, 0, first_beta, last_beta, 1, energy};
}

/// By the midpoint rule.
double integral(const std::function<double(double)>& f, double from, double to, int parts = 400) {
  double sum = 0;
  for (int i = 0; i < parts; ++i) sum += f(from + (to - from) * (i + 0.5) / parts);
  return sum * (to - from) / parts;
}

/// Photons per mm at wavelengths up to `longest`.
double frank_tamm_up_to(const Curve& index, double beta, double longest, int parts = 400) {
  const auto density = [&](double nm) {
    return photons_per_ev_mm * hc / (nm * nm) *
           std::max(0.0, 1 - std::pow(beta * index.at(nm), -2));
  };
  return integral(density, index.x.front(), longest, parts);
}

TEST(Cherenkov, YieldFollowsFrankAndTammAtEverySpeed) {
  const CherenkovTables tables({radiator(wavy), radiator({{300, 600}, {1.0003, 1.00028}})});
  const CherenkovView view = tables.view(InPlace{});
  for (const SpeedRamp beta :
       {SpeedRamp{1, 1}, SpeedRamp{0.75F, 0.75F}, SpeedRamp{0.72F, 0.72F}, SpeedRamp{0.99F, 0.8F},
        SpeedRamp{0.8F, 0.7F}, SpeedRamp{0.1F, 0.74F}, SpeedRamp{1, 0}}) {
    const double expected = integral(
        [&](double f) { return frank_tamm_up_to(wavy, beta.at(static_cast<float>(f)), 600, 2000); },
        0, 1);
    EXPECT_NEAR(view.yield(view.radiators[0], beta) / expected, 1, 3e-4) << beta.first;
  }
  EXPECT_EQ(view.yield(view.radiators[0], {0.689F, 0.5F}), 0);
  const double in_air = frank_tamm_up_to({{300, 600}, {1.0003, 1.00028}}, 0.99971F, 600, 2000);
  EXPECT_NEAR(view.yield(view.radiators[1], {0.99971F, 0.99971F}) / in_air, 1, 3e-4);
}

TEST(Cherenkov, ATrackGivesAConeOfPoissonSize) {
  Experiment e(flat(1.5));
  Source track = make_source("track", CherenkovTrack{{0, 0, 1}, 0.875});
  track.time = 5;
  e.sources = {track};
  e.settings.events = 2000;
  const Emitted light = emitted(e);
  const double cosine = 1 / (1.5 * 0.875), mean = photons_per_ev_mm * 2 * (1 - cosine * cosine);
  EXPECT_TRUE(has_moments(light.by_event, mean, mean));
  for (const PhotonState& p : light.initial) {
    ASSERT_NEAR(p.direction.z, cosine, 1e-6);
    ASSERT_NEAR(p.time, 5 + p.position.z / (0.875 * speed_of_light), 1e-8);
    ASSERT_NEAR(dot(p.polarization, p.direction), 0, 1e-6);
    ASSERT_NEAR(std::abs(p.polarization.z), std::sqrt(1 - cosine * cosine), 1e-6);
  }
  EXPECT_TRUE(
      uniform({each(light.initial, [](auto& p) { return p.position.z; }),
               each(light.initial, [](auto& p) { return hc / p.wavelength / 2 - 1; }),
               each(light.initial, [](auto& p) { return turn_of(cast<double>(p.direction)); })}));
}

TEST(Cherenkov, PlaceSpectrumAndAngleFollowASpeedThatPassesTheThreshold) {
  for (const auto& [first, last] : {std::pair{0.8F, 0.6F}, std::pair{0.7F, 0.75F}}) {
    Experiment e(radiator(wavy));
    ParticleStep slowing = step(1000, first, last);
    slowing.charge = -3;
    e.sources = {steps({slowing})};
    const auto beta = [&](double z) {
      return slowing.start_beta + (slowing.end_beta - slowing.start_beta) * z / 1000;
    };
    std::vector<double> before{0};  // by mm
    for (int z = 0; z < 1000; ++z)
      before.push_back(before.back() + frank_tamm_up_to(wavy, beta(z + 0.5), 600));
    const Emitted light = emitted(e);
    EXPECT_NEAR(light.by_event[0], 9 * before.back(), 4.5 * std::sqrt(9 * before.back()));
    Samples places, wavelengths;
    for (std::size_t i = 0; i < std::min<std::size_t>(light.initial.size(), 15000); ++i) {
      const PhotonState& p = light.initial[i];
      const double z = p.position.z;
      const auto mm = static_cast<std::size_t>(z);
      ASSERT_NEAR(p.direction.z, 1 / (beta(z) * wavy.at(p.wavelength)), 2e-5);
      places.push_back((before[mm] + (z - std::floor(z)) * (before[mm + 1] - before[mm])) /
                       before.back());
      const double part = frank_tamm_up_to(wavy, beta(z), p.wavelength, 150);
      wavelengths.push_back(
          std::min(1.0, part / std::max(frank_tamm_up_to(wavy, beta(z), 600, 300), 1e-30)));
    }
    EXPECT_TRUE(uniform({places, wavelengths})) << first;
  }
}

TEST(Cherenkov, ATrackRadiatesInEachMediumThatItCrosses) {
  Experiment e(flat(1));
  const std::uint32_t water = e.add(flat(1.33)), glass = e.add(flat(2)), plain = e.add(clear(1.6));
  e.place(Box{{50, 50, 200}}, water);
  e.place(Sphere{20}, glass, at({0, 0, 50}));
  e.place(Box{{50, 50, 1}}, plain, at({0, 0, 100.5}));
  Source track = make_source("track", CherenkovTrack{{0, 0, 150}, 1});
  track.position = {0, 0, -100};  // on a face
  e.sources = {track};
  e.settings.events = 5;
  e.settings.max_steps = 5;
  const Emitted light = emitted(e);
  std::uint64_t in_glass = 0;
  for (const PhotonState& p : light.initial) {
    const bool inside = std::abs(p.position.z - 50) < 20;
    ASSERT_LE(std::abs(p.position.z), 100);
    ASSERT_EQ(p.material, inside ? glass : water);
    ASSERT_NEAR(p.direction.z, inside ? 0.5 : 1 / 1.33, 1e-6);
    in_glass += inside ? 1 : 0;
  }
  const double of_glass = 40 * 0.75, all = of_glass + 160 * (1 - 1 / (1.33 * 1.33));
  const double mean = 5 * 2 * photons_per_ev_mm * all;
  EXPECT_NEAR(static_cast<double>(light.initial.size()), mean, 4.5 * std::sqrt(mean));
  EXPECT_TRUE(binomial(in_glass, light.initial.size(), of_glass / all));
  EXPECT_EQ(light.count(Process::lost), 0U);
  EXPECT_THAT(joined(light.warnings), HasSubstr("no Cherenkov light is made in \"" +
                                                e.detector.materials[plain].name + "\":"));
}

TEST(Steps, OfSeveralChunksEachGiveTheirOwnPhotons) {
  // Every 97th step has light, except in one whole chunk in the middle. The steps below x = 50
  // cross a face.
  std::vector<ParticleStep> rows(800'000, step(2, 0, 0));
  std::vector<double> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].start.x = rows[i].end.x = 1e-4 * static_cast<double>(i);
    rows[i].cherenkov_photons = 0;
    rows[i].scintillation_photons = i % 97 == 0 && (i < 250'000 || i > 550'000) ? 2 : 0;
    places.insert(places.end(), rows[i].scintillation_photons, rows[i].start.x);
  }
  Experiment e(scintillator(1));
  e.place(Box{{50, 50, 1}}, e.add(scintillator(1)));
  e.sources = {steps(std::move(rows))};
  e.settings.events = 2;
  e.settings.batch = 3001;
  const Emitted light = emitted(e);
  ASSERT_EQ(light.initial.size(), 2 * places.size());
  for (std::size_t i = 0; i < light.initial.size(); ++i) {
    ASSERT_NEAR(light.initial[i].position.x, places[i % places.size()], 1e-6) << i;
    ASSERT_EQ(light.ids[i].event, i / places.size());
  }
}

TEST(Counts, ArePoissonForAnyMean) {
  for (const double mean : {0.01, 3.0, 9.99, 10.0, 47.0, 3e4}) {
    // A uniform number within each step of the cumulative distribution makes it continuous.
    std::vector<double> below{0};
    for (int k = 0; k < 2 * mean + 60; ++k) {
      below.push_back(below.back() + std::exp(k * std::log(mean) - mean - std::lgamma(k + 1)));
    }
    Samples samples;
    for (std::uint64_t i = 0; i < 200000; ++i) {
      const std::uint64_t k =
          poisson_number(mean, [&](std::uint32_t n) { return draw_uniforms(7, {i}, 0, n); });
      samples.push_back(below.at(k) +
                        draw_uniforms(8, {i}, 0, 0).a * (below.at(k + 1) - below.at(k)));
    }
    EXPECT_TRUE(uniform({samples})) << mean;
  }
  Samples large;
  for (std::uint64_t i = 0; i < 100000; ++i) {
    large.push_back(static_cast<double>(
        poisson_number(1e13, [&](std::uint32_t n) { return draw_uniforms(7, {i}, 0, n); })));
  }
  EXPECT_TRUE(has_moments(large, 1e13, 1e13));
}

Samples numbers_of(const Material& material, const ParticleStep& row) {
  Experiment e(material);
  e.sources = {steps({row})};
  e.settings.events = 20000;
  return emitted(e, false).by_event;
}

TEST(Scintillation, NumbersFollowYieldBirksAndResolution) {
  Material material = scintillator(1000);
  material.scintillation->birks = 0.5;
  material.scintillation->resolution_scale = 2;
  ParticleStep row = step(2, 0, 0, 4);
  EXPECT_TRUE(has_moments(numbers_of(material, row), 2000, 4 * 2000));
  row.length = 6;
  EXPECT_TRUE(has_mean(numbers_of(material, row), 3000));
  row.charge = 0;
  EXPECT_TRUE(has_mean(numbers_of(material, row), 4000));
  EXPECT_TRUE(has_moments(numbers_of(material, step(0, 0, 0, 0.004F)), 4, 4));
}

TEST(Scintillation, NeutralParticlesAreQuenchedByTheirRanges) {
  Material material = scintillator(1e5);
  material.scintillation->birks = 0.5;
  material.ranges = ParticleRanges{{0.01, 1}, {0.01, 100}, {0.002, 0.2}};
  ParticleStep row = step(300, 0, 0, 0.1F);  // neither its path nor its charge counts
  for (const auto& [particle, range] : {std::pair{22, 1.0}, {2112, 0.02}}) {
    row.particle = particle;
    const Samples numbers = numbers_of(material, row);
    const double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0) / 20000;
    EXPECT_NEAR(mean * (1 + 0.5 * 0.1 / range) / 1e4, 1, 0.002) << particle;
  }
  material.ranges.reset();
  Experiment e(material);
  e.sources = {steps({row})};
  EXPECT_THAT(joined(emitted(e, false).warnings), HasSubstr("ranges of polystyrene"));
}

TEST(Scintillation, ParticlesHaveYieldsAndDecaysOfTheirOwn) {
  Material material =
      scintillator(1000, {{{{400, 410}, {1, 1}}, 1, 5, 0}, {{{500, 510}, {1, 1}}, 0, 5, 0}});
  material.scintillation->by_particle = {
      {Particle::alpha, {1, 3, 5}, {100, 500, 1500}, {1, 3}, {2, 30}}};
  ParticleStep row = step(1, 0, 0, 2);
  EXPECT_TRUE(has_mean(numbers_of(material, row), 2000));
  row.particle = 1000020040;
  for (const auto& [kinetic, mean] : {std::pair{0.F, 300}, {2.5F, 350}, {4.F, 700}, {9.F, 1000}}) {
    row.kinetic_energy = kinetic;
    EXPECT_TRUE(has_mean(numbers_of(material, row), mean)) << kinetic;
  }
  Experiment e(material);
  row.scintillation_photons = 20000;
  e.sources = {steps({row})};
  const Emitted light = emitted(e);
  ASSERT_EQ(light.initial.size(), 20000U);
  EXPECT_TRUE(has_mean(each(light.initial, [](auto& p) { return p.wavelength > 450; }), 0.75));
  EXPECT_TRUE(uniform({each(
      light.initial, [](auto& p) { return std::exp(-p.time / (p.wavelength > 450 ? 30 : 2)); })}));
}

TEST(Scintillation, ComponentsKeepTheirSpectraAndPicosecondsSecondsLate) {
  constexpr double late = 3e9, decay = 0.02, rise = 0.005;
  Experiment e(scintillator(
      60000, {{{{400, 500}, {0, 1}}, 3, decay, rise}, {{{600, 700}, {1, 1}}, 1, 40, 0}}));
  ParticleStep row = step(10, 0, 0, 1);
  row.start_time = late;
  row.end_time = late + 0.05;
  e.sources = {steps({row})};
  const Emitted light = emitted(e);
  Samples times, wavelengths;
  for (const PhotonState& p : light.initial) {
    const double t = p.time - late - 0.005 * p.position.z, x = std::fmod(p.wavelength, 100) / 100;
    const double both = decay * rise / (decay + rise);
    const bool fast = p.wavelength < 550;
    times.push_back(fast ? (decay * std::exp(-t / decay) - both * std::exp(-t / both)) /
                               (decay - both)
                         : std::exp(-t / 40));
    wavelengths.push_back(fast ? x * x : x);
  }
  EXPECT_TRUE(has_mean(each(light.initial, [](auto& p) { return p.wavelength < 550; }), 0.75));
  EXPECT_TRUE(uniform({times}));
  EXPECT_TRUE(
      uniform({times, wavelengths, each(light.initial, [](auto& p) { return p.position.z / 10; }),
               each(light.initial, [](auto& p) { return 0.5 + p.direction.x / 2; })}));
}

TEST(Scintillation, ADepositIsSharedAmongMediaUnlessItsMaterialIsGiven) {
  Experiment e(scintillator(1000));
  const std::uint32_t bright = e.add(scintillator(5000));
  e.place(Box{{9, 9, 4}}, bright, at({0, 0, 8}));
  const auto share_in_box = [&](const ParticleStep& row) {
    e.sources = {steps({row})};
    return each(emitted(e).initial, [&](const PhotonState& p) {
      EXPECT_EQ(p.material == bright, p.position.z > 6);
      return p.material == bright;
    });
  };
  ParticleStep row = step(8, 0, 0, 10);
  EXPECT_TRUE(has_mean(share_in_box(row), 10.0 / 16));
  row.scintillation_photons = 1600;
  Samples flags = share_in_box(row);
  EXPECT_EQ(flags.size(), 1600U);
  EXPECT_NEAR(std::accumulate(flags.begin(), flags.end(), 0.0), 1000, 1);
  row.medium = 0;
  flags = share_in_box(row);
  EXPECT_NEAR(std::accumulate(flags.begin(), flags.end(), 0.0), 400, 1);
  row.charge = 0;
  EXPECT_EQ(share_in_box(row), Samples(1600, 1));
}

ParticleStep fixed(std::uint32_t event, std::int32_t track, std::uint32_t photons) {
  ParticleStep row = step(1, 0, 0);
  row.start.x = row.end.x = track;
  row.event = event;
  row.track = track;
  row.scintillation_photons = photons;
  return row;
}

TEST(Events, MayHaveNoPhotonOneOrMoreThanABatch) {
  Experiment e(scintillator(1));
  e.place(Sphere{100}, 0, {}, e.add(coating(1)));
  e.sources = {steps({fixed(1, 5, 1), fixed(2, 6, 0), fixed(4, 7, 700), fixed(4, 8, 0),
                      fixed(4, 9, 2), fixed(6, 3, 9)},
                     7)};
  e.settings.events = 6;
  EXPECT_EQ(emitted(e).by_event, (Samples{0, 1, 0, 0, 702, 0}));

  e.sources.insert(e.sources.begin(), point(2, {-1, 0, 0}));
  e.sources.push_back(steps({fixed(3, 20, 3), fixed(4, 21, 1)}, 5));
  e.sources.push_back(point(1, {-1, 0, 0}));
  const Emitted whole = emitted(e);
  EXPECT_EQ(whole.by_event, (Samples{3, 4, 3, 6, 706, 3}));
  ASSERT_EQ(whole.hits.size(), whole.initial.size());
  for (std::size_t i = 0; i < whole.hits.size(); ++i) {
    ASSERT_EQ(whole.hit_tracks.at(i), whole.initial[i].position.x);
    ASSERT_EQ(whole.hits[i].event, whole.ids[i].event);
    ASSERT_EQ(whole.hits[i].photon, whole.ids[i].photon);
  }
  EXPECT_THAT(std::vector(whole.hit_tracks.begin(), whole.hit_tracks.begin() + 16),
              testing::ElementsAre(-1, -1, -1, -1, -1, 5, -1, -1, -1, -1, -1, -1, 20, 20, 20, -1));
  for (const std::uint64_t batch : {1, 7, 64}) {
    e.settings.batch = batch;
    const Emitted parts = emitted(e);
    EXPECT_TRUE(same(parts.initial, whole.initial)) << batch;
    EXPECT_EQ(parts.totals.digest, whole.totals.digest);
  }
  e.sources = {steps({}, 6)};
  EXPECT_EQ(emitted(e).totals.photons, 0U);
}

TEST(Events, DoNotDependOnOneAnother) {
  Material material = scintillator(100);
  material.refractive_index = wavy;
  Experiment e(material);
  e.place(Sphere{100}, 0);
  std::vector<ParticleStep> rows(6, step(3, 1, 0.9F, 1));
  for (std::uint32_t i = 0; i < 6; ++i) rows[i].event = 1000 + i / 2;
  e.settings.events = 1003;
  e.sources = {steps(rows, 1003)};
  const Emitted all = emitted(e);
  e.sources = {steps({rows[4], rows[5]}, 1003)};
  const std::vector<PhotonState> last = emitted(e).initial;
  ASSERT_EQ(last.size(), all.by_event[1002]);
  EXPECT_TRUE(same(
      last, {all.initial.end() - static_cast<std::ptrdiff_t>(last.size()), all.initial.end()}));
  EXPECT_NE(all.by_event[1000], all.by_event[1001]);
}

TEST(PlainIndex, IsRefusedIfItLeavesASourceWithoutLight) {
  Experiment e(clear(1.5));
  const auto outcome = [&] { return refusal([&] { emitted(e, false); }); };
  e.sources = {steps({step(1, 1, 1)})};
  EXPECT_THAT(outcome(),
              testing::AllOf(HasSubstr("plain number"), HasSubstr("100%"), HasSubstr("as a table"),
                             HasSubstr(R"("cherenkov" to false)")));
  std::get<Steps>(e.sources[0].kind).cherenkov = false;
  EXPECT_THAT(joined(emitted(e).warnings), testing::Not(HasSubstr("plain number")));
  e.sources = {steps({step(1, 0.6F, 0.6F)})};  // below the threshold

  EXPECT_THAT(joined(emitted(e).warnings), HasSubstr("beta above"));
  e.sources = {make_source("track", CherenkovTrack{{0, 0, 1}, 1})};
  EXPECT_THAT(outcome(), HasSubstr("plain number"));
  ParticleStep counted_row = step(1, 1, 1);
  counted_row.cherenkov_photons = 5;
  e.sources = {steps({counted_row})};
  EXPECT_THAT(outcome(), HasSubstr("plain number"));
}

TEST(PlainIndex, IsRefusedFromAHundredthOfTheLightOn) {
  for (const float last_beta : {1.F, 0.5F}) {
    const auto yield = [&](double f) {
      return frank_tamm_up_to({{300, 600}, {1.5, 1.5}}, 1 + f * (last_beta - 1), 600);
    };
    const double cherenkov = 100 * integral(yield, 0, 1);
    Material material = scintillator(1);
    material.refractive_index = Curve::constant(1.5);
    Experiment e(material);
    e.settings.events = 50;
    e.sources = {steps({step(100, 1, last_beta, static_cast<float>(103 * cherenkov))})};
    EXPECT_THAT(emitted(e, false).warnings,
                testing::ElementsAre(testing::Field(&Diagnostic::code, "cherenkov-plain-index")));
    e.sources = {steps({step(100, 1, last_beta, static_cast<float>(95 * cherenkov))})};
    EXPECT_THAT(refusal([&] { emitted(e, false); }), HasSubstr("would be 1.04%"));
  }
}

TEST(Steps, ThatCannotGiveTheirLightAreNamed) {
  Experiment e;
  e.sources = {steps({fixed(0, 1, 0), fixed(0, 1, 4)}, 1)};
  EXPECT_THAT(joined(emitted(e).warnings), HasSubstr("The first is step 1 of event 0"));
  e = Experiment(flat(1.3));
  e.sources = {steps({step(1, 0.7F, 0.7F, 5)})};
  EXPECT_THAT(joined(emitted(e).warnings), HasSubstr("steps: it gives no photons"));
  e = Experiment(scintillator(1e6));
  e.sources = {steps({step(1, 0, 0, 1e12F)})};
  EXPECT_THAT(refusal([&] { emitted(e, false); }), HasSubstr("steps: step 0 gives more photons"));
}

}  // namespace
}  // namespace aktis::test
