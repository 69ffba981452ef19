// Tests of whether two samples come from one distribution. Each gives a number of standard
// deviations: that of a normal variable which strays as far, to either side, by chance as seldom.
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
  /// The Kolmogorov-Smirnov test: the shares of the values up to where these differ most.
  Result distributions() const;

 private:
  /// The central moment of both samples as one, each about its own mean.
  double pooled_moment(int order) const;
  Result result(double a, double b, double variance) const;

  std::vector<double> a_, b_;  ///< sorted
  double mean_a_, mean_b_;
  double inverse_size_;  ///< a mean difference's variance, over one value's
  double resolution_;
};

/// What the largest of `tests` results exceeds by chance with this probability, at most.
double sigma_limit(std::size_t tests, double probability);

}  // namespace aktis::compare
