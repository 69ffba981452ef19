// Curves as kernels read them, against the curves as they were given.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/experiment.hpp"
#include "tests/unit/core/probes.hpp"

namespace aktis::test {
namespace {

using Found = MediumProbe::Answer;

Material with_index(const Curve& index) { return {"", index, {}, {}, {}}; }

Found look_up(const Material& material, double wavelength, Velocity velocity = Velocity::group) {
  return evaluate<MediumProbe>({{0, static_cast<float>(wavelength)}},
                               {{material}, {}, velocity})[0];
}

/// Probes each material from far below every table to far above, and at and beside each point.
std::vector<MediumProbe> sweep(const std::vector<Curve>& curves) {
  std::vector<float> places{1e-3F, 1e7F};
  for (int i = 0; i < 4000; ++i) places.push_back(50 * std::pow(1.0015F, static_cast<float>(i)));
  for (const Curve& curve : curves) {
    for (const double nm : curve.wavelengths()) {
      const auto x = static_cast<float>(nm);
      places.insert(places.end(), {std::nextafter(x, 0.F), x, std::nextafter(x, 2 * x)});
    }
  }
  std::vector<MediumProbe> probes;
  for (std::uint32_t i = 0; i < curves.size(); ++i) {
    for (const float nm : places) probes.push_back({i, nm});
  }
  return probes;
}

/// `found` is the curve's value at a wavelength within float rounding of the one asked for.
testing::AssertionResult on_curve(double found, const Curve& curve, double wavelength) {
  const double lower = wavelength * (1 - 2e-7), upper = wavelength * (1 + 2e-7);
  std::vector<double> values{curve.at(lower), curve.at(upper)};
  for (const double nm : curve.wavelengths()) {
    if (nm > lower && nm < upper) values.push_back(curve.at(nm));
  }
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  if (found >= *least * (1 - 1e-6) && found <= *most * (1 + 1e-6)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << found << " for " << curve.at(wavelength) << " at " << wavelength << " nm";
}

/// Puts the curves on one grid, and checks each as an index, as a length and as a coefficient.
void expect_faithful(const std::vector<Curve>& curves) {
  const std::vector<MediumProbe> probes = sweep(curves);
  for (const bool coefficient : {false, true}) {
    std::vector<Material> materials;
    materials.reserve(curves.size());
    for (const Curve& curve : curves) {
      materials.push_back({"", curve, Curve{curve.x, curve.y, curve.axis, coefficient}, {}, {}});
    }
    const std::vector<Found> found = evaluate(probes, {materials, {}, Velocity::group});
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const auto [material, nm] = probes[i];
      const double given = coefficient ? found[i].absorption : 1.0 / found[i].absorption;
      ASSERT_TRUE(on_curve(found[i].index, curves[material], nm)) << "curve " << material;
      ASSERT_TRUE(on_curve(given, curves[material], nm)) << "curve " << material;
    }
  }
}

TEST(Curves, AreLinearAlongTheirOwnAxisAndConstantBeyond) {
  const Curve by_wavelength{{300, 400, 600}, {1, 3, 2}};
  EXPECT_DOUBLE_EQ(by_wavelength.at(325), 1.5);
  EXPECT_DOUBLE_EQ(by_wavelength.at(500), 2.5);
  EXPECT_EQ(by_wavelength.at(10), 1);
  EXPECT_EQ(by_wavelength.at(1e4), 2);
  const Curve by_energy{{2, 4}, {10, 20}, Axis::energy};
  EXPECT_NEAR(by_energy.at(413.280661), 15, 1e-7);  // 3 eV
  EXPECT_EQ(by_energy.at(100), 20);
  EXPECT_EQ(by_energy.at(700), 10);
}

TEST(Curves, KeepTheirValuesOnAGridThatTheyShare) {
  Curve dense{{}, {}};
  for (int i = 0; i < 500; ++i) {
    dense.x.push_back(400 + 0.001 * i);
    dense.y.push_back(2 + std::sin(i / 20.));
  }
  expect_faithful({dense,
                   Curve::constant(1.33),
                   {{500}, {7}},
                   {{300, 400, 600}, {1, 3, 2}},
                   {{1.5, 3.1, 9.7}, {1.2, 1.4, 2.5}, Axis::energy},
                   {{100, 430, 5000}, {1e-3, 1e7, 1e-3}},
                   {{0.5, 12}, {4000, 2}, Axis::energy}});
}

TEST(Curves, NeedNoGridIfAllAreConstant) {
  expect_faithful({Curve::constant(1), {{300, 600}, {1.5, 1.5}}});
}

TEST(Curves, MayReachIntoTheRadioBand) {
  expect_faithful({{{10, 300, 400, 4200, 1e5, 1e10}, {1, 2, 1.5, 3, 2, 9}},
                   {{1e-8, 1e-7, 3, 4}, {5, 4, 1, 2}, Axis::energy}});
}

TEST(Curves, KeepANarrowStep) {
  expect_faithful({{{300, 400, 400.001, 600}, {1, 1, 5, 5}},
                   {{2, 2.5, 2.50001, 4}, {1, 1, 5, 5}, Axis::energy}});
}

TEST(Curves, KeepAStepBelowFloatResolution) {
  expect_faithful({{{300, 400, 400.000001, 600}, {1, 1, 5, 5}}});
  expect_faithful({{{300, 300.000001, 600, 600.000001}, {1, 2, 3, 4}}});
  expect_faithful({{{400, 400.000001}, {1, 5}}});
  expect_faithful({{{2, 2.5, 2.5 + 1e-12, 4}, {1, 1, 5, 5}, Axis::energy}});
}

TEST(Lengths, AddAsReciprocals) {
  const Curve line{{400, 500}, {1, 1}};
  const Curve half = Curve::constant(0.5);
  const Material material{"",
                          Curve::constant(1),
                          Curve{{300, 500}, {10, 30}},
                          Curve{{300, 500}, {0.1, 0.3}, Axis::wavelength, true},
                          {{Curve::constant(4), half, line}, {Curve::constant(8), half, line}}};
  EXPECT_FLOAT_EQ(look_up(material, 400).attenuation, 1. / 20 + 0.2 + 1. / 4 + 1. / 8);
}

TEST(Lengths, MayBeMissingOrZeroOrHuge) {
  EXPECT_EQ(look_up(clear(1), 400).attenuation, 0);
  Material material = clear(1);
  material.absorption_length = material.rayleigh_length = Curve{{300, 500}, {0, 1e300}};
  EXPECT_GT(look_up(material, 300).attenuation, 1e20);
  EXPECT_TRUE(std::isfinite(look_up(material, 300).attenuation));
  EXPECT_LT(look_up(material, 400).attenuation, 1e-20);
}

double speed(const Curve& index, double energy, Velocity velocity = Velocity::group) {
  return 1 / look_up(with_index(index), hc / energy, velocity).inverse_speed;
}

constexpr double c = 299.792458;
constexpr double speed_error = 1e-4;  // mm/ns

TEST(Speed, GroupVelocityHasGeant4sNodes) {
  const double first = c / (1.30 + 0.02 / std::log(3. / 2));
  const double at_2_5 = c / (1.31 + 0.02 / std::log(3. / 2));
  const double at_4 = c / (1.36 + 0.08 / std::log(5. / 3));
  const double last = c / (1.50 + 0.10 / std::log(6. / 5));
  const std::vector<std::pair<double, double>> expected{{1, first},
                                                        {2, first},
                                                        {2.25, (first + at_2_5) / 2},
                                                        {2.5, at_2_5},
                                                        {3, (2 * at_2_5 + at_4) / 3},
                                                        {4, at_4},
                                                        {5.5, (at_4 + 3 * last) / 4},
                                                        {6, last},
                                                        {9, last}};
  const Curve by_energy{{2, 3, 5, 6}, {1.30, 1.32, 1.40, 1.50}, Axis::energy};
  const Curve by_wavelength{{hc / 6, hc / 5, hc / 3, hc / 2}, {1.50, 1.40, 1.32, 1.30}};
  for (const auto& [energy, velocity] : expected) {
    EXPECT_NEAR(speed(by_energy, energy), velocity, speed_error) << energy;
    EXPECT_NEAR(speed(by_wavelength, energy), velocity, speed_error) << energy;
  }
}

TEST(Speed, GroupVelocityIsAtMostThePhaseVelocity) {
  const Curve anomalous{{2, 3, 4}, {1.6, 1.5, 1.1}, Axis::energy};
  EXPECT_NEAR(speed(anomalous, 2), c / 1.6, speed_error);
  EXPECT_NEAR(speed(anomalous, 2.5), c / 1.55, speed_error);
  EXPECT_NEAR(speed(anomalous, 4), c / 1.1, speed_error);  // n + dn / d ln E is negative here
  EXPECT_NEAR(speed(Curve::constant(1.5), 3), c / 1.5, speed_error);
}

TEST(Speed, GroupVelocityOfAFineTableIsThatOfCauchysFormula) {
  const auto dispersion = [](double nm) { return 4200 / (nm * nm); };
  Curve index{{}, {}};
  for (int nm = 300; nm <= 700; ++nm) {
    index.x.push_back(nm);
    index.y.push_back(1.5 + dispersion(nm));
  }
  for (const double nm : {320.0, 405.3, 650.7}) {
    EXPECT_NEAR(speed(index, hc / nm), c / (1.5 + 3 * dispersion(nm)), 1e-3) << nm;
  }
}

TEST(Speed, PhaseVelocityIsCOverN) {
  EXPECT_NEAR(speed({{2, 4}, {1.3, 1.5}, Axis::energy}, 3, Velocity::phase), c / 1.4, speed_error);
}

}  // namespace
}  // namespace aktis::test
