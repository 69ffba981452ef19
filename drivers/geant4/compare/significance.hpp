// Tests of whether two samples come from one distribution. Each gives its two-sided p-value as the
// equivalent number of standard deviations of a normal variable, in "sigmas".
#pragma once

#include <cstddef>
#include <vector>

namespace aktis::compare {

struct Proportion {
  double count = 0, trials = 0;
};

/// The likelihood-ratio test, which holds for a few counts too. Positive if `b` is the larger.
double binomial_sigmas(const Proportion& a, const Proportion& b);
/// The same for counts whose variance is `dispersion` times their mean.
double poisson_sigmas(const Proportion& a, const Proportion& b, double dispersion);

/// Values of one quantity in two samples, neither of which is empty.
class TwoSamples {
 public:
  struct Result {
    double a = 0, b = 0, sigmas = 0;
  };

  /// Up to `dispersion` values may depend on each other. Differences within `resolution` are
  /// rounding.
  TwoSamples(std::vector<double> a, std::vector<double> b, double dispersion, double resolution);

  Result means() const;
  Result standard_deviations() const;
  /// The Kolmogorov-Smirnov test. `a` and `b` are the two cumulative distributions at the point
  /// where they differ most.
  Result distributions() const;

 private:
  /// The central moment of both samples as one, each about its own mean.
  double pooled_moment(int order) const;
  Result result(double a, double b, double variance) const;

  std::vector<double> a_, b_;  ///< sorted
  double mean_a_, mean_b_;
  double inverse_size_;  ///< the variance of the difference of means, over that of one value
  double resolution_;
};

/// The Bonferroni limit: the sigmas that any of `tests` results exceeds by chance with at most
/// this probability.
double sigma_limit(std::size_t tests, double probability);

}  // namespace aktis::compare
