// Random numbers, and the distributions that are made from them.
#include <gtest/gtest.h>

#include <array>
#include <set>

#include "tests/support/statistics.hpp"
#include "tests/unit/core/probes.hpp"

namespace aktis::test {
namespace {

constexpr std::size_t many = 400'000;
constexpr float last_uniform = 1 - 0x1p-24F;
constexpr float Uniforms::*uniform_members[] = {&Uniforms::a, &Uniforms::b, &Uniforms::c,
                                                &Uniforms::d, &Uniforms::open};

Samples column(const std::vector<Uniforms>& blocks, float Uniforms::*member) {
  return each(blocks, [&](const Uniforms& u) { return u.*member; });
}

// The three philox4x32 vectors of ten rounds in Random123's kat_vectors.
TEST(Philox, GivesItsPublishedAnswers) {
  const std::vector<PhiloxWords> found = evaluate<PhiloxProbe>(
      {{{0, 0, 0, 0}, 0},
       {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff}, 0xffffffffffffffff},
       {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822}});
  using Four = std::array<std::uint32_t, 4>;
  EXPECT_EQ(bit_cast<Four>(found[0]), (Four{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(bit_cast<Four>(found[1]), (Four{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(bit_cast<Four>(found[2]), (Four{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Uniforms, StayWithinTheirRanges) {
  const std::vector<Uniforms> ends =
      evaluate<UniformsProbe>({{{0, 0, 0, 0}}, {{~0U, ~0U, ~0U, ~0U}}});
  for (const auto member : uniform_members) {
    EXPECT_EQ(ends[0].*member, member == &Uniforms::open ? 0x1p-33F : 0);
    EXPECT_EQ(ends[1].*member, last_uniform);
  }
}

TEST(Uniforms, EachBitOfABlockFeedsOneNumber) {
  std::vector<UniformsProbe> probes;
  for (unsigned bit = 0; bit < 128; ++bit) {
    std::array<std::uint32_t, 4> words{};
    words.at(bit / 32) = 1U << bit % 32;
    probes.push_back({bit_cast<PhiloxWords>(words)});
  }
  std::set<std::pair<int, float>> changes;
  for (const Uniforms& u : evaluate(probes)) {
    int changed = 0;
    for (int i = 0; i < 5; ++i) {
      if (u.*uniform_members[i] > 0x1p-33F)
        changed += changes.insert({i, u.*uniform_members[i]}).second ? 1 : 2;
    }
    EXPECT_EQ(changed, 1);
  }
}

TEST(Uniforms, TheFiveNumbersOfABlockAreUniformAndIndependent) {
  const std::vector<Uniforms> blocks = draw(many);
  std::vector<Samples> columns;
  for (const auto member : uniform_members) {
    const Samples next = column(blocks, member);
    EXPECT_TRUE(uniform({next}));
    for (const Samples& earlier : columns) EXPECT_TRUE(uniform({earlier, next}));
    columns.push_back(next);
  }
  EXPECT_TRUE(uniform(columns));
}

TEST(Uniforms, EveryPartOfAnIdentityGivesAnotherStream) {
  constexpr std::uint64_t bit32 = 1ULL << 32U;
  const std::vector<DrawProbe> identities{
      {0, {0, 0}, 0, 0},     {1, {0, 0}, 0, 0},           {bit32, {0, 0}, 0, 0},
      {0, {bit32, 0}, 0, 0}, {0, {1ULL << 47U, 0}, 0, 0}, {0, {0, 1}, 0, 0},
      {0, {0, 0}, 1, 0},     {0, {0, 0}, 0, 1},           {0, {0, 0}, 0, 1U << 15U}};
  std::vector<Samples> streams;
  for (const DrawProbe& identity : identities) {
    std::vector<DrawProbe> probes(20000, identity);
    for (std::size_t i = 0; i < probes.size(); ++i) probes[i].id.photon += i;
    const Samples next = column(evaluate(probes), &Uniforms::a);
    for (const Samples& earlier : streams) EXPECT_TRUE(uniform({earlier, next})) << streams.size();
    streams.push_back(next);
  }
}

using Sampled = SamplerProbe::Answer;

std::vector<Sampled> sample(const Light& light) {
  std::vector<SamplerProbe> probes;
  for (const Uniforms& u : draw(many)) probes.push_back({light, u});
  return evaluate(probes);
}

double cosine(const Vec3f& a, const Vec3f& b) { return dot(cast<double>(a), cast<double>(b)); }

/// The angle of `v` about `axis`, from the side of `zero`, in turns.
double turn(const Vec3f& v, const Vec3f& axis, const Vec3f& zero) {
  const Vec3f y = cross(axis, zero);
  return 0.5 + std::atan2(cosine(v, y), cosine(v, cross(y, axis))) / (2 * pi);
}

const Light slanted{{2.F / 7, -3.F / 7, -6.F / 7}, {3.F / 7, 6.F / 7, -2.F / 7}};
const std::vector<Light> lights{slanted, {{0, 0, -1}, {1, 0, 0}}, {{1, 0, 0}, {0, 0, 1}}};

/// The cosine to the frame's direction follows `cumulative`; the azimuth and the angle of
/// polarisation are uniform; and all three are independent.
void expect_unpolarised(const std::vector<Sampled>& samples, Light Sampled::*member,
                        const Light& frame, double (*cumulative)(double)) {
  const Vec3f& axis = frame.direction;
  std::vector<Samples> columns(3);
  for (const Sampled& sample : samples) {
    const Light& light = sample.*member;
    columns[0].push_back(cumulative(cosine(light.direction, axis)));
    columns[1].push_back(turn(light.direction, axis, frame.polarization));
    columns[2].push_back(turn(light.polarization, light.direction, axis));
  }
  for (const Samples& one : columns) EXPECT_TRUE(uniform({one}));
  EXPECT_TRUE(uniform(columns));
}

TEST(Samplers, IsotropicLightIsUniformAboutAnyAxis) {
  const std::vector<Sampled> samples = sample(slanted);
  for (const Light& frame : lights) {
    expect_unpolarised(samples, &Sampled::isotropic, frame, [](double c) { return (1 + c) / 2; });
  }
}

TEST(Samplers, DiffuseLightFollowsLambertsLaw) {
  for (const Light& frame : lights) {
    expect_unpolarised(sample(frame), &Sampled::lambertian, frame,
                       [](double c) { return c * std::abs(c); });
  }
}

TEST(Samplers, RayleighScatteringIsThatOfADipole) {
  for (const Light& before : lights) {
    const std::vector<Sampled> samples = sample(before);
    const Samples polar = each(samples, [&](const Sampled& s) {
      const double m = cosine(s.rayleigh.direction, before.polarization);
      return (2 + 3 * m - m * m * m) / 4;
    });
    const Samples about = each(samples, [&](const Sampled& s) {
      return turn(s.rayleigh.direction, before.polarization, before.direction);
    });
    // Over all azimuths the scattering angle has the familiar density 3/8 (1 + cos^2).
    const Samples scattering = each(samples, [&](const Sampled& s) {
      const double c = cosine(s.rayleigh.direction, before.direction);
      return (4 + 3 * c + c * c * c) / 8;
    });
    EXPECT_TRUE(uniform({polar}));
    EXPECT_TRUE(uniform({polar, about}));
    EXPECT_TRUE(uniform({scattering}));
    for (const Sampled& s : samples) {
      const Vec3f out_of_plane = cross(s.rayleigh.direction, before.polarization);
      ASSERT_NEAR(cosine(s.rayleigh.polarization, out_of_plane), 0, 1e-6);
    }
  }
}

TEST(Samplers, ExponentialHasItsShapeAndItsTail) {
  const std::vector<Sampled> samples = sample(slanted);
  EXPECT_TRUE(uniform({each(samples, [](const Sampled& s) { return std::exp(-s.exponential); })}));
  std::uint64_t far = 0;
  for (const Sampled& s : samples) far += s.exponential > 8 ? 1 : 0;
  EXPECT_TRUE(binomial(far, many, std::exp(-8)));
}

TEST(Samplers, GiveValidLightAtTheEndsOfTheirUniforms) {
  const float ends[] = {0, 0x1p-24F, 0.5F, last_uniform};
  std::vector<SamplerProbe> probes;
  for (const Light& light : lights) {
    for (unsigned i = 0; i < 512; ++i) {
      const auto end = [&](unsigned digit) { return ends[i >> 2 * digit & 3U]; };
      probes.push_back(
          {light, {end(0), end(1), end(2), end(3), i < 256 ? 0x1p-33F : last_uniform}});
    }
  }
  for (const Uniforms& u : draw(20000)) probes.push_back({slanted, u});
  const std::vector<Sampled> samples = evaluate(probes);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Sampled& s = samples[i];
    for (const Light& light : {s.isotropic, s.lambertian, s.rayleigh}) {
      ASSERT_NEAR(norm(light.direction), 1, 1e-6) << i;
      ASSERT_NEAR(norm(light.polarization), 1, 1e-6) << i;
      ASSERT_NEAR(cosine(light.direction, light.polarization), 0, 1e-6) << i;
    }
    ASSERT_GT(cosine(s.lambertian.direction, probes[i].light.direction), 1e-4) << i;
    ASSERT_GT(s.exponential, 0) << i;
    ASSERT_LT(s.exponential, 23) << i;
  }
}

/// The area under a spectrum up to `x` on its own axis.
double area(const Curve& density, double x) {
  double sum = 0;
  for (std::size_t i = 1; i < density.x.size() && density.x[i - 1] < x; ++i) {
    const double width = std::min(x, density.x[i]) - density.x[i - 1];
    const double slope = (density.y[i] - density.y[i - 1]) / (density.x[i] - density.x[i - 1]);
    sum += width * (density.y[i - 1] + slope * width / 2);
  }
  return sum;
}

std::vector<float> wavelengths(const OpticsTables& tables, SpectrumRef spectrum) {
  std::vector<SpectrumProbe> probes{{spectrum, 0}, {spectrum, last_uniform}};
  for (const Uniforms& u : draw(many / 4)) probes.push_back({spectrum, u.d});
  return evaluate(probes, tables);
}

TEST(Spectra, AreDensitiesAlongTheirOwnAxis) {
  Curve fine{{}, {}};
  for (int i = 0; i <= 1000; ++i) {
    fine.x.push_back(200 + 0.5 * i);
    fine.y.push_back(1e-40 * (1.1 + std::sin(i / 30.)));
  }
  const std::vector<Curve> spectra{
      fine,
      {{300, 600}, {0, 5}},
      {{300, 600}, {1e60, 0}},
      {{200, 300, 310, 400, 450, 451, 500, 800}, {0, 0, 3, 0, 0, 2, 1, 1}},
      {{1.5, 6}, {1, 1}, Axis::energy},
      {{2, 2.5, 3, 4, 9.7, 9.8}, {1, 4, 0, 0, 0.5, 0}, Axis::energy}};
  OpticsTables tables({}, {}, Velocity::group);
  for (const Curve& density : spectra) {
    const std::vector<float> found = wavelengths(tables, tables.add_spectrum(density));
    const Samples places =
        each(found, [&](double nm) { return density.axis == Axis::energy ? hc / nm : nm; });
    const double total = area(density, density.x.back());
    EXPECT_TRUE(uniform({each(places, [&](double x) { return area(density, x) / total; })}));
    for (const double x : places) {
      ASSERT_GT(area(density, x * (1 + 1e-6)), area(density, x * (1 - 1e-6))) << "dark at " << x;
    }
  }
}

TEST(Spectra, ARangeIsUniformAndALineIsExact) {
  OpticsTables tables({}, {}, Velocity::group);
  const SpectrumRef range = tables.add_spectrum(UniformWavelength{300, 700});
  const SpectrumRef line = tables.add_spectrum(UniformWavelength{127.3, 127.3});
  EXPECT_TRUE(
      uniform({each(wavelengths(tables, range), [](double x) { return (x - 300) / 400; })}));
  for (const float found : wavelengths(tables, line)) ASSERT_EQ(found, 127.3F);
}

}  // namespace
}  // namespace aktis::test
