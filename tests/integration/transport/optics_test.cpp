// Whole runs, against closed forms.
#include <gtest/gtest.h>

#include <algorithm>

#include "geometry/shapes/shape.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

constexpr double c = 299.792458;
constexpr double degree = pi / 180;
constexpr std::uint64_t many = 100'000;
constexpr Keep keep_tracks{false, true, true};

Material absorbing(double index, const Curve& length) {
  return {"", Curve::constant(index), length, {}, {}};
}

/// The exact box and its mesh, which take different ways through the kernel.
std::vector<Shape> boxes(const Vec3d& size) { return {Box{size}, tessellate(Box{size})}; }

template <class Test>
std::vector<PhotonState> those(std::vector<PhotonState> states, const Test& test) {
  states.erase(std::partition(states.begin(), states.end(), test), states.end());
  return states;
}

std::vector<PhotonState> ending_in(const Result& result, Process fate) {
  return those(result.final, [&](const PhotonState& s) { return s.process == fate; });
}

TEST(BeerLambert, HoldsThroughTwoLayers) {
  for (const Shape& layer : boxes({50, 50, 100})) {
    Experiment e;
    e.place(layer, e.add(absorbing(1, Curve::constant(200))), at({0, 0, 50}));
    e.place(layer, e.add(absorbing(1, {{300, 500}, {20, 80}})), at({0, 0, 250}));
    e.sources = {beam(many, {1, 2, -10}, {0, 0, 1})};
    const Result result = e.run();

    EXPECT_TRUE(binomial(result.count(Process::escaped), many, std::exp(-2.5)));
    EXPECT_EQ(result.count(Process::escaped) + result.count(Process::bulk_absorbed), many);
    EXPECT_TRUE(uniform({each(ending_in(result, Process::bulk_absorbed), [](const PhotonState& s) {
      const double z = s.position.z;
      const double depth = std::min(z, 100.0) / 200 + std::max(z - 200, 0.0) / 50;
      return std::expm1(-depth) / std::expm1(-2.5);
    })}));
  }
}

TEST(BeerLambert, HoldsForEachWavelengthOfASpectrum) {
  Experiment e;
  const Curve coefficient{{300, 500}, {0, 0.03}, Axis::wavelength, true};
  e.place(Sphere{100}, e.add(absorbing(1, coefficient)), {}, e.add(coating(1)));
  e.sources = {point(many)};
  e.sources[0].wavelength = UniformWavelength{300, 500};
  const Result result = e.run();
  EXPECT_TRUE(binomial(result.count(Process::detected), many, -std::expm1(-3) / 3));
  EXPECT_TRUE(uniform({each(ending_in(result, Process::detected), [](const PhotonState& s) {
    return std::expm1(-3 * (s.wavelength - 300.0) / 200) / std::expm1(-3);
  })}));
}

/// Fresnel's sine and tangent laws, from the index 1 to `n`.
double reflectance(double n, double angle, double share_of_s) {
  const double beyond = std::asin(std::sin(angle) / n);
  return share_of_s * std::pow(std::sin(angle - beyond) / std::sin(angle + beyond), 2) +
         (1 - share_of_s) * std::pow(std::tan(angle - beyond) / std::tan(angle + beyond), 2);
}

const Transform tilt = at({300, -200, 100}, rotation_about({1, 2, -1}, 70));

/// Towards the origin of `tilt` from its +z side. A `twist` of 0 is p, and none is unpolarised.
Source slanted_beam(std::uint64_t photons, double angle, std::optional<double> twist) {
  const Vec3d direction{std::sin(angle), 0, -std::cos(angle)}, s{0, 1, 0};
  std::optional<Vec3d> field;
  if (twist)
    field = tilt.rotation * (std::sin(*twist) * s + std::cos(*twist) * cross(direction, s));
  return beam(photons, tilt.to_outer(-5.0 * direction), tilt.rotation * direction, field);
}

TEST(Interface, ReflectsSAndPAroundBrewstersAngle) {
  for (const Shape& block : boxes({100, 100, 100})) {
    Experiment e;
    e.place(block, e.add(absorbing(1.5, Curve::constant(0.1))), tilt * at({0, 0, -50}));
    const auto expect = [&](double angle, std::optional<double> twist, double share) {
      e.sources = {slanted_beam(many, angle, twist)};
      EXPECT_TRUE(binomial(e.run({}).count(Process::escaped), many, share))
          << angle / degree << " degrees, twisted by " << twist.value_or(-1);
    };
    const double brewster = std::atan(1.5);
    expect(brewster, 0, 0);
    expect(brewster, pi / 2, 25. / 169);
    expect(brewster, pi / 4, 25. / 338);
    expect(brewster, {}, 25. / 338);
    for (const double angle : {50 * degree, 62 * degree}) {
      expect(angle, 0, reflectance(1.5, angle, 0));
      expect(angle, pi / 2, reflectance(1.5, angle, 1));
    }
  }
}

// Light that lost its polarisation between the faces would give another answer.
TEST(Interface, APlateTransmitsTheSumOfAllItsReflections) {
  Experiment e;
  e.place(Box{{1000, 1000, 2}}, e.add(clear(1.5)), tilt * at({0, 0, -1}));
  const double angle = 75 * degree;
  e.sources = {slanted_beam(many, angle, {})};
  const Result result = e.run();
  const auto through = [&](double share_of_s) {
    const double r = reflectance(1.5, angle, share_of_s);
    return (1 - r) / (1 + r);
  };
  const auto passed = those(result.final, [](const PhotonState& s) {
    return dot(cast<double>(s.direction), tilt.rotation * Vec3d{0, 0, 1}) < 0;
  });
  EXPECT_TRUE(binomial(passed.size(), many, (through(0) + through(1)) / 2));
  for (const PhotonState& s : passed) {
    ASSERT_LE(norm(cast<double>(s.direction) - *e.sources[0].direction), 1e-5);
  }
}

TEST(Interface, ReflectsTotallyBeyondTheCriticalAngle) {
  const std::uint64_t photons = 20000;
  const double critical = std::asin(1.2 / 1.5);
  Experiment e(clear(1.2));
  e.place(Box{{100, 100, 100}}, e.add(clear(1.5)), tilt * at({0, 0, 50}));
  e.settings.max_steps = 1;
  e.sources = {slanted_beam(photons, critical + 1e-4, {})};
  EXPECT_EQ(e.run().flagged(Process::total_internal), photons);

  e.sources = {slanted_beam(photons, critical - 1e-3, {})};
  const Result below = e.run();
  const double r = reflectance(1.2 / 1.5, critical - 1e-3, 0.5);
  EXPECT_TRUE(binomial(below.flagged(Process::fresnel_reflected), photons, r));
  EXPECT_EQ(below.flagged(Process::fresnel_reflected) + below.flagged(Process::refracted), photons);
}

// A reflection keeps the size of each component of the direction, so only light within the six
// escape cones ever leaves.
TEST(GlassCube, TrapsTheLightOutsideItsEscapeCones) {
  const std::uint64_t photons = 20000;
  const double cone = std::sqrt(1 - 1 / (1.7 * 1.7));
  for (const Shape& cube : boxes({100, 100, 100})) {
    Experiment e;
    e.place(cube, e.add(clear(1.7)), tilt);
    e.sources = {point(photons, tilt.to_outer({10, -20, 30}))};
    e.settings.max_steps = 100;
    const Result result = e.run();
    EXPECT_TRUE(binomial(result.count(Process::step_limit), photons, 1 - 3 * (1 - cone)));
    for (std::size_t i = 0; i < photons; ++i) {
      const Vec3d d = unrotate(tilt.rotation, cast<double>(result.initial[i].direction));
      const double steepest = std::max({std::abs(d.x), std::abs(d.y), std::abs(d.z)});
      if (steepest > cone - 1e-4 && steepest < cone + 1e-2) continue;  // slow to leave
      ASSERT_EQ(result.final[i].process, steepest < cone ? Process::step_limit : Process::escaped);
    }
  }
}

struct IntegratingSphere : testing::Test {
  static constexpr double radius = 500, diffuse = 0.8, detect = 0.05;

  static Result run(const Material& filling, const Source& source) {
    Experiment e;
    e.place(Sphere{radius}, e.add(filling), {},
            e.add(coating(detect, 1 - diffuse - detect, diffuse)));
    e.sources = {source};
    return e.run();
  }
};

TEST_F(IntegratingSphere, LightsItsWallEvenlyAfterOneReflection) {
  const Result result = run(clear(1), beam(many, {100, 0, 200}, {1, 1, 0}));
  EXPECT_TRUE(binomial(result.count(Process::detected), many, detect / (1 - diffuse)));
  EXPECT_EQ(result.count(Process::detected) + result.count(Process::surface_absorbed), many);
  EXPECT_TRUE(has_mean(each(result.final, [](const PhotonState& s) { return s.steps; }),
                       1 / (1 - diffuse)));
  const auto reflected = those(result.final, [](const PhotonState& s) { return s.steps > 1; });
  EXPECT_TRUE(uniform({each(reflected, [](auto& s) { return (1 + s.position.z / radius) / 2; }),
                       each(reflected, [](auto& s) {
                         return (1 + std::atan2(s.position.y, s.position.x) / pi) / 2;
                       })}));
}

TEST_F(IntegratingSphere, DelaysLightByItsMeanChord) {
  const Result result = run(clear(1.33), point(many));
  const double path = radius + diffuse / (1 - diffuse) * 4 * radius / 3;
  EXPECT_TRUE(has_mean(each(result.final, [](auto& s) { return s.time; }), path * 1.33 / c));
}

TEST_F(IntegratingSphere, LosesLightToAnAbsorbingFilling) {
  const double x = 0.25;  // the radius, in absorption lengths
  const Result result = run(absorbing(1, Curve::constant(radius / x)), point(many));
  const double per_chord = (1 - (1 + 2 * x) * std::exp(-2 * x)) / (2 * x * x);
  const double visits = std::exp(-x) / (1 - diffuse * per_chord);
  EXPECT_TRUE(binomial(result.count(Process::detected), many, detect * visits));
  EXPECT_TRUE(binomial(result.count(Process::bulk_absorbed), many, 1 - (1 - diffuse) * visits));
}

/// Far larger than any path within it.
Experiment ocean(const Material& material, const Source& source, std::uint32_t max_steps) {
  Experiment e;
  e.place(Sphere{1e5}, e.add(material));
  e.sources = {source};
  e.settings.max_steps = max_steps;
  return e;
}

TEST(Rayleigh, FlightsAreIndependentAndExponential) {
  Material water = clear(1);
  water.rayleigh_length = {{300, 500}, {10, 70}};
  const Result result = ocean(water, beam(many, {}, {0, 0, 1}, Vec3d{1, 0, 0}), 3).run(keep_tracks);
  ASSERT_EQ(result.points.size(), 4 * many);
  std::vector<Samples> flights(3);
  Samples memory;
  for (std::size_t i = 0; i < result.points.size(); ++i) {
    if (i % 4 == 0) continue;
    const double length = norm(result.points[i].position - result.points[i - 1].position);
    flights[i % 4 - 1].push_back(std::exp(-length / 40));
    if (i % 4 == 2) memory.push_back(std::pow(result.points[i].polarization.x, 2));
  }
  for (const Samples& flight : flights) EXPECT_TRUE(uniform({flight}));
  EXPECT_TRUE(uniform(flights));
  // Each scattering leaves 7/10 of the excess of <e_x^2> over a third.
  EXPECT_TRUE(has_mean(memory, 1. / 3 + 2. / 3 * 0.7 * 0.7));
}

// Scattering is as likely backwards as forwards, so successive flights are uncorrelated.
TEST(Rayleigh, CompetesWithAbsorptionInARandomWalk) {
  Material water = absorbing(1.33, Curve::constant(400));
  water.rayleigh_length = Curve::constant(100);
  const Result result = ocean(water, point(many), 1000).run();
  ASSERT_EQ(result.count(Process::bulk_absorbed), many);
  EXPECT_TRUE(binomial(result.flagged(Process::rayleigh), many, 0.8));
  EXPECT_TRUE(
      uniform({each(result.final, [](auto& s) { return std::exp(-s.time * c / 1.33 / 400); })}));
  EXPECT_TRUE(has_mean(each(result.final, [](auto& s) { return dot(s.position, s.position); }),
                       5 * 2 * 80 * 80));
}

/// A length at wavelengths up to `edge`, and none beyond.
Curve absorbs_below(double edge, double length) {
  return {{edge, edge + 1}, {1 / length, 0}, Axis::wavelength, true};
}

TEST(Reemission, EachComponentHasItsShareSpectrumAndDelay) {
  Material material = absorbing(1.5, absorbs_below(405, 100));
  material.reemission = {
      {absorbs_below(405, 20), {{300, 500}, {0.6, 1}}, {{420, 440}, {0, 1}}, 2},
      {absorbs_below(405, 25), Curve::constant(0.5), {{2, 2.5}, {1, 1}, Axis::energy}, 30}};
  const Result result = ocean(material, beam(many, {}, {0, 0, 1}), 1).run();
  EXPECT_TRUE(uniform({each(result.final, [](auto& s) { return std::exp(-s.position.z / 10); })}));
  EXPECT_TRUE(binomial(result.count(Process::bulk_absorbed), many, 0.1 + 0.5 * 0.2 + 0.4 * 0.5));

  const auto expect = [&](bool blue, double share, double decay, double (*cumulative)(double)) {
    const auto states = those(result.final, [&](const PhotonState& s) {
      return (s.flags & flag(Process::reemitted)) != 0 && (s.wavelength < 450) == blue;
    });
    EXPECT_TRUE(binomial(states.size(), many, share));
    const std::vector<Samples> columns{
        each(states, [&](auto& s) { return cumulative(s.wavelength); }),
        each(states, [&](auto& s) { return std::exp((s.position.z * 1.5 / c - s.time) / decay); }),
        each(states, [](auto& s) { return (1 + s.direction.z) / 2; }),
        each(states, [](auto& s) { return (1 + s.polarization.x) / 2; }),
        each(states, [](auto& s) { return std::exp(-s.position.z / 10); })};
    for (const Samples& column : columns) EXPECT_TRUE(uniform({column})) << blue;
    EXPECT_TRUE(uniform({columns[0], columns[1], columns[2], columns[4]})) << blue;
  };
  expect(true, 0.5 * 0.8, 2, [](double nm) { return std::pow((nm - 420) / 20, 2); });
  expect(false, 0.4 * 0.5, 30, [](double nm) { return (hc / nm - 2) / 0.5; });
}

TEST(Reemission, CascadesAndThenFliesAtTheNewWavelengthsSpeed) {
  Material material;
  material.refractive_index = {{440, 490}, {2, 1.25}};
  material.reemission = {{absorbs_below(405, 1e-4), Curve::constant(0.9), {{420, 430}, {1, 1}}, 3},
                         {absorbs_below(440, 0.1), Curve::constant(0.7), {{500, 510}, {1, 1}}, 5}};
  Experiment e;
  e.place(Sphere{3000}, e.add(material), {}, e.add(coating(1)));
  e.sources = {point(many)};
  e.settings.velocity = Velocity::phase;
  const Result result = e.run();
  const double direct = 10 / (10 + 1e4);  // taken by the second component at once
  EXPECT_TRUE(binomial(result.count(Process::detected), many, 0.7 * (direct + (1 - direct) * 0.9)));
  const auto twice =
      those(ending_in(result, Process::detected), [](auto& s) { return s.steps == 3; });
  EXPECT_TRUE(uniform({each(twice, [](const PhotonState& s) {
    const double delay = std::max(s.time - 3000 * 1.25 / c, 0.0);
    return (5 * std::exp(-delay / 5) - 3 * std::exp(-delay / 3)) / 2;
  })}));
}

TEST(Timing, AddsUpEachMediumAtItsGroupOrPhaseVelocity) {
  const double energy = hc / 400, along = (energy - 2) / 2, slope = 0.2 / std::log(2);
  const double group = (1 - along) * c / (1.4 + slope) + along * c / (1.6 + slope);
  const double phase = c / (1.4 + 0.2 * along);
  for (const auto& [velocity, speed] :
       {std::pair{Velocity::group, group}, {Velocity::phase, phase}}) {
    Experiment e(clear(1.2));
    e.place(Box{{50, 50, 1000}},
            e.add(Material{"", {{2, 4}, {1.4, 1.6}, Axis::energy}, {}, {}, {}}));
    e.place(Box{{50, 50, 2}}, 0, at({0, 0, 801}), e.add(coating(1)));
    e.sources = {beam(5000, {1, 2, -700}, {0, 0, 1})};
    e.sources[0].time = -7;
    e.settings.velocity = velocity;
    const auto detected = ending_in(e.run(), Process::detected);
    ASSERT_GT(detected.size(), 4500U);
    for (const PhotonState& s : detected) {
      const double in_glass = 1000.0 * (s.steps - 2), time = 500 * 1.2 / c + in_glass / speed;
      ASSERT_NEAR(s.time + 7, time, 1e-6 * time);
    }
  }
}

TEST(Escape, EndsOnTheBoxAroundItemsAndSources) {
  Experiment e(absorbing(1.5, Curve::constant(1000)));
  e.place(Sphere{10}, 0, at({500, 0, 0}));
  e.sources = {beam(many, {-490, 0, 0}, {1, 0, 0})};
  const Result result = e.run();
  const auto escaped = ending_in(result, Process::escaped);
  ASSERT_FALSE(escaped.empty());
  const double edge = escaped[0].position.x;
  EXPECT_GT(edge, 510);
  EXPECT_LT(edge, 512);
  EXPECT_TRUE(binomial(escaped.size(), many, std::exp(-(edge + 490) / 1000)));
  for (const PhotonState& s : result.final) {
    ASSERT_LE(s.position.x, edge + 1e-3);
    ASSERT_NEAR(s.time, (s.position.x + 490) * 1.5 / c, 1e-5);
  }
}

TEST(Escape, IsTheFateOfAllInAnEmptyWorld) {
  Experiment e;
  e.sources = {point(1000, {5, 6, 7})};
  const Result result = e.run();
  EXPECT_EQ(result.count(Process::escaped), 1000U);
  EXPECT_EQ(result.totals.steps, 1000U);
  EXPECT_EQ(result.totals.time_mean, 0);
}

}  // namespace
}  // namespace aktis::test
