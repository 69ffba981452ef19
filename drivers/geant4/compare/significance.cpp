#include "drivers/geant4/compare/significance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/assert.hpp"

namespace aktis::compare {
namespace {

/// Twice the log of the likelihood ratio between a Poisson rate for each and one for both.
double deviance(const Proportion& a, const Proportion& b) {
  const double rate = (a.count + b.count) / (a.trials + b.trials);
  const auto term = [rate](const Proportion& p) {
    return p.count > 0 ? p.count * std::log(p.count / (rate * p.trials)) : 0;
  };
  return std::max(0.0, 2 * (term(a) + term(b)));
}

double signed_root(double square, const Proportion& a, const Proportion& b) {
  return b.count * a.trials < a.count * b.trials ? -std::sqrt(square) : std::sqrt(square);
}

/// The inverse of erfc(x / sqrt 2), from the logarithm of the probability.
double sigmas_of(double log_probability) {
  constexpr double far = 30;
  const auto log_tail = [](double x) { return std::log(std::erfc(x / std::sqrt(2.0))); };
  if (log_probability < log_tail(far)) {
    return std::sqrt(far * far + 2 * (log_tail(far) - log_probability));
  }
  double low = 0, high = far;
  for (int i = 0; i < 50; ++i) {
    const double middle = (low + high) / 2;
    (log_tail(middle) > log_probability ? low : high) = middle;
  }
  return low;
}

/// The log of the chance that Kolmogorov's statistic exceeds x: 2 sum (-1)^(k-1) exp(-2 k^2 x^2).
double log_kolmogorov_tail(double x) {
  if (x < 0.2) return 0;
  double sum = 0;
  for (int k = 30; k >= 1; --k) sum = std::exp(-2 * (k * k - 1) * x * x) - sum;
  return std::min(0.0, std::log(2 * sum) - 2 * x * x);
}

double size_of(const std::vector<double>& values) { return static_cast<double>(values.size()); }

double moment(const std::vector<double>& values, double centre, int order) {
  double sum = 0;
  for (const double value : values) {
    double power = 1;
    for (int i = 0; i < order; ++i) power *= value - centre;
    sum += power;
  }
  return sum / size_of(values);
}

double mean(const std::vector<double>& values) {
  AKTIS_EXPECT(!values.empty());
  return values[0] + moment(values, values[0], 1);
}

/// The cumulative distributions of `early` at x and of `late` at x + slack, at the x where the
/// first exceeds the second most. Both samples are sorted.
std::pair<double, double> greatest_lead(const std::vector<double>& early,
                                        const std::vector<double>& late, double slack) {
  std::pair<double, double> best{1, 1};
  std::size_t passed = 0;
  for (std::size_t i = 0; i < early.size(); ++i) {
    while (passed < late.size() && late[passed] <= early[i] + slack) ++passed;
    const double first = static_cast<double>(i + 1) / size_of(early);
    const double second = static_cast<double>(passed) / size_of(late);
    if (first - second > best.first - best.second) best = {first, second};
  }
  return best;
}

}  // namespace

double binomial_sigmas(const Proportion& a, const Proportion& b) {
  const double misses = deviance({a.trials - a.count, a.trials}, {b.trials - b.count, b.trials});
  return signed_root(deviance(a, b) + misses, a, b);
}

double poisson_sigmas(const Proportion& a, const Proportion& b, double dispersion) {
  return signed_root(deviance(a, b) / dispersion, a, b);
}

TwoSamples::TwoSamples(std::vector<double> a, std::vector<double> b, double dispersion,
                       double resolution)
    : a_(std::move(a)),
      b_(std::move(b)),
      mean_a_(mean(a_)),
      mean_b_(mean(b_)),
      inverse_size_(dispersion * (1 / size_of(a_) + 1 / size_of(b_))),
      resolution_(resolution) {
  std::sort(a_.begin(), a_.end());
  std::sort(b_.begin(), b_.end());
}

double TwoSamples::pooled_moment(int order) const {
  return (size_of(a_) * moment(a_, mean_a_, order) + size_of(b_) * moment(b_, mean_b_, order)) /
         (size_of(a_) + size_of(b_));
}

TwoSamples::Result TwoSamples::result(double a, double b, double variance) const {
  return {a, b, a == b ? 0 : (b - a) / std::sqrt(variance + resolution_ * resolution_)};
}

TwoSamples::Result TwoSamples::means() const {
  return result(mean_a_, mean_b_, pooled_moment(2) * inverse_size_);
}

TwoSamples::Result TwoSamples::standard_deviations() const {
  // var(s) = (m4 - m2^2) / (4 m2 n), whose first order vanishes for two equal peaks: hence a floor.
  const double m2 = pooled_moment(2);
  const double variance = m2 > 0 ? std::max(pooled_moment(4) / m2 - m2, m2 / 4) / 4 : 0;
  return result(std::sqrt(moment(a_, mean_a_, 2)), std::sqrt(moment(b_, mean_b_, 2)),
                variance * inverse_size_);
}

TwoSamples::Result TwoSamples::distributions() const {
  const auto [a_ahead, b_behind] = greatest_lead(a_, b_, resolution_);
  const auto [b_ahead, a_behind] = greatest_lead(b_, a_, resolution_);
  Result found = a_ahead - b_behind > b_ahead - a_behind ? Result{a_ahead, b_behind}
                                                         : Result{a_behind, b_ahead};
  const double gap = found.b - found.a;
  const double sigmas = sigmas_of(log_kolmogorov_tail(std::abs(gap) / std::sqrt(inverse_size_)));
  found.sigmas = gap < 0 && sigmas > 0 ? -sigmas : sigmas;
  return found;
}

double sigma_limit(std::size_t tests, double probability) {
  return sigmas_of(std::log(probability / static_cast<double>(std::max<std::size_t>(tests, 1))));
}

}  // namespace aktis::compare
