// The kernels that follow transport: they add up a batch, and gather its hits into columns.
#pragma once

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/sums.hpp"
#include "backends/transport.hpp"

namespace aktis {

/// Each index adds one thread's tally and the hits among one stripe of the photons.
struct AddUp {
  using value_type = std::uint64_t[];
  using size_type = std::uint32_t;
  size_type value_count = Sums::size;

  Ledger ledger;
  std::uint32_t threads, photons;
  std::uint64_t* channel_counts;

  AKTIS_FUNCTION void operator()(std::uint32_t thread, value_type sums) const {
    const ThreadTally& tally = ledger.tallies[thread];
    sums[Sums::digest] += tally.digest;
    sums[Sums::steps] += tally.steps;
    for (int fate = 0; fate < fate_count; ++fate) sums[Sums::fates + fate] += tally.fates[fate];

    // Hits in a row on one channel are counted together, or a lone channel would be fought over.
    std::uint32_t channel = none;
    std::uint64_t in_a_row = 0;
    const auto flush = [&] {
      if (in_a_row > 0) Kokkos::atomic_fetch_add(&channel_counts[channel], in_a_row);
      in_a_row = 0;
    };
    for (std::uint32_t i = thread; i < photons; i += threads) {
      if (ledger.detected[i] == 0) continue;
      const Hit& hit = ledger.hits[i];
      Sums::add_hit(sums, hit.time, hit.wavelength);
      if (hit.channel != channel) flush();
      channel = hit.channel;
      ++in_a_row;
    }
    flush();
  }
};

struct GatherHits {
  using value_type = std::uint32_t;

  Ledger ledger;
  PhotonRange range;
  std::uint32_t *event, *channel, *flags;
  std::uint64_t* photon;
  double* time;
  float* wavelength;
  Vec3f *position, *direction;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& row, bool final) const {
    if (ledger.detected[i] == 0) return;
    if (final) {
      const Hit hit = ledger.hits[i];
      const PhotonId id = range.id(i);
      event[row] = id.event;
      photon[row] = id.photon;
      channel[row] = hit.channel;
      flags[row] = hit.flags;
      time[row] = hit.time;
      wavelength[row] = hit.wavelength;
      position[row] = hit.position;
      direction[row] = hit.direction;
    }
    ++row;
  }
};

template <class Space>
class HitColumns {
 public:
  Hits gather(const Space& space, const Ledger& ledger, const PhotonRange& range,
              std::size_t rows) {
    if (rows == 0) return {};
    if (rows > capacity_) capacity_ = rows + rows / 8;
    const std::size_t n = capacity_;
    Kokkos::parallel_scan(
        "aktis::gather hits", over(space, range.count),
        GatherHits{ledger, range, event_.reserve(n), channel_.reserve(n), flags_.reserve(n),
                   photon_.reserve(n), time_.reserve(n), wavelength_.reserve(n),
                   position_.reserve(n), direction_.reserve(n)});
    // No process makes secondaries or changes a weight.
    secondary_.resize(n, 0);
    weight_.resize(n, 1);
    return {event_.download(space, rows),    photon_.download(space, rows),
            {secondary_.data(), rows},       channel_.download(space, rows),
            time_.download(space, rows),     wavelength_.download(space, rows),
            position_.download(space, rows), direction_.download(space, rows),
            flags_.download(space, rows),    {weight_.data(), rows}};
  }

 private:
  std::size_t capacity_ = 0;
  Buffer<std::uint32_t, Space> event_{"hit event"}, channel_{"hit channel"}, flags_{"hit flags"};
  Buffer<std::uint64_t, Space> photon_{"hit photon"};
  Buffer<double, Space> time_{"hit time"};
  Buffer<float, Space> wavelength_{"hit wavelength"};
  Buffer<Vec3f, Space> position_{"hit position"}, direction_{"hit direction"};
  std::vector<std::uint32_t> secondary_;
  std::vector<float> weight_;
};

}  // namespace aktis
