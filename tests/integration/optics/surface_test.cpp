// The models of surfaces beyond the default one, against closed forms.
#include <gmock/gmock.h>

#include <algorithm>
#include <complex>

#include "core/physics/surfaces/microfacets.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

using Type = Geant4Surface::Type;
using Finish = Geant4Surface::Finish;
using Number = std::complex<double>;

constexpr double degree = pi / 180;
constexpr std::uint64_t trials = 40'000;

Surface with(const SurfaceModel& model) { return {"", model}; }

Geant4Surface unified(Type type, Finish finish) {
  Geant4Surface s;
  s.type = type;
  s.model = Geant4Surface::Model::unified;
  s.finish = finish;
  return s;
}

/// A beam of 400 nm down onto the plane z = 0, of which only the first step is taken.
struct FaceExperiment {
  Surface surface;
  double angle = 0, twist = 0;  ///< in degrees; `twist` is the polarisation's angle from p
  Material above = clear(1);
  std::optional<Material> below = clear(1.5);  ///< none for the same material

  Result run() const {
    Experiment e(above);
    e.place(Box{{1000, 1000, 10}}, below ? e.add(*below) : 0, at({0, 0, -5}), e.add(surface));
    const Vec3d direction{std::sin(angle * degree), 0, -std::cos(angle * degree)}, s{0, 1, 0};
    e.sources = {
        beam(trials, -5.0 * direction, direction,
             std::sin(twist * degree) * s + std::cos(twist * degree) * cross(direction, s))};
    e.settings.max_steps = 1;
    return e.run();
  }
};

template <class Test>
std::uint64_t count_if(const Result& result, const Test& test) {
  return std::count_if(result.final.begin(), result.final.end(), test);
}

/// Checks the fractions that are detected, absorbed and sent back, and that each photon is in the
/// medium that it heads into.
void expect_fractions(const Result& result, double detected, double absorbed, double back) {
  EXPECT_TRUE(binomial(result.count(Process::detected), trials, detected));
  EXPECT_TRUE(binomial(result.count(Process::surface_absorbed), trials, absorbed));
  EXPECT_TRUE(binomial(count_if(result, [](auto& s) { return s.direction.z > 0; }), trials, back));
  EXPECT_EQ(0U, count_if(result, [](const PhotonState& s) {
              return s.process == Process::step_limit && s.direction.z * s.position.z <= 0;
            }));
}

struct Powers {
  double reflected, passed;
};

/// A layer's reflectance and transmittance at 400 nm, from its characteristic matrix.
Powers layer(double n1, Number n, double thickness, Number n2, double angle, bool s) {
  const double along = n1 * std::sin(angle * degree);
  const auto normal = [&](Number index) { return std::sqrt(index * index - along * along); };
  const auto admittance = [&](Number index) {
    return s ? normal(index) : index * index / normal(index);
  };
  const Number phase = 2 * pi * normal(n) * thickness / 400.0;
  const Number y = admittance(n), y1 = admittance(n1), y2 = admittance(n2), i{0, 1};
  const Number b = std::cos(phase) - i * std::sin(phase) * y2 / y;
  const Number c = std::cos(phase) * y2 - i * std::sin(phase) * y;
  return {std::norm((y1 * b - c) / (y1 * b + c)),
          4 * y1.real() * y2.real() / std::norm(y1 * b + c)};
}

TEST(Geant4Surface, OneDrawPicksReflectionTransmissionOrAbsorption) {
  const std::tuple<Type, Finish, double> cases[] = {
      {Type::dielectric_metal, Finish::polished, 1},
      {Type::dielectric_metal, Finish::ground, 1},
      {Type::dielectric_dielectric, Finish::polished_front_painted, 1},
      {Type::dielectric_dielectric, Finish::ground_front_painted, 1},
      {Type::dielectric_dielectric, Finish::polished, 0.04}};
  for (const auto& [type, finish, back] : cases) {
    Geant4Surface s = unified(type, finish);
    s.reflectivity = Curve::constant(0.5);
    s.transmittance = Curve::constant(0.2);
    s.efficiency = Curve::constant(0.4);
    const Result result = FaceExperiment{with(s)}.run();
    expect_fractions(result, 0.12, 0.18, 0.5 * back);
    EXPECT_TRUE(binomial(result.flagged(Process::crossed), trials, 0.2));
    EXPECT_TRUE(
        binomial(result.flagged(Process::diffuse), trials, finish < Finish::ground ? 0 : 0.5));
  }
}

TEST(Geant4Surface, OnlyABareDielectricDependsOnTheNextMedium) {
  Material steel;
  steel.has_index = false;
  Geant4Surface s = unified(Type::dielectric_dielectric, Finish::ground);
  s.reflectivity = Curve::constant(0.3);
  s.efficiency = Curve::constant(1);
  expect_fractions(FaceExperiment{with(s), 20, 0, clear(1), std::nullopt}.run(), 0, 0, 0);
  expect_fractions(FaceExperiment{with(s), 20, 0, clear(1), steel}.run(), 0, 1, 0);
  s.finish = Finish::ground_front_painted;
  expect_fractions(FaceExperiment{with(s), 20, 0, clear(1), std::nullopt}.run(), 0.7, 0, 0.3);
  expect_fractions(FaceExperiment{with(s), 20, 0, clear(1), steel}.run(), 0.7, 0, 0.3);
  expect_fractions(FaceExperiment{with(s), 20, 0, steel}.run(), 0, 1, 0);
  expect_fractions(FaceExperiment{coating(0.2, 0, 0, 0.3), 20, 0, clear(1), steel}.run(), 0.2, 0.5,
                   0.3);
}

TEST(Geant4Surface, AMetalReflectsByItsComplexIndex) {
  Geant4Surface s = unified(Type::dielectric_metal, Finish::polished);
  s.complex_index = {Curve::constant(1.4), Curve::constant(2.1)};
  const auto power = [](bool is_s) { return layer(1.3, 1, 0, {1.4, 2.1}, 70, is_s).reflected; };
  const double back = 0.25 * power(true) + 0.75 * power(false);
  expect_fractions(FaceExperiment{with(s), 70, 30, clear(1.3)}.run(), 0, 1 - back, back);
}

TEST(Geant4Surface, UnifiedConstantsApplyToMetallicAndTotalReflection) {
  for (const Type type : {Type::dielectric_metal, Type::dielectric_dielectric}) {
    Geant4Surface s = unified(type, Finish::ground);
    s.sigma_alpha = 0.03;
    s.spike = Curve::constant(0.1);
    s.lobe = Curve::constant(0.2);
    s.backscatter = Curve::constant(0.3);
    const Result result = FaceExperiment{with(s), 50, 45, clear(2), clear(1)}.run();
    const auto along = [&](double side) {
      const Vec3d direction{side * std::sin(50 * degree), 0, std::cos(50 * degree)};
      return count_if(result,
                      [&](auto& p) { return norm(cast<double>(p.direction) - direction) < 1e-5; });
    };
    expect_fractions(result, 0, 0, 1);
    EXPECT_TRUE(binomial(along(1), trials, 0.1));
    EXPECT_TRUE(binomial(along(-1), trials, 0.3));
    EXPECT_TRUE(binomial(result.flagged(Process::diffuse), trials, 0.4));
  }
}

TEST(Geant4Surface, RoughnessScattersByItsPhase) {
  Geant4Surface s;
  s.roughness_nm = 30;
  const double smooth = std::exp(-std::pow(4 * pi * 30 * 1.5 * 0.5 / 400, 2));
  const Result result = FaceExperiment{with(s), 60, 0, clear(1.5), clear(1)}.run();
  EXPECT_TRUE(binomial(result.flagged(Process::diffuse), trials, 1 - smooth));
}

Samples facet_slopes(bool gaussian, float spread) {
  Samples slopes;
  for (std::uint64_t i = 0; i < trials; ++i) {
    RandomStream draws{7, {i}, 1};
    const Vec3f facet = draw_facet({0, 0, -1}, {0, 0, 1}, gaussian, spread, draws);
    slopes.push_back(std::atan2(std::hypot(facet.x, facet.y), facet.z));
  }
  return slopes;
}

TEST(Facets, UnifiedSlopesFollowAGaussianTimesTheSine) {
  constexpr int steps = 20'000;
  for (const float sigma : {0.02F, 0.3F, 0.69F, 0.71F, 4.F}) {
    std::vector<double> below{0};
    for (int i = 0; i < steps; ++i) {
      const double slope = (i + 0.5) * pi / 2 / steps;
      double density = 0;
      for (int turn = 0; turn < 4; ++turn) {
        density += std::exp(-std::pow((slope - 2 * pi * turn) / sigma, 2) / 2);
      }
      below.push_back(below.back() + density * std::min(std::sin(slope), 4.0 * sigma));
    }
    EXPECT_TRUE(uniform({each(facet_slopes(true, sigma),
                              [&](double slope) {
                                return below.at(std::lround(slope / (pi / 2) * steps)) /
                                       below.back();
                              })}))
        << sigma;
  }
}

// The reference is the fraction of a ball that lies within a cone whose apex is outside it.
TEST(Facets, GlisurSlopesFillABall) {
  EXPECT_TRUE(uniform({each(facet_slopes(false, 0.6F), [](double slope) {
    return 1 -
           std::cos(slope) * std::pow(std::max(1 - std::pow(std::sin(slope) / 0.6, 2), 0.0), 1.5);
  })}));
}

TEST(Geant4Surface, RoughFacesLoseNoLightEvenAtAGrazingAngle) {
  for (const Type type : {Type::dielectric_dielectric, Type::dielectric_metal, Type::coated}) {
    Geant4Surface s = unified(type, Finish::ground);
    s.sigma_alpha = 0.5;
    s.lobe = Curve::constant(1);
    const Result result = FaceExperiment{with(s), 89.9, 30, clear(1.5), clear(1.2)}.run();
    EXPECT_EQ(trials, count_if(result, [](const PhotonState& p) {
                return p.process == Process::step_limit && p.direction.z * p.position.z > 0 &&
                       std::abs(dot(p.direction, p.polarization)) < 1e-6 &&
                       std::abs(norm(p.polarization) - 1) < 1e-6;
              }));
  }
}

TEST(Geant4Surface, ABackPaintSumsTheReflectionsInItsGap) {
  Geant4Surface s = unified(Type::dielectric_dielectric, Finish::polished_back_painted);
  s.spike = Curve::constant(1);
  s.reflectivity = Curve::constant(0.6);
  s.transmittance = Curve::constant(0.1);
  s.efficiency = Curve::constant(0.5);
  expect_fractions(FaceExperiment{with(s)}.run(), 0, 1, 0);
  s.gap_index = Curve::constant(1);
  const double visits = 0.75 / (1 - 0.6 * 0.25);  // Fresnel reflects a quarter
  expect_fractions(FaceExperiment{with(s), 0, 0, clear(3)}.run(), 0.15 * visits, 0.15 * visits,
                   1 - 0.4 * visits);
}

TEST(Geant4Surface, ACoatingInterferesAndTunnels) {
  Geant4Surface s = unified(Type::coated, Finish::polished);
  s.coating_index = Curve::constant(1.5);
  s.coating_thickness_nm = 400 / 1.5 / 4;
  expect_fractions(FaceExperiment{with(s), 0, 0, clear(1), clear(2.25)}.run(), 0, 0, 0);

  const auto at_the_gap = [&] { return FaceExperiment{with(s), 60, 0, clear(2), clear(2)}.run(); };
  const double back = layer(2, 1.5, s.coating_thickness_nm, 2, 60, false).reflected;
  expect_fractions(at_the_gap(), 0, 0, back);
  s.efficiency = Curve::constant(0.25);
  expect_fractions(at_the_gap(), 0.25 * (1 - back), 0.75 * (1 - back), back);
  s.frustrated_transmission = false;
  expect_fractions(at_the_gap(), 0, 0, 1);
}

TEST(ThinFilm, FollowsItsCharacteristicMatrix) {
  ThinFilm film{{Curve::constant(2.7), Curve::constant(1.5)}, 20, Curve::constant(0.3), {}};
  for (const double angle : {0, 35, 60}) {
    for (const double twist : {0, 90}) {
      const auto [back, passed] = layer(1.5, {2.7, 1.5}, 20, 1, angle, twist > 0);
      const double taken = 1 - back - passed;
      expect_fractions(FaceExperiment{with(film), angle, twist, clear(1.5), clear(1)}.run(),
                       0.3 * taken, 0.7 * taken, back);
    }
  }
  film.transmissive = false;
  film.diffuse = Curve::constant(0.5);
  const double back = layer(1, {2.7, 1.5}, 20, 1.5, 0, true).reflected;
  const Result result = FaceExperiment{with(film)}.run();
  expect_fractions(result, 0.3 * (1 - back), 0.7 * (1 - back), back);
  EXPECT_TRUE(binomial(result.flagged(Process::diffuse), trials, back / 2));
}

TEST(ThinFilm, OfNoThicknessIsTheBareBoundary) {
  const ThinFilm film{{Curve::constant(2), Curve::constant(1)}, 0, {}, {}};
  for (const double angle : {30, 75}) {
    const Result thin = FaceExperiment{with(film), angle, 40}.run(),
                 bare = FaceExperiment{{}, angle, 40}.run();
    for (const float side : {-1.F, 1.F}) {
      const auto field = [side](const Result& result) {
        return std::find_if(result.final.begin(), result.final.end(),
                            [side](auto& s) { return s.direction.z * side > 0; })
            ->polarization;
      };
      EXPECT_LT(norm(cross(field(thin), field(bare))), 1e-5) << angle << " " << side;
    }
  }
}

TEST(AngleTable, IsLinearInAngleAndWavelength) {
  const AngleTable table{{{10, Curve::constant(0.4), {}, {}, {{300, 500}, {0.2, 0.6}}},
                          {50, {}, Curve::constant(0.2), Curve::constant(0.6), {}},
                          {70, {}, {}, Curve::constant(0.9), {}}}};
  const auto at_angle = [](const Surface& s, double angle) {
    return FaceExperiment{s, angle, 0, clear(1.5)}.run();
  };
  expect_fractions(at_angle(with(table), 0), 0.4, 0.2, 0);
  expect_fractions(at_angle(with(table), 20), 0.3, 0.2, 0.2);
  expect_fractions(at_angle(with(table), 80), 0, 0.1, 0.9);

  Geant4Surface s = unified(Type::dielectric_dichroic, Finish::polished);
  s.dichroic = {{{20, {}, {}, {}, Curve::constant(1)}, {22, {}, {}, {}, {}}}};
  expect_fractions(at_angle(with(s), 21.4), 0, 0, 0.5);
}

TEST(ShiftingSurface, EmitsToBothSides) {
  Surface surface = coating(0.1, 0.6, 0, 0.3);
  std::get<DefaultSurface>(surface.model).reemission = {
      {}, Curve::constant(0.5), {{450, 550}, {1, 1}}, 3, Delay::fixed};
  const Result result = FaceExperiment{surface, 30}.run();
  expect_fractions(result, 0.1, 0.3, 0.45);
  Samples wavelengths, heights;
  for (const PhotonState& s : result.final) {
    if ((s.flags & flag(Process::reemitted)) == 0) continue;
    wavelengths.push_back((s.wavelength - 450) / 100);
    heights.push_back((s.direction.z + 1) / 2);
    ASSERT_NEAR(s.time, 3 + 5 / speed_of_light, 1e-4);
    ASSERT_EQ(s.material, s.direction.z < 0 ? 1U : 0U);
  }
  EXPECT_TRUE(uniform({wavelengths, heights}));
}

TEST(BoundaryRules, Geant4DropsTheSignOfP) {
  for (const BoundaryRules rules : {BoundaryRules::aktis, BoundaryRules::geant4}) {
    Material air = clear(1);
    air.rules = rules;
    const auto product = [&](double twist) {
      const Vec3f field =
          FaceExperiment{{}, 40, twist, air, clear(1)}.run().final.at(0).polarization;
      return field.y * field.z;
    };
    EXPECT_NEAR(product(135) / product(45), rules == BoundaryRules::geant4 ? 1 : -1, 1e-5);
  }
}

TEST(Weights, LeaveEverySurfacesDetectionsUnbiased) {
  Geant4Surface metal = unified(Type::dielectric_metal, Finish::ground);
  metal.reflectivity = Curve::constant(0.6);
  metal.efficiency = Curve::constant(0.25);
  Surface shifter = coating(0.1, 0.6, 0.3);
  std::get<DefaultSurface>(shifter.model).reemission = {{}, {}, {{450, 550}, {1, 1}}};
  const AngleTable table{{{0, Curve::constant(0.1), Curve::constant(0.6), {}, {}}}};
  ThinFilm film;
  film.index.real = Curve::constant(4);
  film.thickness_nm = 25;
  film.efficiency = Curve::constant(0.25);
  film.transmissive = false;
  const std::pair<Surface, double> cases[] = {{coating(0.02, 0.38, 0.6), 0.05},
                                              {with(metal), 0.25},
                                              {shifter, 1. / 7},
                                              {with(table), 0.25},
                                              {with(film), 0.25}};
  for (const auto& [surface, expected] : cases) {
    Experiment e;
    e.place(Sphere{100}, e.add(clear(1)), {}, e.add(surface));
    e.sources = {point(trials)};
    e.settings.weighted = true;
    const Result result = e.run({true, false, false});
    Samples weights = each(result.hits, [](const Hit& hit) { return hit.weight; });
    EXPECT_GT(static_cast<double>(weights.size()), 2 * expected * trials);
    weights.resize(trials);
    EXPECT_TRUE(has_mean(weights, expected));
  }
}

TEST(UnmodelledSurface, IsRefusedByName) {
  Surface surface = with(UnmodelledSurface{"dielectric_LUT"});
  surface.name = "tape";
  EXPECT_THAT([&] { FaceExperiment{surface}.run(); },
              testing::ThrowsMessage<InputError>(testing::ContainsRegex("tape.*dielectric_LUT")));
}

}  // namespace
}  // namespace aktis::test
