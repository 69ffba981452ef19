// The kernels that sum photoelectrons by event and channel. A bitmap has one bit for each pair of
// an event and a channel, which is set if the pair has a photoelectron. The number of set bits
// before a pair is its row in the output, so nothing has to be sorted.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/readout/photoelectron_kernels.hpp"

namespace aktis::readout {

AKTIS_FUNCTION std::uint32_t popcount(std::uint64_t x) {
  return count_bits(static_cast<std::uint32_t>(x)) +
         count_bits(static_cast<std::uint32_t>(x >> 32U));
}

/// The terms to be summed: the photoelectrons, and then the sums carried over from earlier batches.
struct Terms {
  SensorView sensors;
  PhotoelectronRows rows;
  const SignalSum* carried;
  std::uint32_t photoelectrons, size;

  AKTIS_FUNCTION SignalSum operator[](std::uint32_t i) const {
    if (i >= photoelectrons) return carried[i - photoelectrons];
    const double quanta = rows.charge[i] / sensors.sensor(rows.channel[i]).discriminator.quantum;
    return {rows.event[i],
            rows.channel[i],
            time_key(rows.time[i]),
            static_cast<std::uint64_t>(static_cast<std::int64_t>(quanta)),
            1,
            rows.flags[i]};
  }
};

struct SignalBitmap {
  EventRange events;
  std::uint32_t words_per_event;
  std::uint64_t* words;
  std::uint32_t* rows_before;  ///< by word: the set bits in all earlier words

  AKTIS_FUNCTION std::uint32_t size() const { return (events.ended + 1) * words_per_event; }
  AKTIS_FUNCTION std::uint32_t word(const SignalSum& term) const {
    return (term.event - events.first) * words_per_event + term.channel / 64;
  }
  AKTIS_FUNCTION static std::uint64_t bit(const SignalSum& term) {
    return std::uint64_t{1} << term.channel % 64;
  }
  AKTIS_FUNCTION std::uint32_t row(const SignalSum& term) const {
    AKTIS_EXPECT((words[word(term)] & bit(term)) != 0);
    return rows_before[word(term)] + popcount(words[word(term)] & (bit(term) - 1));
  }
};

/// Sets the bit of each term, and sums the digest of the photoelectrons.
struct MarkSignals {
  using value_type = std::uint64_t;

  Terms terms;
  SignalBitmap bitmap;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& digest) const {
    const SignalSum term = terms[i];
    std::uint64_t* word = bitmap.words + bitmap.word(term);
    if ((*word & SignalBitmap::bit(term)) == 0)
      Kokkos::atomic_fetch_or(word, SignalBitmap::bit(term));
    if (i < terms.photoelectrons) digest += term.hash();
  }
};

/// A prefix sum of the set bits, over the words and one more index.
struct NumberRows {
  using value_type = std::uint32_t;

  SignalBitmap bitmap;
  std::uint32_t first_whole_word;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) {
      bitmap.rows_before[i] = sum;
      if (i == first_whole_word) counts->first_whole = sum;
      if (i == bitmap.events.ended * bitmap.words_per_event) counts->first_open = sum;
      if (i == bitmap.size()) counts->sums = sum;
    }
    if (i < bitmap.size()) sum += popcount(bitmap.words[i]);
  }
};

struct StartSums {
  SignalBitmap bitmap;
  SignalSum* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t event = bitmap.events.first + i / bitmap.words_per_event;
    std::uint32_t row = bitmap.rows_before[i];
    for (std::uint64_t rest = bitmap.words[i]; rest != 0; rest &= rest - 1) {
      sums[row++] = {event, i % bitmap.words_per_event * 64 + popcount(~rest & (rest - 1))};
    }
  }
};

/// Adds the terms to their sums. A thread first combines consecutive terms, which reduces the
/// contention when most of them belong to one channel.
struct AddTerms {
  static constexpr std::uint32_t terms_per_thread = 8;

  Terms terms;
  SignalBitmap bitmap;
  SignalSum* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread * terms_per_thread,
                        end = min(first + terms_per_thread, terms.size);
    SignalSum partial = terms[first];
    for (std::uint32_t i = first + 1; i < end; ++i) {
      const SignalSum term = terms[i];
      if (term.event == partial.event && term.channel == partial.channel) {
        partial.add(term);
      } else {
        flush(partial);
        partial = term;
      }
    }
    flush(partial);
  }

  AKTIS_FUNCTION void flush(const SignalSum& partial) const {
    SignalSum& sum = sums[bitmap.row(partial)];
    if (partial.earliest < sum.earliest) Kokkos::atomic_fetch_min(&sum.earliest, partial.earliest);
    if ((partial.flags & ~sum.flags) != 0) Kokkos::atomic_fetch_or(&sum.flags, partial.flags);
    Kokkos::atomic_fetch_add(&sum.quanta, partial.quanta);
    Kokkos::atomic_fetch_add(&sum.count, partial.count);
  }
};

using SignalRows = SignalTable<PointerColumn>;

/// Compacts the sums of complete events to those that reach their threshold. It is a scan over the
/// sums and one more index.
struct Discriminate {
  using value_type = std::uint32_t;

  SensorView sensors;
  const SignalSum* sums;
  std::uint32_t size;
  SignalRows rows;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& row, bool final) const {
    if (i == size) {
      if (final) counts->signals = row;
      return;
    }
    const SignalSum sum = sums[i];
    const Discriminator discriminator = sensors.sensor(sum.channel).discriminator;
    if (!discriminator.passes(sum)) return;
    if (final) {
      rows.event[row] = sum.event;
      rows.channel[row] = sum.channel;
      rows.flags[row] = sum.flags;
      rows.time[row] = time_of_key(sum.earliest);
      rows.charge[row] = discriminator.charge(sum);
      rows.count[row] = sum.count;
    }
    ++row;
  }
};

struct HashSignals {
  using value_type = std::uint64_t;

  SensorView sensors;
  const SignalSum* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& digest) const {
    if (sensors.sensor(sums[i].channel).discriminator.passes(sums[i])) digest += sums[i].hash();
  }
};

struct CopySums {
  const SignalSum* from;
  SignalSum* to;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { to[i] = from[i]; }
};

}  // namespace aktis::readout
