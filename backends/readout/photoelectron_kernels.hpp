// The kernels that make photoelectrons, in the order in which they run.
#pragma once

#include "core/model/readout.hpp"
#include "core/physics/sensor/response.hpp"

namespace aktis::readout {

/// The complete events [first, first + ended), and the one after them, whose hits may continue.
struct EventRange {
  std::uint32_t first, ended;
};

struct HitRows {
  const std::uint32_t *event, *secondary, *channel, *flags;
  const std::uint64_t* photon;
  const double* time;
  std::uint32_t size;

  AKTIS_FUNCTION PhotonId id(std::uint32_t i) const { return {photon[i], event[i]}; }
  AKTIS_FUNCTION std::uint32_t count_through(std::uint32_t last_event) const {
    return partition_index(0U, size, [&](std::uint32_t i) { return event[i] <= last_event; });
  }
};

using PhotoelectronRows = PhotoelectronTable<PointerColumn>;

/// Sizes that kernels find, and that the host reads.
struct Counts {
  std::uint32_t hits, collected, dark_counts, sums, first_whole, first_open, signals;
};

struct CountHits {
  HitRows hits;
  std::uint32_t last_event;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t /*only*/) const {
    counts->hits = hits.count_through(last_event);
  }
};

/// A prefix sum, over the hits and one more index, of the hits that make a photoelectron. Together
/// with that of the dark counts, it gives each photoelectron its row.
struct Collect {
  using value_type = std::uint32_t;

  SensorView sensors;
  HitRows hits;
  std::uint32_t* collected_before;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) collected_before[i] = sum;
    if (i == hits.size) {
      if (final) counts->collected = sum;
    } else if (sensors.collects(hits.id(i), hits.secondary[i], hits.channel[i])) {
      ++sum;
    }
  }
};

/// The same prefix sum for the dark counts, over the slices of the complete events.
struct CountDarkCounts {
  using value_type = std::uint32_t;

  SensorView sensors;
  EventRange events;
  std::uint32_t* dark_before;
  Counts* counts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    const std::uint32_t slices = sensors.dark_slices;
    if (final) dark_before[i] = sum;
    if (i == events.ended * slices) {
      if (final) counts->dark_counts = sum;
    } else {
      sum += sensors.dark_counts(events.first + i / slices, i % slices);
    }
  }
};

/// Writes the photoelectrons, with one thread for each hit and then one for each dark slice.
struct Amplify {
  SensorView sensors;
  EventRange events;
  HitRows hits;
  const std::uint32_t *collected_before, *dark_before;
  PhotoelectronRows rows;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    if (i < hits.size) {
      from_hit(i);
    } else {
      from_dark_slice(i - hits.size);
    }
  }

  AKTIS_FUNCTION void write(std::uint32_t row, const PhotonId& id, std::uint32_t secondary,
                            std::uint32_t flags, const Avalanche& avalanche) const {
    rows.event[row] = id.event;
    rows.photon[row] = id.photon;
    rows.secondary[row] = secondary;
    rows.flags[row] = flags;
    rows.channel[row] = avalanche.channel;
    rows.time[row] = avalanche.time;
    rows.charge[row] = avalanche.charge;
  }

  AKTIS_FUNCTION void from_hit(std::uint32_t i) const {
    if (collected_before[i] == collected_before[i + 1]) return;
    const PhotonId id = hits.id(i);
    const std::uint32_t first_slice = (id.event - events.first) * sensors.dark_slices;
    write(collected_before[i] + dark_before[first_slice], id, hits.secondary[i], hits.flags[i],
          sensors.amplify(id, hits.secondary[i], hits.channel[i], hits.time[i]));
  }

  AKTIS_FUNCTION void from_dark_slice(std::uint32_t i) const {
    const std::uint32_t count = dark_before[i + 1] - dark_before[i];
    if (count == 0) return;
    const std::uint32_t event = events.first + i / sensors.dark_slices;
    const std::uint32_t row = dark_before[i] + collected_before[hits.count_through(event)];
    for (std::uint32_t k = 0; k < count; ++k) {
      write(row + k, {no_photon, event}, 0, dark_flag,
            sensors.dark_count(event, i % sensors.dark_slices, k));
    }
  }
};

}  // namespace aktis::readout
