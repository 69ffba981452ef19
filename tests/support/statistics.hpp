// Statistical assertions. Each fails by chance less than once in 10^5 seeds.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

namespace aktis::test {

using Samples = std::vector<double>;

template <class T, class Function>
Samples each(const std::vector<T>& values, const Function& function) {
  Samples samples;
  samples.reserve(values.size());
  for (const T& value : values) samples.push_back(function(value));
  return samples;
}

/// A chi-square test that one to five columns are uniform on [0, 1] and independent. To test
/// another distribution, pass the samples through its cumulative distribution.
testing::AssertionResult uniform(const std::vector<Samples>& columns);

/// `count` of `trials` fits the probability; exactly, if that is 0 or 1.
testing::AssertionResult binomial(std::uint64_t count, std::uint64_t trials, double probability);

/// The samples' mean fits `expected`, by their own standard error.
testing::AssertionResult has_mean(const Samples& samples, double expected);

}  // namespace aktis::test
