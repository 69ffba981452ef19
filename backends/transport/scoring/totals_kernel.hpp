// The reduction that follows each launch of the transport kernel. It gives the run's totals, and
// adds to the counts by channel, material and surface.
#pragma once

#include "backends/device/memory/replicated_counters.hpp"
#include "backends/device/warp.hpp"
#include "backends/transport/scoring/fate_block.hpp"
#include "backends/transport/scoring/integer_sums.hpp"

namespace aktis {

/// Each index adds the sums of one thread of the transport kernel, and a share of the photons.
struct SumTotals {
  using value_type = std::uint64_t[];
  using size_type = std::uint32_t;
  size_type value_count = IntegerSums::size;

  TransportOutput output;
  std::uint32_t threads, photons;
  CounterReplicas detected, absorbed;
  CounterReplicas weights;  ///< by channel; empty in a run without weights

  AKTIS_FUNCTION void operator()(std::uint32_t thread, value_type sums) const {
    const warp::Reconvergence lanes;
    sums[IntegerSums::digest] += output.thread_sums[thread].digest;
    sums[IntegerSums::steps] += output.thread_sums[thread].steps;
    CounterCache detections(detected, thread), absorptions(absorbed, thread),
        weight_sums(weights, thread);
    for (std::uint32_t first = 0; first < FateBlock::count(photons); first += threads) {
      const std::uint32_t number = first + thread;
      lanes.reconverge();
      const FateBlock block = FateBlock::at(output.fates, photons, number);
      count_fates(block, sums);
      count_absorptions(block, number, absorptions);
      lanes.reconverge();
      block.for_each_hit([&](std::uint32_t k) {
        const HitSlot& hit = output.hits[number * FateBlock::size + k];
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

  /// Adds once for each distinct counter in the block, since a GPU keeps the cache in local memory.
  AKTIS_FUNCTION void count_absorptions(const FateBlock& block, std::uint32_t number,
                                        CounterCache& absorptions) const {
    std::uint32_t left = block.mask([](const FateRecord& fate) {
      return fate.is(Process::bulk_absorbed) || fate.is(Process::surface_absorbed);
    });
    while (left != 0) {
      const std::uint32_t counter =
          output.fates[number * FateBlock::size + FateBlock::lowest_bit(left)].counter;
      const std::uint32_t same =
          left & block.mask([&](const FateRecord& fate) { return fate.counter == counter; });
      absorptions.add(counter - output.layout.first_material, count_bits(same));
      left ^= same;
    }
  }

  AKTIS_FUNCTION static void count_fates(const FateBlock& block, value_type sums) {
    std::uint64_t counts = 0;  // a byte for each process
    AKTIS_UNROLL
    for (const FateRecord& fate : block.fates) counts += std::uint64_t{1} << 8U * fate.process;
    for (unsigned fate = 0; fate < fate_count; ++fate) {
      sums[IntegerSums::fates + fate] += counts >> 8 * fate & 0xffU;
    }
  }
};

}  // namespace aktis
