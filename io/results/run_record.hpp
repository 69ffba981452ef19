// Everything about a run, or a part of one, besides its rows. A shard stores it under /portion,
// so that merging can add the parts up exactly.
#pragma once

#include <string>
#include <vector>

#include "core/model/readout.hpp"
#include "core/physics/sensor/signal_sum.hpp"
#include "io/results/shard_header.hpp"
#include "io/results/summary.hpp"

namespace aktis {

/// The groups of rows in a run's file.
struct RunContents {
  Keep photons;
  ReadoutKeep readout{};
  bool parents = false;  ///< hits have the column `track`
};

/// The events that a part of a run covers. Parts are cut between photons, so an event may span
/// several, and its signals can be completed only when those are merged.
struct EventSpan {
  std::uint64_t first_event = 0;
  bool begun = false;               ///< `first_event` began in an earlier part
  std::uint64_t ended = 0;          ///< the first event that does not end within this part
  std::vector<PartialSignal> open;  ///< of the events that are incomplete in this part
};

struct RunRecord {
  std::string config;  ///< JSON
  RunContents contents;
  Summary summary;  ///< with the warnings of the set-up alone
  ReplayCommands replays;
  EventSpan event_span;

  /// The warnings that follow from the totals, such as that of lost photons.
  Warnings result_warnings() const;
  /// The summary with `result_warnings` appended to its own.
  Summary full_summary() const;
};

/// Stores all of the summary but `readout` and `shard`. The means in the totals are not stored
/// either: add_totals derives them.
void write_summary(hdf5::Writer& file, const Summary& summary);
Summary read_summary(const hdf5::Reader& file);

void write_record(hdf5::Writer& file, const RunRecord& record);
RunRecord read_record(const hdf5::Reader& file);

}  // namespace aktis
