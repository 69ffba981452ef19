// The kernels that follow transport: they add up a launch, and gather a batch's hits into columns.
#pragma once

#include "backends/device/buffers.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/device/replicated_counters.hpp"
#include "backends/transport/emitter.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "backends/transport/scoring/transport_output.hpp"

namespace aktis {

/// The endings of consecutive photons, which a GPU's thread fetches in a few wide loads.
struct alignas(16) Strip {
  static constexpr std::uint32_t size = 32;

  FateRecord endings[size];

  AKTIS_FUNCTION static std::uint32_t count(std::uint32_t photons) {
    return (photons + size - 1) / size;
  }

  /// The last one, and any beyond it, is filled up with endings that count for nothing.
  AKTIS_FUNCTION static Strip at(const FateRecord* all, std::uint32_t photons,
                                 std::uint32_t number) {
    const std::uint32_t first = number * size;
    if (first + size <= photons) return load(*reinterpret_cast<const Strip*>(all + first));
    const FateRecord nothing{static_cast<std::uint32_t>(Process::emitted), 0};
    Strip strip;
    AKTIS_UNROLL
    for (std::uint32_t k = 0; k < size; ++k) {
      strip.endings[k] = first + k < photons ? all[first + k] : nothing;
    }
    return strip;
  }

  /// A bit for each ending that passes the test.
  template <class Test>
  AKTIS_FUNCTION std::uint32_t those(const Test& test) const {
    std::uint32_t bits = 0;
    AKTIS_UNROLL
    for (std::uint32_t k = 0; k < size; ++k) bits |= (test(endings[k]) ? 1U : 0U) << k;
    return bits;
  }

  /// Calls `visit` with the place of each photon that was detected, in order.
  template <class Visit>
  AKTIS_FUNCTION void for_each_hit(const Visit& visit) const {
    std::uint32_t hits =
        those([](const FateRecord& ending) { return ending.is(Process::detected); });
    for (; hits != 0; hits &= hits - 1) visit(lowest_bit(hits));
  }

  /// Its number, which is the exponent of its value.
  AKTIS_FUNCTION static std::uint32_t lowest_bit(std::uint32_t bits) {
    return (bit_cast<std::uint32_t>(static_cast<float>(bits & (0U - bits))) >> 23U) - 127;
  }
};

/// Each index adds one thread's tally and its share of the strips.
struct AddUp {
  using value_type = std::uint64_t[];
  using size_type = std::uint32_t;
  size_type value_count = IntegerSums::size;

  TransportOutput ledger;
  std::uint32_t threads, photons;
  CounterReplicas detected, absorbed;
  CounterReplicas weights;  ///< by channel; empty in a run without weights

  AKTIS_FUNCTION void operator()(std::uint32_t thread, value_type sums) const {
    const warp::Reconvergence company;
    sums[IntegerSums::digest] += ledger.tallies[thread].digest;
    sums[IntegerSums::steps] += ledger.tallies[thread].steps;
    CounterCache detections(detected, thread), absorptions(absorbed, thread),
        weight_sums(weights, thread);
    for (std::uint32_t first = 0; first < Strip::count(photons); first += threads) {
      const std::uint32_t number = first + thread;
      company.reconverge();
      const Strip strip = Strip::at(ledger.endings, photons, number);
      count_fates(strip, sums);
      count_absorptions(strip, number, absorptions);
      company.reconverge();
      strip.for_each_hit([&](std::uint32_t k) {
        const Hit& hit = ledger.hits[number * Strip::size + k];
        const std::uint32_t weight = IntegerSums::weight_ticks(hit.weight);
        IntegerSums::add_hit(sums, hit.time, hit.wavelength, weight);
        detections.add(hit.channel, 1);
        if (weights.stride > 0) weight_sums.add(hit.channel, weight);
      });
    }
    detections.flush();
    absorptions.flush();
    weight_sums.flush();
  }

  /// It adds once for each counter in the strip, as a GPU keeps the cache in slow memory.
  AKTIS_FUNCTION void count_absorptions(const Strip& strip, std::uint32_t number,
                                        CounterCache& absorptions) const {
    std::uint32_t left = strip.those([](const FateRecord& ending) {
      return ending.is(Process::bulk_absorbed) || ending.is(Process::surface_absorbed);
    });
    while (left != 0) {
      const std::uint32_t counter =
          ledger.endings[number * Strip::size + Strip::lowest_bit(left)].counter;
      const std::uint32_t same =
          left & strip.those([&](const FateRecord& ending) { return ending.counter == counter; });
      absorptions.add(counter - ledger.layout.first_material, count_bits(same));
      left ^= same;
    }
  }

  AKTIS_FUNCTION static void count_fates(const Strip& strip, value_type sums) {
    std::uint64_t bytes = 0;  // one for each process
    AKTIS_UNROLL
    for (const FateRecord& ending : strip.endings) bytes += std::uint64_t{1} << 8U * ending.process;
    for (unsigned fate = 0; fate < fate_count; ++fate) {
      sums[IntegerSums::fates + fate] += bytes >> 8 * fate & 0xffU;
    }
  }
};

/// Which photon of its batch a photon descends from, and its number among those that do.
struct Ancestry {
  std::uint32_t primary, secondary;
};

/// A slot for each photon of a batch, in the order of the hits.
struct HitSlots {
  const FateRecord* endings;
  const Hit* hits;
  const Ancestry* kin;  ///< null if there are no secondaries
  std::uint32_t count;
};

/// Lists the slots that hold a hit. A scan costs much for each of its indices, so each takes a
/// strip.
struct FindHits {
  using value_type = std::uint32_t;

  HitSlots slots;
  std::uint32_t* slot_of_row;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& row, bool final) const {
    Strip::at(slots.endings, slots.count, i).for_each_hit([&](std::uint32_t k) {
      if (final) slot_of_row[row] = i * Strip::size + k;
      ++row;
    });
  }
};

struct GatherHits {
  HitSlots slots;
  const std::uint32_t* slot_of_row;
  PrimaryBatch births;
  std::uint32_t *event, *secondary, *channel, *flags;
  std::uint64_t* photon;
  double* time;
  float *wavelength, *weight;
  Vec3f *position, *direction;
  std::int32_t* track;

  AKTIS_FUNCTION void operator()(std::uint32_t row) const {
    const std::uint32_t i = slot_of_row[row];
    const Hit hit = slots.hits[i];
    const Ancestry kin = slots.kin != nullptr ? slots.kin[i] : Ancestry{i, 0};
    const PhotonId id = births.id(kin.primary);
    event[row] = id.event;
    photon[row] = id.photon;
    secondary[row] = kin.secondary;
    channel[row] = hit.channel;
    flags[row] = hit.flags;
    time[row] = hit.time;
    wavelength[row] = hit.wavelength;
    weight[row] = hit.weight;
    position[row] = hit.position;
    direction[row] = hit.direction;
    if (births.tracks != nullptr) track[row] = births.tracks[kin.primary];
  }
};

template <class Space>
class HitColumns {
 public:
  /// Returns the columns in device memory.
  Hits gather(const Space& space, const HitSlots& slots, const PrimaryBatch& births,
              std::size_t rows) {
    rows_ = rows;
    tracks_ = births.tracks != nullptr ? rows : 0;
    if (rows == 0) return {};
    if (rows > capacity_) capacity_ = rows + rows / 8;
    const std::size_t n = capacity_;
    Kokkos::parallel_scan("aktis::find hits", range_policy(space, Strip::count(slots.count)),
                          FindHits{slots, slot_of_row_.reserve(n)});
    Kokkos::parallel_for(
        "aktis::gather hits", range_policy(space, rows),
        GatherHits{slots, slot_of_row_.data(), births, event_.reserve(n), secondary_.reserve(n),
                   channel_.reserve(n), flags_.reserve(n), photon_.reserve(n), time_.reserve(n),
                   wavelength_.reserve(n), weight_.reserve(n), position_.reserve(n),
                   direction_.reserve(n), track_.reserve(tracks_ > 0 ? n : 0)});
    space.fence();
    return columns([](auto& buffer, std::size_t size) { return buffer.on_device(size); });
  }

  Hits download(const Space& space) {
    return columns([&](auto& buffer, std::size_t size) { return buffer.download(space, size); });
  }

 private:
  template <class Take>
  Hits columns(const Take& take) {
    return {take(event_, rows_),    take(photon_, rows_),    take(secondary_, rows_),
            take(channel_, rows_),  take(time_, rows_),      take(wavelength_, rows_),
            take(position_, rows_), take(direction_, rows_), take(flags_, rows_),
            take(weight_, rows_),   take(track_, tracks_)};
  }

  std::size_t capacity_ = 0, rows_ = 0, tracks_ = 0;
  Buffer<std::uint32_t, Space> slot_of_row_{"hit slot"};
  Buffer<std::uint32_t, Space> event_{"hit event"}, secondary_{"hit secondary"};
  Buffer<std::uint32_t, Space> channel_{"hit channel"}, flags_{"hit flags"};
  Buffer<std::uint64_t, Space> photon_{"hit photon"};
  Buffer<double, Space> time_{"hit time"};
  Buffer<float, Space> wavelength_{"hit wavelength"}, weight_{"hit weight"};
  Buffer<Vec3f, Space> position_{"hit position"}, direction_{"hit direction"};
  Buffer<std::int32_t, Space> track_{"hit track"};
};

}  // namespace aktis
