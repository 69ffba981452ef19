// Vectors, rotations and elementary functions, against wider types and the C library.
#include <gtest/gtest.h>

#include <cfloat>
#include <random>

#include "tests/unit/core/probes.hpp"

namespace aktis::test {
namespace {

using Wide = Vec3<long double>;

// Reference operations, written out so that they share nothing with core/math/vec.hpp.
long double inner(const Wide& a, const Wide& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
long double length(const Wide& a) { return std::sqrt(inner(a, a)); }
Wide outer(const Wide& a, const Wide& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Wide mix(long double s, const Wide& a, long double t = 0, const Wide& b = {}) {
  return {s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z};
}
template <class T>
Wide wide(const Vec3<T>& a) {
  return {a.x, a.y, a.z};
}
template <class T>
long double distance(const Vec3<T>& a, const Wide& b) {
  return length(mix(1, wide(a), -1, b));
}

/// Rodrigues' formula.
Wide turned(const Wide& point, const Vec3d& axis, double degrees) {
  const Wide k = mix(1 / length(wide(axis)), wide(axis));
  const long double angle = degrees * std::acos(-1.L) / 180;
  return mix(1, mix(std::cos(angle), point, std::sin(angle), outer(k, point)),
             (1 - std::cos(angle)) * inner(k, point), k);
}

class Random {
 public:
  double between(double lower, double upper) {
    return lower + (upper - lower) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  Vec3d vector(double size) {
    return {between(-size, size), between(-size, size), between(-size, size)};
  }

 private:
  std::mt19937_64 engine_{5489};  // NOLINT(bugprone-random-generator-seed): the tests must repeat
};

std::vector<VectorProbe> vectors() {
  std::vector<VectorProbe> probes;
  for (const Vec3f& axis : {Vec3f{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1e-4F, 0, 1}, {1, 1, 1e-30F}}) {
    probes.push_back({axis, {1, 2, 3}, 2});
    probes.push_back({-axis, axis, -1});
  }
  Random random;
  const auto next = [&] { return cast<float>(random.vector(std::pow(10, random.between(-6, 9)))); };
  while (probes.size() < 20000) probes.push_back({next(), next(), next().x});
  return probes;
}

TEST(Vectors, AgreeWithAWiderTypeToTheirRounding) {
  const std::vector<VectorProbe> probes = vectors();
  const auto answers = evaluate(probes);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const VectorProbe::Answer& found = answers[i];
    const Wide a = wide(probes[i].a), b = wide(probes[i].b);
    const long double product = length(a) * length(b);
    const auto rounded_once = [](const Vec3f& vector, const Wide& exact) {
      return distance(vector, exact) <= FLT_EPSILON / 2 * length(exact);
    };
    ASSERT_TRUE(rounded_once(found.sum, mix(1, a, 1, b))) << i;
    ASSERT_TRUE(rounded_once(found.difference, mix(1, a, -1, b))) << i;
    ASSERT_TRUE(rounded_once(found.fused, mix(probes[i].scale, a, 1, b))) << i;
    ASSERT_LE(std::abs(found.dot - inner(a, b)), 1.5 * FLT_EPSILON * product) << i;
    ASSERT_LE(distance(found.cross, outer(a, b)), 1.5 * FLT_EPSILON * product) << i;
    ASSERT_LE(std::abs(found.norm / length(a) - 1), 1.25 * FLT_EPSILON) << i;
    ASSERT_LE(distance(found.unit, mix(1 / length(a), a)), 2.25 * FLT_EPSILON) << i;
  }
}

[[gnu::noinline]] void add_rounded(const Vec3d& a, double s, Vec3f& rounded, Vec3d& sum) {
  const Vec3f single = cast<float>(s * a);
  rounded = single;
  sum = fma(s, cast<double>(single), sum);
}

TEST(Vectors, KeepTheirRoundingThroughTheOptimiser) {
  const volatile double one = 1;
  Vec3f rounded;
  Vec3d sum;
  add_rounded({0.1, 0.2, 0.3}, one, rounded, sum);
  EXPECT_TRUE(sum == (Vec3d{0.1F, 0.2F, 0.3F}));
}

TEST(Vectors, TangentsMakeARightHandedFrame) {
  for (const VectorProbe::Answer& found : evaluate(vectors())) {
    const Wide u = wide(found.tangents.u), v = wide(found.tangents.v);
    ASSERT_LE(std::abs(length(u) - 1), 4 * FLT_EPSILON);
    ASSERT_LE(std::abs(length(v) - 1), 4 * FLT_EPSILON);
    ASSERT_LE(distance(found.unit, outer(u, v)), 4 * FLT_EPSILON);
  }
}

TEST(Rotations, FollowRodriguesFormula) {
  struct Turn {
    Vec3d axis;
    double degrees;
  };
  Random random;
  std::vector<Turn> turns{{{1e-200, 0, -2e-200}, 30}, {{1e200, 1e200, 0}, -720.5}};
  while (turns.size() < 2000) turns.push_back({random.vector(5), random.between(-800, 800)});
  const Turn first{{1, -2, 3}, 77};
  std::vector<RotationProbe> probes;
  probes.reserve(turns.size());
  for (const Turn& turn : turns) {
    probes.push_back({{rotation_about(turn.axis, turn.degrees), random.vector(1)},
                      rotation_about(first.axis, first.degrees),
                      random.vector(1)});
  }
  const auto answers = evaluate(probes);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const RotationProbe::Answer& found = answers[i];
    const auto forth = [&](const Wide& p) { return turned(p, turns[i].axis, turns[i].degrees); };
    const auto back = [&](const Wide& p) { return turned(p, turns[i].axis, -turns[i].degrees); };
    const Wide point = wide(probes[i].point), shift = wide(probes[i].transform.position);
    constexpr double error = 16 * DBL_EPSILON;
    ASSERT_LE(distance(found.outer, mix(1, forth(point), 1, shift)), error) << i;
    ASSERT_LE(distance(found.local, back(mix(1, point, -1, shift))), error) << i;
    ASSERT_LE(distance(found.after_first, forth(turned(point, first.axis, first.degrees))), error);
    ASSERT_LE(distance(found.inverted, back(point)), error) << i;
    ASSERT_LE(distance(found.in_float, forth(point)), 4 * FLT_EPSILON) << i;
    ASSERT_LE(distance(found.back_in_float, back(point)), 4 * FLT_EPSILON) << i;
  }
}

TEST(Rotations, QuarterTurnsAreExactAndRightHanded) {
  const Vec3d point{1, 2, 3};
  EXPECT_EQ(rotation_about({0, 0, 5}, 90) * point, (Vec3d{-2, 1, 3}));
  EXPECT_EQ(rotation_about({1, 0, 0}, -270) * point, (Vec3d{1, -3, 2}));
  EXPECT_EQ(rotation_about({0, -1, 0}, 540) * point, (Vec3d{-1, 2, -3}));
  EXPECT_EQ(rotation_about({1, 2, 3}, 360e6) * point, point);
}

TEST(Rotations, TransformsComposeInnerFirstAndInvert) {
  const Transform first{rotation_about({0, 0, 1}, 90), {1, 0, 0}};
  const Transform second{rotation_about({1, 0, 0}, 90), {0, 0, 10}};
  EXPECT_EQ((second * first).to_outer({1, 2, 3}), (Vec3d{-1, -3, 11}));
  EXPECT_EQ(inverse(second * first).to_outer({-1, -3, 11}), (Vec3d{1, 2, 3}));
}

TEST(Rotations, OrthonormalizingRemovesAStretch) {
  const Rotation<double> exact = rotation_about({2, -1, 4}, 33);
  const Rotation<double> symmetric{{1.02, 0.01, 0}, {0.01, 0.97, -0.02}, {0, -0.02, 1.01}};
  EXPECT_GT(orthonormality_error(exact * symmetric), 0.01);
  const Rotation<double> found = orthonormalized(exact * symmetric);
  EXPECT_LE(distance(found.x, wide(exact.x)) + distance(found.y, wide(exact.y)) +
                distance(found.z, wide(exact.z)),
            8 * DBL_EPSILON);
  EXPECT_TRUE(std::isinf(orthonormality_error({exact.y, exact.x, exact.z})));
}

TEST(Elementary, LogarithmIsWithinTwoUnitsInTheLastPlace) {
  std::vector<LogarithmProbe> probes{{FLT_MAX}, {0x1p-33F}, {1 - 0x1p-24F}, {1}};
  const auto add = [&](float lower, float upper, std::uint32_t stride) {
    for (auto i = bit_cast<std::uint32_t>(lower); i < bit_cast<std::uint32_t>(upper); i += stride) {
      probes.push_back({bit_cast<float>(i)});
    }
  };
  add(FLT_MIN, FLT_MAX, 9973);
  add(0.5F, 2, 7);
  const std::vector<float> answers = evaluate(probes);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const double exact = std::log(static_cast<double>(probes[i].x));
    const double unit = exact == 0 ? 0 : std::ldexp(FLT_EPSILON, std::ilogb(exact));
    ASSERT_NEAR(answers[i], exact, 2 * unit) << std::hexfloat << probes[i].x;
  }
}

TEST(Elementary, AzimuthIsWithinItsStatedError) {
  std::vector<AzimuthProbe> probes;
  for (int eighth = 0; eighth <= 8; ++eighth) probes.push_back({static_cast<float>(eighth) / 8});
  for (int i = 1; i < 1 << 24; i += 11) probes.push_back({static_cast<float>(i) * 0x1p-24F});
  const std::vector<Azimuth> answers = evaluate(probes);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    ASSERT_NEAR(answers[i].cos, std::cos(2 * pi * probes[i].turn), 1.5e-7) << probes[i].turn;
    ASSERT_NEAR(answers[i].sin, std::sin(2 * pi * probes[i].turn), 1.5e-7) << probes[i].turn;
  }
}

}  // namespace
}  // namespace aktis::test
