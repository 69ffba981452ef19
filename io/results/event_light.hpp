// What pictures show of a run's file.
#pragma once

#include <optional>

#include "io/results/run_reader.hpp"

namespace aktis {

/// One event, or else all.
using EventChoice = std::optional<std::uint64_t>;

/// From the file's signals, or else its photoelectrons, its hits, or its totals of all events.
struct ChannelLight {
  std::vector<double> charge;  ///< by channel
  std::vector<double> time;    ///< the earliest; infinite without any
  bool digitized = false;      ///< the charge is the readout's, not a sum of hits' weights
  bool timed = true;
};

/// Empty if the file has nothing for these events.
std::optional<ChannelLight> read_channel_light(const RunReader& run, const EventChoice& events);

struct TrackSegment {
  Vec3d from, to;
  float wavelength = 0;
};

/// The tracks of at most `most` photons, spread evenly over those of the events.
std::vector<TrackSegment> read_tracks(const RunReader& run, const EventChoice& events,
                                      std::uint64_t most);

/// Where the first `most` lost photons ended. The file must have /photons.
std::vector<Vec3d> read_lost(const RunReader& run, const EventChoice& events, std::size_t most);

/// Calls `visit(rows)` for a block of rows at a time, so that memory does not grow with the file.
template <class Visit>
void in_blocks(const RunReader::Rows& rows, const Visit& visit) {
  constexpr std::size_t block = 1 << 20;
  for (std::size_t done = 0; done < rows.count; done += block) {
    visit(RunReader::Rows{rows.first + done, std::min(block, rows.count - done)});
  }
}

}  // namespace aktis
