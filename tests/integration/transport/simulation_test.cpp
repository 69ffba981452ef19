// What a Simulation counts, keeps and hands back.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "geometry/shapes/shape.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

constexpr Keep keep_hits{true, false, false}, keep_both{true, true, false};

/// Every process but loss happens here. With meshes alone another kernel runs.
Experiment busy(bool meshes = false) {
  const auto ball = [&](double r) { return meshes ? Shape{tessellate(Sphere{r}, 12)} : Sphere{r}; };
  const Box tank{{400, 400, 400}};
  const Material liquid{
      "",
      {{300, 600}, {1.4, 1.3}},
      Curve::constant(3000),
      Curve{{300, 600}, {300, 3000}},
      {{{{300, 450}, {200, 5000}}, Curve::constant(0.9), {{420, 500}, {1, 0}}, 4}}};
  Experiment e;
  const std::uint32_t filling = e.add(liquid);
  e.place(meshes ? Shape{tessellate(tank)} : tank, filling, {}, e.add(coating(0, 0.05, 0.4, 0.3)));
  e.place(ball(40), e.add(clear(1.6)), {}, e.add(coating(0.3, 0.1))).placements = {
      at({120, 0, 0}), at({-120, 0, 0}), at({0, 120, 30})};
  e.place(ball(30), filling, at({0, -100, 0}));
  e.sources = {point(700, {10, 20, -30}), beam(301, {0, 0, 100}, {1, 0, -1})};
  e.sources[0].wavelength = UniformWavelength{300, 500};
  e.settings.events = 5;
  e.settings.max_steps = 12;
  return e;
}

/// A black ball that detects half of the light.
Experiment counter(std::vector<Source> sources) {
  Experiment e;
  e.place(Sphere{100}, 0, {}, e.add(coating(0.5, 0.5)));
  e.sources = std::move(sources);
  return e;
}

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

std::optional<std::uint64_t> first_with(const Result& result, Process fate) {
  for (std::size_t i = 0; i < result.final.size(); ++i) {
    if (result.final[i].process == fate) return i;
  }
  return {};
}

TEST(Results, DoNotDependOnWhatIsKept) {
  for (const bool meshes : {false, true}) {
    const Experiment e = busy(meshes);
    const Result all = e.run(keep_all);
    for (const Keep& keep : {Keep{}, keep_hits, keep_states, keep_both, Keep{false, false, true}}) {
      const Result result = e.run(keep);
      expect_same(result.totals, all.totals);
      EXPECT_TRUE(keep.hits ? result.hits == all.hits : result.hits.empty());
      EXPECT_TRUE(keep.states || keep.tracks ? same(result.final, all.final)
                                             : result.final.empty());
      EXPECT_TRUE(keep.tracks ? same(result.points, all.points) : result.points.empty());
    }
  }
}

TEST(Results, DoNotDependOnTheBatchSize) {
  Experiment e = busy();
  const Result whole = e.run(keep_all);
  for (const std::uint64_t batch : {7, 64, 65, 1001, 5004, 1 << 30}) {
    SCOPED_TRACE(batch);
    e.settings.batch = batch;
    const Result tracked = e.run(keep_all), plain = e.run(keep_hits);
    expect_same(tracked.totals, whole.totals);
    expect_same(plain.totals, whole.totals);
    EXPECT_TRUE(tracked.hits == whole.hits && plain.hits == whole.hits);
    EXPECT_TRUE(same(tracked.initial, whole.initial) && same(tracked.points, whole.points));
  }
}

// Only a large batch fills a GPU.
TEST(Results, OfALargeBatchAreThoseOfSmallOnes) {
  for (const bool meshes : {false, true}) {
    Experiment e = busy(meshes);
    e.settings.events = 300;
    e.settings.batch = 1 << 20;
    const Result large = e.run(keep_both), plain = e.run(keep_hits);
    e.settings.batch = 10000;
    const Result small = e.run(keep_both);
    expect_same(large.totals, small.totals);
    expect_same(plain.totals, small.totals);
    EXPECT_TRUE(large.hits == small.hits && plain.hits == small.hits);
    EXPECT_TRUE(same(large.initial, small.initial) && same(large.final, small.final));
  }
}

TEST(Results, OfTheRangesOfARunAddUpToIt) {
  const Experiment e = busy();
  const Result whole = e.run(keep_both);
  Result joined;
  std::uint64_t first = 0;
  for (const std::uint64_t end : {0, 1, 700, 1001, 1002, 4000, 5005, 5005}) {
    const Result part = e.run(first, end - first, keep_both);
    append(joined.hits, part.hits);
    append(joined.final, part.final);
    joined.totals.digest += part.totals.digest;
    joined.totals.steps += part.totals.steps;
    first = end;
  }
  EXPECT_EQ(joined.totals.digest, whole.totals.digest);
  EXPECT_EQ(joined.totals.steps, whole.totals.steps);
  EXPECT_TRUE(joined.hits == whole.hits);
  EXPECT_TRUE(same(joined.final, whole.final));
  EXPECT_THROW(e.run(5000, 6), std::out_of_range);
  EXPECT_THROW(e.run(2, UINT64_MAX), std::out_of_range);
}

TEST(Results, HaveADigestThatTellsRunsApart) {
  Experiment e = busy();
  std::set<std::uint64_t> digests;
  const auto is_new = [&] { return digests.insert(e.run({}).totals.digest).second; };
  EXPECT_TRUE(is_new());
  EXPECT_FALSE(is_new());
  e.settings.seed += 1ULL << 40U;
  EXPECT_TRUE(is_new());
  e.sources[1].time = 1e-9;
  EXPECT_TRUE(is_new());
  e.settings.velocity = Velocity::phase;
  EXPECT_TRUE(is_new());
}

TEST(Results, AreUntouchedByARunThatItsReceiverStopped) {
  const Experiment e = busy();
  const Totals expected = e.run({}).totals;
  Warnings warnings;
  const Scene scene(e.detector, e.sources, warnings);
  for (const std::string& backend : backends()) {
    Simulation simulation(backend, scene, e.sources, e.settings, warnings);
    EXPECT_THROW(simulation.run({}, [](const Batch&) { throw std::runtime_error("disk full"); }),
                 std::runtime_error);
    expect_same(simulation.run(), expected);
    expect_same(simulation.run(), expected);
  }
  EXPECT_THROW(Simulation("abacus", scene, e.sources, e.settings, warnings), InputError);
}

TEST(Hits, AreTheDetectedPhotonsInOrder) {
  const Result result = busy().run(keep_both);
  std::vector<Hit> expected;
  Totals totals;
  totals.detected_by_channel.resize(3);
  for (std::uint32_t i = 0; i < result.final.size(); ++i) {
    const PhotonState& s = result.final[i];
    ++totals.fates.at(static_cast<int>(s.process));
    totals.steps += s.steps;
    if (s.process != Process::detected) continue;
    const std::uint32_t channel = s.position.y > 60 ? 2 : s.position.x < 0 ? 1 : 0;
    ASSERT_EQ(s.solid, channel + 1);
    ++totals.detected_by_channel[channel];
    expected.push_back({i / 1001, i % 1001, 0, channel, s.time, s.wavelength,
                        cast<float>(s.position), s.direction, s.flags, 1});
  }
  EXPECT_GT(expected.size(), 300U);
  EXPECT_TRUE(result.hits == expected);
  EXPECT_EQ(result.totals.photons, 5005U);
  EXPECT_EQ(result.totals.fates, totals.fates);
  EXPECT_EQ(result.totals.steps, totals.steps);
  EXPECT_EQ(result.totals.detected_by_channel, totals.detected_by_channel);
}

TEST(Hits, HaveExactMomentsHoweverLateTheSource) {
  for (const double start : {0.0, -3e4, 1e9, limits::time, -limits::time}) {
    Experiment e = busy();
    for (Source& source : e.sources) source.time = start;
    const Result result = e.run(keep_hits);
    const auto mean = [&](const auto& function) {
      const Samples values = each(result.hits, function);
      return std::accumulate(values.begin(), values.end(), 0.0) /
             static_cast<double>(values.size());
    };
    const double delay = mean([&](const Hit& h) { return h.time - start; });
    const double variance = mean([&](const Hit& h) { return std::pow(h.time - start - delay, 2); });
    // Half a tick of 10 fs, and the spacing of doubles at that time.
    const double error = 5e-6 + std::abs(start) * 0x1p-52;
    EXPECT_NEAR(result.totals.time_mean - start, delay, error) << start;
    EXPECT_NEAR(result.totals.time_stddev, std::sqrt(variance), error) << start;
    EXPECT_NEAR(result.totals.wavelength_mean, mean([](const Hit& h) { return h.wavelength; }),
                1e-6);
  }
}

void expect_step(const PhotonState& from, const PhotonState& to) {
  const double length = norm(to.position - from.position);
  const Vec3d straight = fma(length, cast<double>(from.direction), from.position);
  ASSERT_LE(norm(to.position - straight), 1e-6 * (1 + length));
  ASSERT_GE(to.time - from.time, length / speed_of_light * (1 - 1e-6));
  ASSERT_EQ(to.steps, from.steps + 1);
  ASSERT_FALSE(is_fate(from.process));
  ASSERT_NEAR(norm(to.direction), 1, 1e-6);
  ASSERT_NEAR(norm(to.polarization), 1, 1e-6);
  ASSERT_NEAR(dot(to.direction, to.polarization), 0, 1e-6);
  if (to.process == Process::step_limit) return;  // it hides the step's own process
  const auto is = [&](auto... processes) { return ((to.process == processes) || ...); };
  ASSERT_EQ(to.flags, from.flags | flag(to.process));
  ASSERT_EQ(to.wavelength != from.wavelength, is(Process::reemitted));
  ASSERT_EQ(to.material != from.material, is(Process::refracted));
  ASSERT_EQ(to.solid == none,
            is(Process::rayleigh, Process::reemitted, Process::bulk_absorbed, Process::escaped));
}

TEST(Tracks, LeadFromEachInitialStateToTheFinalOne) {
  const Result result = busy().run(keep_all);
  ASSERT_EQ(result.points.size(), result.totals.steps + result.totals.photons);
  std::size_t first = 0;
  for (std::size_t i = 0; i < result.final.size(); ++i) {
    const std::size_t last = first + result.final[i].steps;
    ASSERT_TRUE(
        same({result.points[first], result.points[last]}, {result.initial[i], result.final[i]}));
    for (; first < last; ++first) {
      ASSERT_NO_FATAL_FAILURE(expect_step(result.points[first], result.points[first + 1])) << i;
    }
    ++first;
  }
  std::set<Process> seen;
  for (const PhotonState& point : result.points) seen.insert(point.process);
  EXPECT_EQ(seen.size(), static_cast<std::size_t>(Process::crossed));
}

TEST(Tracks, OfMillionsOfPointsComeInSeveralBatches) {
  Experiment e;
  e.place(Sphere{100}, 0, {}, e.add(coating(0.001, 0, 0.999)));
  e.sources = {point(3600)};
  const Totals expected = e.run({}).totals;
  Warnings warnings;
  const Scene scene(e.detector, e.sources, warnings);
  for (const std::string& backend : backends()) {
    std::uint64_t next = 0, batches = 0;
    const auto receive = [&](const Batch& batch) {
      EXPECT_EQ(batch.first, next);
      next += batch.count;
      ++batches;
      std::size_t end = 0;
      for (const PhotonState& final : batch.final) {
        end += final.steps + 1;
        ASSERT_LE(end, batch.points.size);
        ASSERT_TRUE(same({batch.points[end - 1]}, {final}));
      }
    };
    expect_same(Simulation(backend, scene, e.sources, e.settings, warnings).run(keep_all, receive),
                expected);
    EXPECT_GT(batches, 1U);
    EXPECT_EQ(next, 3600U);
  }
}

TEST(Fates, TheStepLimitComesAfterTheLastStepsOwnFate) {
  Experiment e;
  e.place(Sphere{100}, 0, {}, e.add(coating(0.5, 0, 0, 0.5)));
  e.sources = {point(50000)};
  e.settings.max_steps = 8;
  e.settings.batch = 50;
  const Result result = e.run(0, 5000);
  EXPECT_EQ(result.totals.first_step_limit, first_with(result, Process::step_limit));
  EXPECT_EQ(result.totals.first_lost, std::nullopt);
  for (const PhotonState& s : result.final) {
    ASSERT_TRUE(s.process == Process::step_limit ? s.steps == 8 : s.steps <= 8);
  }
  e.settings.batch = 0;
  EXPECT_TRUE(binomial(e.run({}).count(Process::step_limit), 50000, 1. / 256));
}

TEST(Fates, APhotonIsLostAtASheetThatExpectsAnotherMedium) {
  Experiment e;
  e.place(Sphere{100}, e.add(clear(1.33)), {}, e.add(coating(1)));
  const Mesh square{{{-9, -9, 9}, {9, -9, 9}, {9, 9, 9}, {-9, 9, 9}}, {{0, 1, 2}, {0, 2, 3}}};
  std::get<Solid>(e.place(square, 0).content).outside = 0;
  e.sources = {beam(300, {}, {0, 0, -1}), point(30000)};
  e.settings.batch = 128;
  const Result result = e.run();
  EXPECT_TRUE(binomial(result.count(Process::lost), 30000, 1. / 6));
  EXPECT_EQ(result.count(Process::lost) + result.count(Process::detected), 30300U);
  const std::uint64_t first = first_with(result, Process::lost).value();
  EXPECT_EQ(result.totals.first_lost, first);
  EXPECT_EQ(e.run(first, 1).totals.first_lost, first);
  EXPECT_EQ(e.run(0, first).totals.first_lost, std::nullopt);
  EXPECT_NEAR(result.final[first].position.z, 9, 1e-3);
}

TEST(Sources, FindTheirMediumFromTheirPosition) {
  Experiment e;
  e.place(Box{{200, 200, 200}}, e.add(clear(1.1)));
  e.place(tessellate(Sphere{50}, 16), e.add(clear(1.2)), at({20, 0, 0}));
  e.place(Tube{20, 20, 10}, e.add(clear(1.3)), at({20, 0, 0}, rotation_about({1, 0, 0}, 90)));
  for (const double x : {500., -90., 20., 35., 99.999, 100.001})
    e.sources.push_back(point(1, {x, 0, 0}));
  const std::vector<std::uint32_t> expected{0, 1, 2, 3, 1, 0};
  const Result result = e.run();
  EXPECT_EQ(result.source_materials, expected);
  EXPECT_EQ(result.warnings, Warnings{});
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_EQ(result.initial[i].material, expected[i]);
}

TEST(Sources, TakeTurnsWithinEachEventAndMayBeEmpty) {
  Experiment e = counter({});
  std::vector<std::size_t> owners;
  for (const std::uint64_t photons : {0, 3, 0, 0, 1, 70, 2, 0}) {
    const auto i = static_cast<double>(e.sources.size());
    owners.insert(owners.end(), photons, e.sources.size());
    e.sources.push_back(point(photons, {i, 0, 0}));
    e.sources.back().time = 10 * i;
    e.sources.back().wavelength = UniformWavelength{300 + i, 300 + i};
  }
  e.settings.events = 3;
  const Result result = e.run();
  ASSERT_EQ(result.initial.size(), 3 * owners.size());
  for (std::size_t i = 0; i < result.initial.size(); ++i) {
    const Source& source = e.sources[owners[i % owners.size()]];
    ASSERT_EQ(result.initial[i].position, source.position) << i;
    ASSERT_EQ(result.initial[i].time, source.time) << i;
    ASSERT_EQ(result.initial[i].wavelength, 300 + source.position.x) << i;
  }
}

TEST(Sources, MayHaveNoLightAtAll) {
  for (const std::vector<Source>& sources : {std::vector<Source>{}, {point(0)}}) {
    Totals nothing;
    nothing.detected_by_channel = {0};
    nothing.absorbed_by_material = {0};
    nothing.absorbed_by_surface = {0, 0};
    expect_same(counter(sources).run(keep_all).totals, nothing);
  }
}

TEST(Sources, APointProjectsItsPolarisationAcrossEachDirection) {
  Experiment e = counter({point(5000)});
  const Vec3d field{0, 0.6, 0.8};
  e.sources[0].polarization = field;
  for (const PhotonState& s : e.run().initial) {
    const Vec3d d = cast<double>(s.direction), across = field - dot(field, d) * d;
    ASSERT_LE(norm(cast<double>(s.polarization) - normalized(across)), 1e-6 / norm(across));
  }
}

TEST(Events, OfOneToThreePhotonsAreNumberedAndIndependent) {
  for (const std::uint64_t size : {1, 3}) {
    Experiment e = counter({point(size)});
    e.settings.events = 30000;
    e.settings.batch = 10007;
    const Result result = e.run(keep_both);
    EXPECT_TRUE(binomial(result.hits.size(), 30000 * size, 0.5));
    for (const Hit& hit : result.hits) {
      ASSERT_LT(hit.photon, size);
      ASSERT_EQ(hit.direction, result.final.at(hit.event * size + hit.photon).direction);
    }
    const Samples z = each(result.initial, [](auto& s) { return (1 + s.direction.z) / 2; });
    const auto shift = static_cast<std::ptrdiff_t>(size);
    EXPECT_TRUE(uniform({{z.begin(), z.end() - shift}, {z.begin() + shift, z.end()}}));
  }
}

TEST(Events, NumberPhotonsBeyondThirtyTwoBits) {
  constexpr std::uint64_t bit32 = 1ULL << 32U, size = limits::photons_per_event;
  Experiment e;
  e.place(Sphere{100}, 0, {}, e.add(coating(1)));
  e.sources = {point(3 * bit32), point(size - 3 * bit32, {1, 0, 0})};
  e.settings.events = limits::photons / size;
  std::set<std::pair<float, float>> directions;
  const std::vector<std::uint64_t> starts{
      0, bit32 - 50, 2 * bit32 - 50, 3 * bit32 - 50, size - 50, limits::photons - 100};
  for (const std::uint64_t first : starts) {
    const Result result = e.run(first, 100, keep_both);
    ASSERT_EQ(result.hits.size(), 100U);
    for (std::uint64_t i = 0; i < 100; ++i) {
      const Hit& hit = result.hits[i];
      ASSERT_EQ(hit.event, (first + i) / size);
      ASSERT_EQ(hit.photon, (first + i) % size);
      ASSERT_EQ(result.initial[i].position.x, hit.photon < 3 * bit32 ? 0 : 1);
      directions.emplace(hit.direction.x, hit.direction.z);
    }
  }
  EXPECT_EQ(directions.size(), 100 * starts.size());

  e.detector.surfaces[0] = coating(0, 0, 1);
  e.settings.max_steps = 1;
  EXPECT_EQ(e.run(5 * size + bit32 + 7, 10).totals.first_step_limit, 5 * size + bit32 + 7);
}

TEST(Events, MayRunUpToTheirLimit) {
  Experiment e = counter({point(5)});
  e.detector.surfaces[0] = coating(1);
  e.settings.events = limits::events;
  const std::uint64_t first = 5 * limits::events - 23;
  const Result result = e.run(first, 23, keep_hits);
  ASSERT_EQ(result.hits.size(), 23U);
  for (std::uint64_t i = 0; i < 23; ++i) {
    EXPECT_EQ(result.hits[i].event * std::uint64_t{5} + result.hits[i].photon, first + i);
  }
}

TEST(Detectors, MayHaveMoreMaterialsAndSurfacesThanAByteCounts) {
  constexpr std::uint32_t cells = 600, photons = 20;
  Experiment e;
  for (std::uint32_t i = 0; i < cells; ++i) {
    // Each surface detects only the wavelength of its own source.
    const double nm = 200 + i;
    Surface surface = coating(0);
    std::get<DefaultSurface>(surface.model).detect = {{nm - 1, nm, nm + 1}, {0, 1, 0}};
    e.place(Sphere{10}, e.add(clear(1 + 0.01 * i)), at({30.0 * i, 0, 0}), e.add(surface));
    e.sources.push_back(point(photons, {30.0 * i, 0, 0}));
    e.sources.back().wavelength = UniformWavelength{nm, nm};
  }
  const Result result = e.run(keep_both);
  ASSERT_EQ(result.totals.detected_by_channel, std::vector<std::uint64_t>(cells, photons));
  for (const Hit& hit : result.hits) {
    ASSERT_EQ(hit.channel, hit.photon / photons);
    ASSERT_EQ(result.final[hit.photon].material, hit.channel + 1);
    ASSERT_NEAR(hit.time, 10 * (1 + 0.01 * hit.channel) / speed_of_light, 1e-6);
  }
}

}  // namespace
}  // namespace aktis::test
