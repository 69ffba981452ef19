#include "tests/support/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace aktis::test {
namespace {

constexpr double most_deviations = 4.5;

testing::AssertionResult within(double found, double expected, double error) {
  if (std::abs(found - expected) <= most_deviations * error) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "found " << found << ", expected " << expected << " +- " << error;
}

}  // namespace

testing::AssertionResult uniform(const std::vector<Samples>& columns) {
  const std::size_t bins = std::vector<std::size_t>{64, 12, 6, 4, 3}.at(columns.size() - 1);
  const auto cells = static_cast<std::size_t>(std::lround(std::pow(bins, columns.size())));
  const std::size_t rows = columns[0].size();
  if (rows < 10 * cells) return testing::AssertionFailure() << "only " << rows << " samples";

  std::vector<double> counts(cells);
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t cell = 0;
    for (const Samples& column : columns) {
      const double u = column.at(row);
      constexpr double rounding = 1e-5;
      if (!(std::abs(u - 0.5) <= 0.5 + rounding)) {
        return testing::AssertionFailure() << "sample " << row << " is " << u;
      }
      const auto bin = static_cast<std::size_t>(std::max(u, 0.0) * static_cast<double>(bins));
      cell = cell * bins + std::min(bin, bins - 1);
    }
    ++counts[cell];
  }
  const double expected = static_cast<double>(rows) / static_cast<double>(cells);
  double chi_square = 0;
  for (const double count : counts) chi_square += std::pow(count - expected, 2) / expected;

  // Wilson and Hilferty: the cube root of chi-square is very nearly normal.
  const auto freedom = static_cast<double>(cells - 1);
  const double variance = 2 / (9 * freedom);
  return within(std::cbrt(chi_square / freedom), 1 - variance, std::sqrt(variance))
         << "; chi-square is " << chi_square << " for " << freedom << " degrees of freedom";
}

testing::AssertionResult binomial(std::uint64_t count, std::uint64_t trials, double probability) {
  if (trials == 0) return testing::AssertionFailure() << "no trials";
  const double expected = static_cast<double>(trials) * probability;
  return within(static_cast<double>(count), expected, std::sqrt(expected * (1 - probability)));
}

testing::AssertionResult has_mean(const Samples& samples, double expected) {
  const auto n = static_cast<double>(samples.size());
  if (n < 100) return testing::AssertionFailure() << "only " << n << " samples";
  double mean = 0, variance = 0;
  for (const double x : samples) mean += x / n;
  for (const double x : samples) variance += (x - mean) * (x - mean) / (n - 1);
  return within(mean, expected, std::sqrt(variance / n));
}

}  // namespace aktis::test
