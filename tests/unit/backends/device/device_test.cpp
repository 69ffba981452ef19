// What the kernels take for granted of a compiler and a device. On a new one, look here first.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "tests/support/experiment.hpp"
#include "tests/unit/backends/device/device_probes.hpp"

namespace aktis::test {
namespace {

template <class Real>
class Arithmetic : public testing::Test {};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Arithmetic, Reals, );

TYPED_TEST(Arithmetic, FusesOnlyWhenAsked) {
  const TypeParam ulp = std::numeric_limits<TypeParam>::epsilon();
  for (const std::string& backend : backends()) {
    const auto outcome = calculate<TypeParam>(backend, {{1 + ulp, 1 - ulp, -1}}).front();
    EXPECT_EQ(outcome.unfused, 0) << backend;
    EXPECT_EQ(outcome.fused, -ulp * ulp) << backend;
  }
}

TYPED_TEST(Arithmetic, KeepsSubnormalNumbers) {
  const TypeParam least = std::numeric_limits<TypeParam>::min();
  for (const std::string& backend : backends()) {
    const auto outcomes = calculate<TypeParam>(backend, {{least, 4, 0}, {least / 4, 4, 0}});
    EXPECT_EQ(4 * outcomes[0].quotient, least) << backend;
    EXPECT_EQ(outcomes[1].unfused, least) << backend;
    EXPECT_EQ(outcomes[1].fused, least) << backend;
    EXPECT_EQ(2 * outcomes[1].root, std::sqrt(least)) << backend;
  }
}

TYPED_TEST(Arithmetic, RoundsAsTheHostDoes) {
  using Limits = std::numeric_limits<TypeParam>;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<TypeParam> mantissa(1, 2);
  std::uniform_int_distribution<int> exponent(Limits::min_exponent - Limits::digits,
                                              Limits::max_exponent - 2);
  const auto draw = [&] {
    const TypeParam value = random() % 2 == 0 ? mantissa(random) : -mantissa(random);
    return random() % 2 == 0 ? value : std::ldexp(value, exponent(random));
  };
  std::vector<Operands<TypeParam>> operands(100'000);
  for (auto& each : operands) each = {draw(), draw(), draw()};

  for (const std::string& backend : backends()) {
    const auto outcomes = calculate(backend, operands);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto [a, b, c] = operands[i];
      ASSERT_EQ(outcomes[i].quotient, a / b) << backend;
      ASSERT_EQ(outcomes[i].root, std::sqrt(std::fabs(a))) << backend;
      ASSERT_EQ(outcomes[i].unfused, a * b + c) << backend;
      ASSERT_EQ(outcomes[i].fused, std::fma(a, b, c)) << backend;
    }
  }
}

void expect_each_number_once(std::vector<std::uint32_t> old_values) {
  std::vector<std::uint32_t> numbers(old_values.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::sort(old_values.begin(), old_values.end());
  EXPECT_EQ(old_values, numbers);
}

void expect_counts(const WarpProbe& probe, std::uint32_t lanes) {
  EXPECT_EQ(probe.count_of_none, 0U);
  EXPECT_EQ(probe.count_of_all, lanes);
  EXPECT_GE(probe.count_of_extras, probe.wants_extra ? 1 : 0);
  EXPECT_LE(probe.count_of_extras, probe.wants_extra ? lanes : lanes - 1);
}

TEST(Warps, NumberAndCountATeamsThreads) {
  std::mt19937 random(1);
  for (const std::string& backend : backends()) {
    SCOPED_TRACE(backend);
    const TeamShape shape = team_shape(backend);
    for (const double share : {0., 0.03, 0.5, 0.97, 1.}) {
      std::vector<WarpProbe> probes(std::size_t{shape.lanes} * shape.warps);
      for (WarpProbe& probe : probes) {
        probe.chooses = random() % (WarpProbe::choices + 1);
        probe.wants_extra = std::bernoulli_distribution(share)(random);
      }
      probes = probe_team(backend, probes);

      std::vector<std::vector<std::uint32_t>> old_values(WarpProbe::choices + 1);
      for (std::size_t rank = 0; rank < probes.size(); ++rank) {
        const WarpProbe& probe = probes[rank];
        EXPECT_EQ(probe.index, rank % shape.lanes);
        expect_counts(probe, shape.lanes);
        if (probe.chooses < WarpProbe::choices) old_values[probe.chooses].push_back(probe.chosen);
        if (probe.wants_extra) old_values.back().push_back(probe.extra);
      }
      for (const auto& of_one_counter : old_values) expect_each_number_once(of_one_counter);
    }
  }
}

TEST(Memory, ThatIsExhaustedBringsAdvice) {
  for (const std::string& backend : backends()) {
    const bool gpu = backend != "serial" && backend != "openmp";
    EXPECT_THAT([&] { allocate_bytes(backend, std::size_t{1} << 60U); },
                testing::ThrowsMessage<std::bad_alloc>(testing::StrEq(OutOfMemory(gpu).what())));
    EXPECT_NO_THROW(allocate_bytes(backend, 1000));
  }
}

}  // namespace
}  // namespace aktis::test
