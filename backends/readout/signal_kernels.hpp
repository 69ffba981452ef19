// The kernels that add up photoelectrons by event and channel. One bit for each pair of the events
// in hand marks those that have any; counting the bits before a pair gives its row, so that nothing
// is sorted.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/readout/photoelectron_kernels.hpp"

namespace aktis::readout {

AKTIS_FUNCTION std::uint32_t set_bits(std::uint64_t x) {
  x -= x >> 1U & 0x5555555555555555U;
  x = (x & 0x3333333333333333U) + (x >> 2U & 0x3333333333333333U);
  return static_cast<std::uint32_t>(((x + (x >> 4U)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >>
                                    56U);
}

/// The photoelectrons, and then the sums carried over from earlier batches.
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

struct Marks {
  Events events;
  std::uint32_t words_per_event;
  std::uint64_t* words;
  std::uint32_t* rows_before;  ///< each word

  AKTIS_FUNCTION std::uint32_t size() const { return (events.ended + 1) * words_per_event; }
  AKTIS_FUNCTION std::uint32_t word(const SignalSum& term) const {
    return (term.event - events.first) * words_per_event + term.channel / 64;
  }
  AKTIS_FUNCTION static std::uint64_t bit(const SignalSum& term) {
    return std::uint64_t{1} << term.channel % 64;
  }
  AKTIS_FUNCTION std::uint32_t row(const SignalSum& term) const {
    return rows_before[word(term)] + set_bits(words[word(term)] & (bit(term) - 1));
  }
};

/// It also adds up the photoelectrons' digest.
struct Mark {
  using value_type = std::uint64_t;

  Terms terms;
  Marks marks;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& digest) const {
    const SignalSum term = terms[i];
    std::uint64_t* word = marks.words + marks.word(term);
    if ((*word & Marks::bit(term)) == 0) Kokkos::atomic_fetch_or(word, Marks::bit(term));
    if (i < terms.photoelectrons) digest += term.hash();
  }
};

/// A scan over the words and one more.
struct NumberRows {
  using value_type = std::uint32_t;

  Marks marks;
  std::uint32_t first_whole_word;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) {
      marks.rows_before[i] = sum;
      if (i == first_whole_word) counts->first_whole = sum;
      if (i == marks.events.ended * marks.words_per_event) counts->first_open = sum;
      if (i == marks.size()) counts->sums = sum;
    }
    if (i < marks.size()) sum += set_bits(marks.words[i]);
  }
};

struct StartSums {
  Marks marks;
  SignalSum* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t event = marks.events.first + i / marks.words_per_event;
    std::uint32_t row = marks.rows_before[i];
    for (std::uint64_t rest = marks.words[i]; rest != 0; rest &= rest - 1) {
      sums[row++] = {event, i % marks.words_per_event * 64 + set_bits(~rest & (rest - 1))};
    }
  }
};

/// A thread adds up neighbours first, or a lone channel would be fought over.
struct AddTerms {
  static constexpr std::uint32_t stretch = 8;

  Terms terms;
  Marks marks;
  SignalSum* sums;

  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread * stretch, end = min(first + stretch, terms.size);
    SignalSum held = terms[first];
    for (std::uint32_t i = first + 1; i < end; ++i) {
      const SignalSum term = terms[i];
      if (term.event == held.event && term.channel == held.channel) {
        held.add(term);
      } else {
        flush(held);
        held = term;
      }
    }
    flush(held);
  }

  AKTIS_FUNCTION void flush(const SignalSum& held) const {
    SignalSum& sum = sums[marks.row(held)];
    if (held.earliest < sum.earliest) Kokkos::atomic_fetch_min(&sum.earliest, held.earliest);
    if ((held.flags & ~sum.flags) != 0) Kokkos::atomic_fetch_or(&sum.flags, held.flags);
    Kokkos::atomic_fetch_add(&sum.quanta, held.quanta);
    Kokkos::atomic_fetch_add(&sum.count, held.count);
  }
};

struct SignalRows {
  std::uint32_t *event, *channel, *flags;
  double *time, *charge;
  std::uint64_t* count;
};

/// A scan over the sums of whole events and one more, which keeps those that reach the threshold.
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
