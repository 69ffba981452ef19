#include "backends/transport/scoring/integer_sums.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace aktis {
namespace {

using Integer = boost::multiprecision::int512_t;

Integer join_words(const std::uint64_t* words, int count, unsigned bits) {
  Integer sum = 0;
  for (int i = count - 1; i >= 0; --i) sum = (sum << bits) + words[i];
  return sum;
}

Integer to_integer(const HitSums::Wide& to_wide) { return join_words(to_wide.data(), 4, 64); }

HitSums::Wide to_wide(Integer value) {
  HitSums::Wide words{};
  for (std::uint64_t& word : words) {
    word = static_cast<std::uint64_t>(value & UINT64_MAX);
    value >>= 64U;
  }
  return words;
}

void compute_means(Totals& totals) {
  const HitSums& sums = totals.sums;
  const Integer weight = to_integer(sums.one), time = to_integer(sums.time);
  if (weight == 0) return;
  const auto mean = [&](const Integer& sum) {
    return sum.convert_to<double>() / weight.convert_to<double>();
  };
  const double unit = IntegerSums::ticks_per_weight;
  totals.weight = weight.convert_to<double>() / unit;
  totals.weight_squared = to_integer(sums.weight).convert_to<double>() / (unit * unit);
  const Integer spread = to_integer(sums.time_squared) * weight - time * time;
  totals.time_mean =
      mean(time - Integer(IntegerSums::time_bias) * weight) / IntegerSums::ticks_per_ns;
  totals.time_stddev =
      std::sqrt(mean(spread) / weight.convert_to<double>()) / IntegerSums::ticks_per_ns;
  totals.wavelength_mean = mean(to_integer(sums.wavelength)) / IntegerSums::ticks_per_nm;
}

void add_counts(std::vector<std::uint64_t>& counts, const std::vector<std::uint64_t>& more) {
  if (counts.size() < more.size()) counts.resize(more.size());
  for (std::size_t i = 0; i < more.size(); ++i) counts[i] += more[i];
}

void keep_least(std::optional<std::uint64_t>& first, const std::optional<std::uint64_t>& other) {
  if (other && (!first || *other < *first)) first = other;
}

}  // namespace

Totals IntegerSums::totals() const {
  Totals totals;
  totals.digest = word[digest];
  totals.steps = word[steps];
  for (int fate = 0; fate < fate_count; ++fate) totals.fates[fate] = word[fates + fate];
  const auto limbs = [&](int first, int end) {
    return to_wide(join_words(word + first, end - first, 32));
  };
  totals.sums = {limbs(one, weight), limbs(weight, wavelength), limbs(wavelength, time),
                 limbs(time, time_squared), limbs(time_squared, size)};
  return totals;
}

void add_totals(Totals& totals, const Totals& part) {
  for (const auto count :
       {&Totals::photons, &Totals::secondaries, &Totals::steps, &Totals::digest}) {
    totals.*count += part.*count;
  }
  for (int fate = 0; fate < fate_count; ++fate) totals.fates[fate] += part.fates[fate];
  for (const auto counts : {&Totals::detected_by_channel, &Totals::weight_by_channel,
                            &Totals::absorbed_by_material, &Totals::absorbed_by_surface}) {
    add_counts(totals.*counts, part.*counts);
  }
  for (const auto sum : {&HitSums::one, &HitSums::weight, &HitSums::wavelength, &HitSums::time,
                         &HitSums::time_squared}) {
    totals.sums.*sum = to_wide(to_integer(totals.sums.*sum) + to_integer(part.sums.*sum));
  }
  keep_least(totals.first_lost, part.first_lost);
  keep_least(totals.first_step_limit, part.first_step_limit);
  totals.transport_seconds += part.transport_seconds;
  compute_means(totals);
}

}  // namespace aktis
