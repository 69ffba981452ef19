// The transport kernel's scheduling and its scorers. A CPU build otherwise runs the kernel with one
// photon at a time, which leaves the queues of its pool unused.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/integration/transport/test_engines.hpp"
#include "tests/support/experiment.hpp"

namespace aktis::test {
namespace {

/// Fills every queue: light scatters in the bulk, reflects at faces, crosses the thin
/// gap between two balls, which takes the robust path, and multiplies in a shifter.
Experiment mixed_work(std::uint64_t photons) {
  Material liquid = clear(1.4);
  liquid.rayleigh_length = Curve::constant(150);
  liquid.reemission = {
      {{{300, 350, 351}, {100, 100, 1e9}}, Curve::constant(1), {{420, 500}, {1, 0}}, 4}};
  liquid.reemission[0].mean_photons = 1.5;
  Experiment e;
  e.place(Sphere{200}, e.add(liquid), {}, e.add(coating(0.2, 0.1, 0.4, 0.3)));
  e.place(Sphere{60}, e.add(clear(1.6)), at({100, 0, 0}));
  e.place(Sphere{60 - 1e-5}, e.add(clear(1.2)), at({100, 0, 0}));
  e.sources = {point(photons)};
  e.sources[0].wavelength = UniformWavelength{300, 400};
  return e;
}

Result run_on(const std::string& backend, const Experiment& e, const Keep& keep,
              const Simulation::EngineFactory& engine = {}, Scorer* scorer = nullptr) {
  Result result;
  const Scene scene(e.detector, e.sources, result.warnings);
  Simulation simulation(backend, scene, e.settings, engine);
  simulation.set_sources(e.sources, e.settings.events, result.warnings);
  if (scorer != nullptr) simulation.attach(*scorer);
  result.totals = simulation.run(keep, [&](const Batch& batch) { result.append(batch); });
  return result;
}

// The counts lie around the sizes of a claim, of the pool, and of many of both.
TEST(PhotonPool, GivesTheHistoriesOfOnePhotonAtATime) {
  for (const std::uint64_t photons : {1, 3, 4, 5, 8, 9, 200}) {
    SCOPED_TRACE(photons);
    const Experiment e = mixed_work(photons);
    const Result alone = run_on("serial", e, keep_all),
                 pooled = run_on("serial", e, keep_all, pooled_engine());
    expect_same(alone.totals, pooled.totals);
    EXPECT_EQ(alone.hits, pooled.hits);
    EXPECT_TRUE(same(alone.points, pooled.points));
    EXPECT_TRUE(photons < 200 || pooled.totals.secondaries > 0);
  }
}

TEST(Scorer, SeesThePathThatAnAbsorptionLengthGives) {
  constexpr double photons = 20'000, absorption_length = 30;
  Material liquid = clear(1);
  liquid.absorption_length = Curve::constant(absorption_length);
  liquid.rayleigh_length = Curve::constant(10);
  Experiment e;
  const std::uint32_t material = e.add(liquid);
  e.place(Sphere{2000}, material);
  e.sources = {point(photons)};
  e.settings.batch = 3000;
  std::vector<std::uint64_t> previous;
  for (const std::string& backend : backends()) {
    PathLengthScorer scorer(backend, 2);
    const Totals totals = run_on(backend, e, {}, path_length_engine(backend), &scorer).totals;
    expect_same(totals, run_on(backend, e, {}).totals);
    EXPECT_EQ(scorer.sums[PathLengthScorer::starts], photons);
    EXPECT_EQ(scorer.sums[PathLengthScorer::steps], totals.steps);
    EXPECT_EQ(scorer.sums[PathLengthScorer::first_material], 0);
    const auto path = static_cast<double>(scorer.sums[PathLengthScorer::first_material + material]);
    EXPECT_NEAR(path / PathLengthScorer::ticks_per_mm / photons, absorption_length,
                4.5 * absorption_length / std::sqrt(photons));
    EXPECT_TRUE(previous.empty() || previous == scorer.sums) << backend;
    previous = scorer.sums;
  }
}

TEST(Scorer, SeesEachStepAndEachEndOfSecondariesOnce) {
  const Experiment e = mixed_work(2000);
  for (const std::string& backend : backends()) {
    PathLengthScorer scorer(backend, e.detector.materials.size());
    const Totals totals =
        run_on(backend, e, keep_states, path_length_engine(backend), &scorer).totals;
    EXPECT_EQ(scorer.sums[PathLengthScorer::steps], totals.steps);
    EXPECT_EQ(scorer.sums[PathLengthScorer::ends], totals.photons + totals.secondaries);
    EXPECT_GT(scorer.sums[PathLengthScorer::starts], scorer.sums[PathLengthScorer::ends]);
  }
}

TEST(Scorer, ThatIsNotInTheListIsRefused) {
  PathLengthScorer scorer("serial", 4);
  EXPECT_THROW(run_on("serial", mixed_work(1), {}, {}, &scorer), std::logic_error);
}

}  // namespace
}  // namespace aktis::test
