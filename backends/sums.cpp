#include "backends/sums.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace aktis {

void RunSums::add(const Sums& batch) {
  for (int i = 0; i < Sums::size; ++i) {
    low_[i] += batch.word[i];
    if (low_[i] < batch.word[i]) ++carries_[i];
  }
}

void RunSums::report(Totals& totals) const {
  using Integer = boost::multiprecision::int512_t;
  totals.digest = low_[Sums::digest];
  totals.steps = low_[Sums::steps];
  for (int fate = 0; fate < fate_count; ++fate) totals.fates[fate] = low_[Sums::fates + fate];
  const std::uint64_t hits = totals.fates[static_cast<int>(Process::detected)];
  if (hits == 0) return;

  const auto join = [&](int first, int limbs) {
    Integer sum = 0;
    for (int i = first + limbs - 1; i >= first; --i) {
      sum = (sum << 32U) + (Integer(carries_[i]) << 64U) + low_[i];
    }
    return sum;
  };
  const auto mean = [&](const Integer& sum) {
    return sum.convert_to<double>() / static_cast<double>(hits);
  };
  const Integer time = join(Sums::time, 2);
  const Integer spread = join(Sums::time_squared, 4) * hits - time * time;
  totals.time_mean = mean(time - Integer(Sums::time_bias) * hits) / Sums::ticks_per_ns;
  totals.time_stddev = std::sqrt(mean(spread) / static_cast<double>(hits)) / Sums::ticks_per_ns;
  totals.wavelength_mean = mean(join(Sums::wavelength, 2)) / Sums::ticks_per_nm;
}

}  // namespace aktis
