// All that is known of a run, or of a portion of one, besides its rows.
#pragma once

#include <string>
#include <vector>

#include "core/model/readout.hpp"
#include "core/physics/sensor/signal_sum.hpp"
#include "io/results/lost_light.hpp"
#include "io/results/shard_header.hpp"
#include "io/results/summary.hpp"

namespace aktis {

/// The groups of rows in a run's file.
struct RunContents {
  Keep photons;
  ReadoutKeep readout{};
  bool parents = false;  ///< hits name their particle's track
};

/// Where a portion lies among the events of a readout.
struct EventSpan {
  std::uint64_t first_event = 0;
  bool begun = false;       ///< that event began in an earlier portion
  std::uint64_t ended = 0;  ///< the first event that does not end within it
  std::vector<PartialSignal> open;
};

struct RunRecord {
  std::string config;  ///< JSON
  RunContents contents;
  Summary summary;  ///< with the warnings of the set-up alone
  ReplayCommands replays;
  EventSpan event_span;

  /// What its results give cause for.
  Warnings result_warnings() const;
  /// With those too.
  Summary full_summary() const;
};

/// Under /portion, without its readout and shard.
void write_summary(hdf5::Writer& file, const Summary& summary);
Summary read_summary(const hdf5::Reader& file);

/// Under /portion, with the summary.
void write_record(hdf5::Writer& file, const RunRecord& record);
RunRecord read_record(const hdf5::Reader& file);

}  // namespace aktis
